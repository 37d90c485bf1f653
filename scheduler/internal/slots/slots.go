// Package slots chooses the nodes for a given number of workers.
package slots

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

// Choose returns a node for each of the problem's workers, best first. Where those nodes
// cannot take every component, it returns the nodes of the problem's feasible answer.
func Choose(p *scheduler.Problem) []int { return ChooseBy(p, (*scheduler.Layout).CompareNodes) }

// ChooseBy is Choose with another idea of the best node. The layout holds the workers chosen so far.
func ChooseBy(p *scheduler.Problem, compare func(l *scheduler.Layout, a, b int) int) []int {
	// Each chosen worker gets one executor, so that the layout counts it.
	l := scheduler.NewLayout(p)
	var chosen []int
	best := queue.New(Open(p), func(a, b int) bool { return compare(l, a, b) < 0 })
	for len(chosen) < p.Workers && best.Len() > 0 {
		node := best.Top()
		c := FirstFitting(p, l, node)
		if c >= 0 {
			l.Add(l.Open(node), c, 1)
			chosen = append(chosen, node)
			if p.Topology.Settings.Distribution != "" && sharesHost(p, node) {
				// The choice also changes the rank of the host's other supervisors.
				best.Rebuild()
				continue
			}
		}
		best.Reorder(c >= 0)
	}
	return cover(p, chosen)
}

// Open lists the nodes that have a free slot.
func Open(p *scheduler.Problem) []int {
	open := make([]int, 0, len(p.Nodes))
	for node := range p.Nodes {
		if p.Nodes[node].FreeSlots > 0 {
			open = append(open, node)
		}
	}
	return open
}

// FirstFitting is a missing component that a new worker on the node has room for, or -1.
func FirstFitting(p *scheduler.Problem, l *scheduler.Layout, node int) int {
	for c, missing := range p.Missing {
		if missing > 0 && l.RoomOn(node, c) > 0 {
			return c
		}
	}
	return -1
}

// sharesHost looks only next door, where Nimbus's order puts the NUMA zones of one supervisor.
func sharesHost(p *scheduler.Problem, node int) bool {
	host := p.Nodes[node].Host
	return node > 0 && p.Nodes[node-1].Host == host || node+1 < len(p.Nodes) && p.Nodes[node+1].Host == host
}

func covers(p *scheduler.Problem, nodes []int) bool {
	l := scheduler.NewLayout(p)
	for c, missing := range p.Missing {
		if missing > 0 && !slices.ContainsFunc(nodes, func(node int) bool { return l.RoomOn(node, c) > 0 }) {
			return false
		}
	}
	return true
}

// cover replaces the last of the chosen nodes with those of the feasible answer that some component needs.
func cover(p *scheduler.Problem, chosen []int) []int {
	feasible := make([]int, len(p.Feasible))
	for w := range p.Feasible {
		feasible[w] = p.Feasible[w].Node
	}
	if len(chosen) < p.Workers {
		return feasible
	}
	last := len(chosen)
	for _, node := range feasible {
		if covers(p, chosen) {
			return chosen
		}
		if last > 0 && !slices.Contains(chosen, node) {
			last--
			chosen[last] = node
		}
	}
	if covers(p, chosen) {
		return chosen
	}
	return feasible
}
