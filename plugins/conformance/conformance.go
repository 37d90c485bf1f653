// Package conformance tries a strategy on generated clusters, and reduces the first that it fails on to the smallest such case.
package conformance

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// DefaultCases meets every hard rule several times, and takes a fast strategy about a second.
const DefaultCases = 500

// Options choose the clusters. The zero value is the usual run.
type Options struct {
	Cases int
	Seed  uint64
}

// Report is what a run found.
type Report struct {
	// Cases counts the clusters that were tried. Of the topologies in those that passed, some were Placed and some Declined.
	Cases    int      `json:"cases"`
	Placed   int      `json:"placed"`
	Declined int      `json:"declined"`
	Failure  *Failure `json:"failure,omitempty"`
}

// Err is nil if the strategy passed. Otherwise its text holds the smallest failing case.
func (r Report) Err() error {
	switch {
	case r.Failure != nil:
		return fmt.Errorf("case %d failed. %s", r.Cases, r.Failure)
	case r.Placed == 0:
		return fmt.Errorf("it placed nothing in %d cases, and declined %d topologies", r.Cases, r.Declined)
	default:
		return nil
	}
}

// shrinkTime bounds the search for a smaller case, in which each step can cost a timeout.
const shrinkTime = 30 * time.Second

// Run checks that each answer keeps the hard rules or is a [scheduler.ErrNoRoom], and comes again for the same problem.
// The clusters grow from case to case. It stops early if the context ends.
func Run(ctx context.Context, strategy scheduler.Strategy, options Options) (r Report) {
	cases := cmp.Or(options.Cases, DefaultCases)
	for r.Cases < cases && ctx.Err() == nil {
		s := generate(options.Seed, r.Cases, float64(r.Cases)/float64(cases))
		r.Cases++
		t := try(strategy, s)
		if t.failure != nil {
			ctx, cancel := context.WithTimeout(ctx, shrinkTime)
			r.Failure = shrink(ctx, strategy, t.failure)
			cancel()
			break
		}
		r.Placed, r.Declined = r.Placed+len(t.answers)-t.declined, r.Declined+t.declined
	}
	return r
}
