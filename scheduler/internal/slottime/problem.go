package slottime

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slots"
	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// leastCPUPercent stands in for a declared CPU of zero, which would make every time infinite or zero.
const leastCPUPercent = 1

// New chooses the slots that offer the most CPU. What a node has left is shared
// equally among the slots chosen on it.
func New(p *scheduler.Problem) *Model {
	m := &Model{Executors: p.MissingCount()}
	for c, n := range p.Missing {
		m.ExecutorCPU += float64(n) * p.Topology.Components[c].Request.CPUPercent / float64(m.Executors)
	}
	m.ExecutorCPU = max(m.ExecutorCPU, leastCPUPercent)
	nodes, chosen := slots.Choose(p), map[int]int{}
	for _, node := range nodes {
		chosen[node]++
	}
	for _, node := range nodes {
		m.Slots = append(m.Slots, Slot{Node: node, CPU: p.Offer(node, chosen[node]), Max: m.Executors})
	}
	slices.SortFunc(m.Slots, func(a, b Slot) int { return cmp.Or(cmp.Compare(b.CPU, a.CPU), a.Node-b.Node) })
	return m
}

// Placement fills the slots with runs of counts[i] executors, taken in component order.
// An executor that a hard rule keeps out of its slot goes wherever it fits first.
func (m *Model) Placement(p *scheduler.Problem, counts []int, how string) (scheduler.Placement, error) {
	l := scheduler.NewLayout(p)
	for i, wanted := range counts {
		w := l.Open(m.Slots[i].Node)
		for c := 0; c < len(p.Missing) && wanted > 0; c++ {
			n := min(wanted, l.Left()[c], l.Room(w, c))
			l.Add(w, c, n)
			wanted -= n
		}
	}
	reasons := m.reasons(p, counts, how)
	if !l.Done() {
		reasons = append(reasons, "Hard rules kept some executors out of those workers, and they went where they fitted first.")
	}
	if !l.Complete() || p.Settings.Packing != scheduler.PackResources && l.Started() != p.Workers {
		return scheduler.Placement{}, scheduler.ErrNoRoom
	}
	return scheduler.Placement{Workers: l.Result(), Reasons: reasons}, nil
}

func (m *Model) reasons(p *scheduler.Problem, counts []int, how string) []string {
	const slotsNamed = 8
	score := m.Score(counts)
	reasons := []string{fmt.Sprintf("It uses the slots that offer the most CPU, and %s: total slot time %.3g, standard deviation %.3g.",
		how, score.Total, score.Deviation)}
	for i, slot := range m.Slots[:min(len(m.Slots), slotsNamed)] {
		node := &p.Nodes[slot.Node]
		size := fmt.Sprintf("%.0f%% CPU declared", node.CPUPercent)
		if node.Measured != nil {
			size = fmt.Sprintf("%.0f%% CPU measured", node.Measured.CapacityPercent)
		}
		reasons = append(reasons, fmt.Sprintf("A worker on %s is offered %.0f%% of the %s there, and gets %s.",
			node.Host, slot.CPU, size, words.Count(counts[i], "executor")))
	}
	if rest := len(m.Slots) - slotsNamed; rest > 0 {
		reasons = append(reasons, fmt.Sprintf("The same rule sized %s, offered %.0f%% CPU or less.",
			words.Count(rest, "more worker"), m.Slots[slotsNamed].CPU))
	}
	return reasons
}
