package model

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// waiting has a spout, and a bolt that blocks for 10 ms, in one worker with cores to spare.
func waiting(bolt Component, inFlight float64) (*Model, []Worker) {
	bolt.BlockedSecs = 0.01
	g := &Graph{
		Components: []Component{{Executors: 1, Input: 1}, bolt}, Edges: []Edge{{From: 0, To: 1, OutPerIn: 1}},
		InFlight: inFlight,
	}
	return New(g, nil, func(int) Node { return Node{Cores: 8} }), []Worker{{Counts: []int{1, bolt.Executors}}}
}

func TestLatencyIsThatOfAQueueWithFixedService(t *testing.T) {
	m, workers := waiting(Component{Executors: 2}, 0)
	assert.InDelta(t, 0.01+localHopSecs, m.LatencySecs(workers, 0), 1e-9)
	// Pollaczek and Khinchine: at 80%, a tuple waits for two others.
	assert.InDelta(t, 0.03+localHopSecs, m.LatencySecs(workers, 160), 1e-9)
	assert.True(t, math.IsInf(m.LatencySecs(workers, 201), 1))
}

func TestAPoolDoesMoreAndQueuesLessThanAsManyExecutors(t *testing.T) {
	pool, inOne := waiting(Component{Executors: 1, Cores: 4}, 0)
	apart, inFour := waiting(Component{Executors: 4}, 0)
	assert.InDelta(t, 400, pool.Predict(inOne).Rate, 1e-6)
	assert.Less(t, pool.LatencySecs(inOne, 320), 0.6*apart.LatencySecs(inFour, 320))
}

func TestPendingLimitCapsTheRateAndTheLatency(t *testing.T) {
	m, workers := waiting(Component{Executors: 2, HeldSecs: 0.99 - localHopSecs}, 50)
	p := m.Capped(m.Predict(workers), workers)
	assert.Equal(t, Pending, p.Limit.Kind)
	assert.InDelta(t, 50, p.Rate, 1e-6)

	m, workers = waiting(Component{Executors: 2}, 50)
	assert.Equal(t, Thread, m.Capped(m.Predict(workers), workers).Limit.Kind)
	assert.InDelta(t, 0.25, m.LatencySecs(workers, 1000), 1e-9)
}

func TestLatencyRisesWithTheRateAndFallsWithExecutors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bolt := Component{Executors: rapid.IntRange(1, 20).Draw(t, "executors"),
			Cores: rapid.Float64Range(1, 8).Draw(t, "pool")}
		rate := rapid.Float64Range(1, 3000).Draw(t, "rate")
		m, workers := waiting(bolt, 0)
		latency := m.LatencySecs(workers, rate)
		require.GreaterOrEqual(t, m.LatencySecs(workers, 1.1*rate)+1e-12, latency)
		bolt.Executors++
		m, workers = waiting(bolt, 0)
		require.LessOrEqual(t, m.LatencySecs(workers, rate), latency+1e-12)
	})
}
