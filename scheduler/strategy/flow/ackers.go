package flow

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

func ackerOf(t *scheduler.Topology) int {
	return slices.IndexFunc(t.Components, func(c scheduler.Component) bool { return c.ID == scheduler.AckerID })
}

// boundAckers is how many ackers each worker gets while they last. As in Storm, that holds only when packing by resources.
func boundAckers(p *scheduler.Problem) int {
	if p.Settings.Packing != scheduler.PackResources {
		return 0
	}
	return p.Topology.Settings.AckersPerWorker
}

// bindAckers gives workers that have too few ackers some from those that have more, where need be in exchange for an executor.
func bindAckers(p *scheduler.Problem, l *scheduler.Layout) {
	acker, bound := ackerOf(p.Topology), boundAckers(p)
	if acker < 0 || bound == 0 {
		return
	}
	// mostTries keeps the work in step with the number of workers.
	const mostTries = 16
	ackers := func(w int) int { return l.Workers()[w].Counts[acker] }
	var donors []int
	for w := range l.Workers() {
		if ackers(w) > bound {
			donors = append(donors, w)
		}
	}
	c, turn := &change{layout: l}, 0
	for w := range l.Workers() {
		for failed := 0; l.Executors(w) > 0 && ackers(w) < bound && failed < min(mostTries, len(donors)); turn++ {
			i := turn % len(donors)
			if !c.handOver(donors[i], w, acker) {
				failed++
			} else if ackers(donors[i]) == bound {
				donors = slices.Delete(donors, i, i+1)
			}
		}
	}
}

// handOver moves one executor of the component, and one of another back if it has no room otherwise.
func (c *change) handOver(from, to, component int) bool {
	attempt := func(back, n int) bool {
		done := c.trade(from, to, component, 1, back, n)
		if !done {
			c.undo()
		}
		c.keep()
		return done
	}
	if attempt(component, 0) {
		return true
	}
	for back, n := range c.layout.Workers()[to].Counts {
		if n > 0 && back != component && attempt(back, 1) {
			return true
		}
	}
	return false
}
