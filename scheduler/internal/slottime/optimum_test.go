package slottime

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/testkit/clustertest"
)

func TestMain(m *testing.M) { clustertest.Seeded(m) }

// bruteForce tries every vector, as the published method does.
func bruteForce(m *Model, counts []int, left int) (best Score, found bool) {
	if len(counts) == len(m.Slots) {
		return m.Score(counts), left == 0
	}
	for n := 1; n <= min(left, m.Slots[len(counts)].Max); n++ {
		if score, ok := bruteForce(m, append(counts, n), left-n); ok && (!found || score.Beats(best)) {
			best, found = score, true
		}
	}
	return best, found
}

func requireOptimal(t require.TestingT, m *Model) {
	counts := m.Optimum()
	sum := 0
	for i, n := range counts {
		require.True(t, 1 <= n && n <= m.Slots[i].Max, "%v for %+v", counts, m)
		sum += n
	}
	require.Equal(t, m.Executors, sum)
	want, _ := bruteForce(m, nil, m.Executors)
	require.InEpsilon(t, want.Total, m.Score(counts).Total, 1e-9, "%+v", m)
	require.InDelta(t, want.Deviation, m.Score(counts).Deviation, 1e-6*want.Total, "%+v", m)
}

func TestOptimumEqualsBruteForceWithinRandomBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &Model{ExecutorCPU: rapid.Float64Range(1, 100).Draw(t, "P")}
		room := 0
		for range rapid.IntRange(1, 6).Draw(t, "slots") {
			slot := Slot{CPU: rapid.Float64Range(1, 1600).Draw(t, "C"), Max: rapid.IntRange(1, 8).Draw(t, "max")}
			m.Slots, room = append(m.Slots, slot), room+slot.Max
		}
		m.Executors = rapid.IntRange(len(m.Slots), room).Draw(t, "executors")
		requireOptimal(t, m)
	})
}

// Odd multiples of one CPU make the growth of different slots tie, so that balance has to decide.
func TestOptimumEqualsBruteForceOnEverySmallCase(t *testing.T) {
	var extend func(slots []Slot)
	extend = func(slots []Slot) {
		for executors := len(slots); len(slots) > 0 && executors <= 12; executors++ {
			requireOptimal(t, &Model{Executors: executors, ExecutorCPU: 10, Slots: slots})
		}
		for _, cpu := range []float64{100, 200, 300, 500, 700, 400.0 / 3} {
			if len(slots) < 4 {
				extend(append(slots, Slot{CPU: cpu, Max: 12}))
			}
		}
	}
	extend(nil)
}
