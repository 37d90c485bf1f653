package world

import (
	"math"
	"slices"
)

// SizedFor is the topology as an owner who knew its true costs would submit it: with one task per executor, and the fewest
// executors that are busy for at most that share of their time at that rate. It gains workers until their nodes are no busier.
func (t Topology) SizedFor(rate, utilization float64, nodes []Node) Topology {
	t = t.withDefaults()
	tuples, cores, inFlight := t.tuplesPerInput(), 0.0, t.Pending*t.readers()
	for i := range t.Components {
		c := &t.Components[i]
		c.Executors = t.fewestExecutors(i, tuples, utilization/rate)
		c.Tasks = c.Executors
		cores += rate * tuples[i] * c.CPU.Seconds() * (1 + c.Contention*float64(c.Executors-1))
	}
	// The limit is per task, so a spout that has lost its spare ones needs a higher one.
	t.Pending = max(t.Pending, inFlight/t.readers())
	smallest := math.Inf(1)
	for _, n := range nodes {
		smallest = min(smallest, n.Cores)
	}
	t.Workers = max(t.Workers, int(min(float64(len(nodes)), math.Ceil(cores/utilization/smallest))))
	return t
}

// fewestExecutors keeps the busiest one's time for each tuple of the source within the budget. Where a hot key, contention or
// the partitions rule that out, it comes near the best that there is.
func (t *Topology) fewestExecutors(component int, tuples []float64, budgetSecs float64) int {
	const most, near = 2000, 1.1
	var secs []float64
	for n := 1; n <= most; n++ {
		all := split(1, n, n)
		// The first has the hot key and the most partitions.
		w := t.workOf(component, all[0], all, tuples)
		if secs = append(secs, w.tuples*w.perTuple()); secs[n-1] <= budgetSecs {
			return n
		}
	}
	best := slices.Min(secs)
	return 1 + slices.IndexFunc(secs, func(s float64) bool { return s <= near*best })
}
