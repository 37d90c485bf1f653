package slottime

import "github.com/stormvane/stormvane/scheduler/internal/queue"

// Optimum is the best vector. Total time is a sum of convex terms, so handing each executor to the
// slot whose time grows least is exact. Among slots that would grow equally, the one with the
// least time so far raises the sum of squares least, which settles ties by balance.
func (m *Model) Optimum() []int {
	counts := make([]int, len(m.Slots))
	var open []int
	for i, slot := range m.Slots {
		counts[i] = 1
		if slot.Max > 1 {
			open = append(open, i)
		}
	}
	growth := func(i int) float64 { return float64(2*counts[i]+1) / m.Slots[i].CPU }
	cheapest := queue.New(open, func(i, j int) bool {
		if a, b := growth(i), growth(j); !Tied(a, b) {
			return a < b
		}
		if a, b := m.Time(i, counts[i]), m.Time(j, counts[j]); !Tied(a, b) {
			return a < b
		}
		return i < j
	})
	for range m.Executors - len(m.Slots) {
		i := cheapest.Top()
		counts[i]++
		cheapest.Reorder(counts[i] < m.Slots[i].Max)
	}
	return counts
}
