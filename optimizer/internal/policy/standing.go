package policy

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// holdsFor is how long advice stands after the last review that called for just that.
const holdsFor = 2 * time.Minute

// steadied keeps the advice that the admin may be reading, if noise has tipped a review to another that is much the same.
func (b *Board) steadied(r *Review, v Verdict) Verdict {
	if v.Topology == nil {
		return v
	}
	key := [2]string{v.Policy, v.Topology.ID}
	if v.Mode != scheduler.Advise || len(v.Advice) != 1 || !v.Advice[0].waits(v.Mode) {
		delete(b.standing, key)
		return v
	}
	old, stands := b.standing[key]
	if stands && old.Advice[0].ID() != v.Advice[0].ID() && alike(&old, &v) && !r.Record.ChangedSince(v.Topology.Name, old.Time) {
		old.Topology = v.Topology
		return old
	}
	if b.standing == nil {
		b.standing = map[[2]string]Verdict{}
	}
	b.standing[key] = v
	return v
}

// alike says whether two verdicts answer the same need of the same workers, and can be followed in the same way.
func alike(a, b *Verdict) bool {
	const clearly = 1.25
	if !slices.EqualFunc(a.Topology.Workers, b.Topology.Workers, scheduler.Worker.Same) ||
		(a.Advice[0].Change == nil) != (b.Advice[0].Change == nil) {
		return false
	}
	if a.Size == nil || b.Size == nil {
		return true
	}
	grows := func(v *Verdict) bool { return v.Size.Wanted.Total() > v.Topology.Size().Total() }
	return grows(a) == grows(b) && max(a.Size.Demand, b.Size.Demand) <= clearly*min(a.Size.Demand, b.Size.Demand)
}
