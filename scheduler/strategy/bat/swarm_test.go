package bat

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slottime"
)

func unequal(executors, slots int, seed uint64) *slottime.Model {
	random := rand.New(rand.NewPCG(seed, 1))
	m := &slottime.Model{Executors: executors, ExecutorCPU: 10}
	for range slots {
		cpu := []float64{100, 200, 400, 600, 3200}[random.IntN(5)] / float64(1+random.IntN(4))
		m.Slots = append(m.Slots, slottime.Slot{CPU: cpu, Max: executors})
	}
	return m
}

func solve(m *slottime.Model, seed uint64, evaluations int) []int {
	return search(m, seed, scheduler.NewBudget(evaluations, nil))
}

func TestEndsWithinFivePercentOfTheOptimum(t *testing.T) {
	worst := 1.0
	for _, size := range [][2]int{{8, 4}, {32, 8}, {64, 16}, {128, 32}, {70, 64}, {256, 64}, {512, 4}, {512, 64}} {
		for seed := range uint64(10) {
			m := unequal(size[0], size[1], seed)
			ratio := m.Score(solve(m, seed, scheduler.DefaultEvaluations)).Total / m.Score(m.Optimum()).Total
			assert.LessOrEqual(t, ratio, 1.05, "%v, seed %d", size, seed)
			worst = max(worst, ratio)
		}
	}
	t.Logf("worst case: %.2f%% above the optimum", 100*(worst-1))
}

func TestStartsAtRandomAndRepeatsFromItsSeed(t *testing.T) {
	m := unequal(512, 64, 0)
	assert.Greater(t, m.Score(solve(m, 1, 0)).Total, 2*m.Score(m.Optimum()).Total)
	first := solve(m, 1, 500)
	assert.Equal(t, first, solve(m, 1, 500))
	assert.NotEqual(t, first, solve(m, 2, 500))
}

func TestEveryAnswerKeepsTheBounds(t *testing.T) {
	for seed := range uint64(200) {
		m := unequal(8+int(seed%25), 8, seed)
		for i := range m.Slots {
			m.Slots[i].Max = 1 + i
		}
		sum := 0
		for i, n := range solve(m, seed, int(seed)) {
			require.True(t, 1 <= n && n <= m.Slots[i].Max)
			sum += n
		}
		require.Equal(t, m.Executors, sum)
	}
}
