// Package profiler measures what components' tuples cost on a real cluster, in trials of one bolt or from topologies that run anyway.
package profiler

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
)

// Optimizer measures the topologies that run.
type Optimizer interface {
	Measurement(ctx context.Context, topology string) (api.Measurement, error)
}

// Nimbus runs the trials.
type Nimbus interface {
	SubmitTrial(ctx context.Context, d *nimbusclient.Draft, t nimbusclient.TrialTopology) error
	Activate(ctx context.Context, name string) error
	Kill(ctx context.Context, name string, drain bool) error
}

// Subject is the topology that a bolt is taken from.
type Subject struct {
	Draft *nimbusclient.Draft
	Name  string
	// Code differs whenever the topology's code may.
	Code string
}

// Point is one of the grid's.
type Point struct {
	Workers        int `json:"workers"`
	SpoutExecutors int `json:"spout_executors"`
	BoltExecutors  int `json:"bolt_executors"`
}

func (p Point) String() string {
	return fmt.Sprintf("workers %d, spout executors %d, bolt executors %d", p.Workers, p.SpoutExecutors, p.BoltExecutors)
}

// Grid is every combination.
func Grid(workers, spoutExecutors, boltExecutors []int) (points []Point) {
	for _, w := range workers {
		for _, s := range spoutExecutors {
			for _, b := range boltExecutors {
				if p := (Point{Workers: w, SpoutExecutors: s, BoltExecutors: b}); !slices.Contains(points, p) {
					points = append(points, p)
				}
			}
		}
	}
	return points
}

// Profiler runs the trials of one bolt.
type Profiler struct {
	Subject
	// Trial has all but a name and a point.
	Trial     nimbusclient.TrialTopology
	Library   profiles.Library
	Optimizer Optimizer
	Nimbus    Nimbus
	Pace      Pace
	// Progress hears what the trial is waiting for, whenever that changes.
	Progress func(doing string)
}

// run marks the rows of one point, so that a later call finds it done.
func (p *Profiler) run(point Point) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, p.Code, p.Trial.Bolt, p.Trial.Feeds, point)))
}

// Result is the bolt's row in the library, or nil if the point has not been measured with this code and input.
func (p *Profiler) Result(point Point) (*profiles.Row, error) {
	rows, err := p.Library.Rows(p.Draft.Classes()[p.Trial.Bolt])
	if i := slices.IndexFunc(rows, func(r profiles.Row) bool { return r.Run == p.run(point) && r.Component == p.Trial.Bolt }); i >= 0 {
		return &rows[i], nil
	}
	return nil, err
}

// Measure runs a trial, kills it whatever happens, and adds a row for each component whose own code ran.
func (p *Profiler) Measure(ctx context.Context, point Point) (profiles.Row, error) {
	own, _, err := p.Draft.Runs(p.Trial)
	if err != nil {
		return profiles.Row{}, err
	}
	rows, err := p.try(ctx, point)
	bolt, measured := rows[p.Trial.Bolt]
	if err == nil && !measured {
		err = fmt.Errorf("no tuple reached %s", p.Trial.Bolt)
	}
	// The bolt's own row goes last, as it marks the point as done.
	own = append(slices.DeleteFunc(own, func(id string) bool { return id == p.Trial.Bolt }), p.Trial.Bolt)
	classes := p.Draft.Classes()
	for _, id := range own {
		if row, known := rows[id]; known && err == nil {
			row.Topology, row.Origin, row.Run = p.Name, profiles.Trial, p.run(point)
			err = p.Library.Add(classes[id], row)
		}
	}
	return bolt, err
}
