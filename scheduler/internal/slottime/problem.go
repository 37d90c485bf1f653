package slottime

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// leastCPUPercent stands in for a declared CPU of zero, which would make every time infinite or zero.
const leastCPUPercent = 1

// New chooses the slots that offer the most CPU. A node's CPU is shared equally among
// the workers that it already runs and the slots chosen on it.
func New(p *scheduler.Problem) *Model {
	m := &Model{Executors: p.MissingCount()}
	for c, n := range p.Missing {
		m.ExecutorCPU += float64(n) * p.Topology.Components[c].Request.CPUPercent / float64(m.Executors)
	}
	m.ExecutorCPU = max(m.ExecutorCPU, leastCPUPercent)
	for node, chosen := range chooseSlots(p) {
		for range chosen {
			m.Slots = append(m.Slots, Slot{Node: node, CPU: share(&p.Nodes[node], chosen), Max: m.Executors})
		}
	}
	slices.SortStableFunc(m.Slots, func(a, b Slot) int { return cmp.Compare(b.CPU, a.CPU) })
	return m
}

func share(node *scheduler.Node, chosen int) float64 {
	return max(node.CPUPercent, leastCPUPercent) / float64(node.Workers+chosen)
}

// chooseSlots returns how many new workers each node gets.
func chooseSlots(p *scheduler.Problem) []int {
	chosen := make([]int, len(p.Nodes))
	var open []int
	for i := range p.Nodes {
		if p.Nodes[i].FreeSlots > 0 {
			open = append(open, i)
		}
	}
	best := queue.New(open, func(i, j int) bool {
		a, b := &p.Nodes[i], &p.Nodes[j]
		if a.Greylisted != b.Greylisted {
			return b.Greylisted
		}
		return cmp.Or(cmp.Compare(share(b, chosen[j]+1), share(a, chosen[i]+1)), chosen[i]-chosen[j], i-j) < 0
	})
	for range p.Workers {
		i := best.Top()
		chosen[i]++
		best.Reorder(chosen[i] < p.Nodes[i].FreeSlots)
	}
	return chosen
}

// Placement fills the slots with runs of counts[i] executors, taken in component order.
func (m *Model) Placement(p *scheduler.Problem, counts []int, how string) scheduler.Placement {
	left := slices.Clone(p.Missing)
	workers := make([]scheduler.NewWorker, len(counts))
	c := 0
	for i, room := range counts {
		workers[i] = scheduler.NewWorker{Node: m.Slots[i].Node, Counts: make([]int, len(left))}
		for room > 0 {
			n := min(room, left[c])
			workers[i].Counts[c] = n
			room -= n
			if left[c] -= n; left[c] == 0 {
				c++
			}
		}
	}
	return scheduler.Placement{Workers: workers, Reasons: m.reasons(p, counts, how)}
}

func (m *Model) reasons(p *scheduler.Problem, counts []int, how string) []string {
	const slotsNamed = 8
	score := m.Score(counts)
	reasons := []string{fmt.Sprintf("It uses the slots that offer the most CPU, and %s: total slot time %.3g, standard deviation %.3g.",
		how, score.Total, score.Deviation)}
	for i, slot := range m.Slots[:min(len(m.Slots), slotsNamed)] {
		node := &p.Nodes[slot.Node]
		reasons = append(reasons, fmt.Sprintf("A worker on %s is offered %.0f%% of the %.0f%% CPU declared there, and gets %s.",
			node.Host, slot.CPU, node.CPUPercent, words.Count(counts[i], "executor")))
	}
	if rest := len(m.Slots) - slotsNamed; rest > 0 {
		reasons = append(reasons, fmt.Sprintf("The same rule sized %s, offered %.0f%% CPU or less.",
			words.Count(rest, "more worker"), m.Slots[slotsNamed].CPU))
	}
	return reasons
}
