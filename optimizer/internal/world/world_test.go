package world

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

type rig struct {
	*World
	*Job
	t *testing.T
}

// newRig has a bolt whose two executors take 200 tuples a second.
func newRig(t *testing.T, rate float64, change func(*Config, *Topology)) rig {
	config := Config{Nodes: Nodes(3, 4, 2), Restart: 15 * time.Second}
	spec := Topology{Name: "t", Workers: 2, Pending: 100, Components: Chain(
		Component{ID: "read", Tasks: 2, CPU: 10 * time.Microsecond},
		Component{ID: "work", Executors: 2, Tasks: 7, CPU: 2 * time.Millisecond, Blocked: 8 * time.Millisecond},
	)}
	if change != nil {
		change(&config, &spec)
	}
	w := New(config)
	job, err := w.Submit(spec)
	require.NoError(t, err)
	job.SetRate(rate)
	return rig{w, job, t}
}

func (r rig) run(d time.Duration) Sample {
	require.NoError(r.t, r.Run(r.t.Context(), d))
	return r.Last()
}

func get[View any](r rig, path string) (view View) {
	request, response := httptest.NewRequestWithContext(r.t.Context(), http.MethodGet, "/api/v1/"+path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+Token)
	r.Handler().ServeHTTP(response, request)
	require.NoError(r.t, json.Unmarshal(response.Body.Bytes(), &view), response.Body.String())
	return view
}

func (r rig) observed() *scheduler.Observation {
	return get[api.Explanation](r, "topologies/t").Observation
}

func TestOptimizerLearnsTheTrueCosts(t *testing.T) {
	r := newRig(t, 120, nil)
	s := r.run(5 * time.Minute)
	assert.InDelta(t, 120, s.Throughput, 1e-6)
	assert.InDelta(t, 1, s.Met, 0)
	assert.False(t, r.observed().Busy())
	assert.InDelta(t, 0.6, r.observed().Component("work").MaxCapacity, 0.01)
	cost := get[scheduler.Snapshot](r, "snapshot").Topologies[0].Costs.Components["work"]
	assert.InEpsilon(t, 2000, cost.CPUMicros, 0.05)
	assert.InEpsilon(t, 8000, cost.BlockedMicros, 0.05)
}

func TestWhatLimitsTheRate(t *testing.T) {
	for name, c := range map[string]struct {
		change         func(*Config, *Topology)
		capacity, busy float64
	}{
		"executors":       {nil, 200, 1},
		"tasks, if keyed": {func(_ *Config, t *Topology) { t.Components[1].Inputs[0].Keyed = true }, 175, 1},
		"a hot key": {func(_ *Config, t *Topology) {
			t.Components[1].Inputs[0] = Input{From: "read", Keyed: true, HotShare: 1}
		}, 100, 1},
		"contention":        {func(_ *Config, t *Topology) { t.Components[1].Contention = 0.25 }, 160, 1},
		"a sink":            {func(_ *Config, t *Topology) { t.Components[1].MaxRate = 50 }, 50, 1},
		"cores":             {func(c *Config, _ *Topology) { c.Nodes = Nodes(1, 0.1, 2) }, 49.7, 1},
		"a slow node":       {func(c *Config, _ *Topology) { c.Nodes = []Node{{Name: "n", Cores: 4, Slots: 2, Slowdown: 2}} }, 100, 1},
		"the pending limit": {func(_ *Config, t *Topology) { t.Pending, t.Delay = 2, 90*time.Millisecond }, 40, 0.2},
		"partitions": {func(_ *Config, t *Topology) {
			t.Source.Partitions, t.Components[0].Executors, t.Components[0].Blocked = 1, 2, 20*time.Millisecond
		}, 50, 0.25},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 500, c.change)
			s := r.run(time.Minute)
			assert.InEpsilon(t, c.capacity, s.Throughput, 0.01)
			assert.Zero(t, s.Met)
			assert.InEpsilon(t, 60*(500-c.capacity), *r.observed().Component("read").Lag, 0.01)
			assert.InDelta(t, c.busy, r.observed().Component("work").MaxCapacity, 0.01)
			assert.Equal(t, name != "partitions", r.observed().Busy())
		})
	}
}

func TestSourceThatDropsHasNoLag(t *testing.T) {
	r := newRig(t, 500, func(_ *Config, t *Topology) { t.Source.Drops = true })
	s := r.run(time.Minute)
	assert.InDelta(t, 60*300, s.Dropped, 1)
	assert.Zero(t, s.Backlog)
	assert.Nil(t, r.observed().Component("read").Lag)
}

func TestTuplesFailBeyondTheTimeout(t *testing.T) {
	r := newRig(t, 500, func(_ *Config, t *Topology) { t.Pending = 6000 })
	assert.InDelta(t, 100, r.run(time.Minute).Throughput, 1e-6)
	assert.InDelta(t, 100, r.observed().FailRate, 0.2)
}

func TestRebalanceIsCappedAndCostsARestart(t *testing.T) {
	r := newRig(t, 100, nil)
	r.run(time.Minute)
	require.NoError(t, r.Admin().Rebalance(t.Context(), "t", nimbusclient.Resize{Workers: 3, Executors: map[string]int{"work": 9}}))
	require.ErrorIs(t, r.Admin().Deactivate(t.Context(), "t"), errRebalancing)
	assert.InDelta(t, 1000, r.run(10*time.Second).Backlog, 1e-6)
	assert.InDelta(t, 0.5, r.run(10*time.Second).Met, 0)
	s := r.run(time.Minute)
	assert.InDelta(t, 0, s.Backlog, 1e-6)
	assert.Equal(t, []int{8, 3, 1}, []int{s.Executors, s.Workers, s.Restarts})
	assert.Len(t, r.observed().Component("work").Executors, 7)
	assert.Empty(t, r.Writes())
}

func TestUnchangedWorkersSurviveARebalanceUnlessPendingChanges(t *testing.T) {
	r := newRig(t, 100, nil)
	r.run(time.Minute)
	for pending, restarts := range []int{0, 1} {
		require.NoError(t, r.Admin().Rebalance(t.Context(), "t", nimbusclient.Resize{MaxSpoutPending: pending}))
		assert.Equal(t, restarts, r.run(time.Minute).Restarts)
	}
}

func TestCopyResumesFromTheCommittedPosition(t *testing.T) {
	for _, broken := range []bool{false, true} {
		r := newRig(t, 300, nil)
		r.Faults.BrokenCopies = broken
		r.run(time.Minute)
		n, original := nimbus{World: r.World, host: r.leader}, r.Current().ID
		for range 2 {
			require.NoError(t, n.Copy(t.Context(), original, nimbusclient.Copy{Name: "u", Executors: map[string]int{"read": 1, "work": 9}}))
		}
		assert.Equal(t, 13, r.run(time.Minute).Executors)
		assert.Equal(t, nimbusclient.Inactive, r.Topologies()[1].Status)
		require.NoError(t, n.Kill(t.Context(), "t", true))
		require.NoError(t, n.Activate(t.Context(), "u"))
		r.run(30 * time.Second)
		assert.Len(t, r.Topologies(), 2, "the original drains")
		s := r.run(time.Minute)
		_, err := n.Status(t.Context(), original)
		require.ErrorIs(t, err, nimbusclient.ErrNoTopology)
		assert.Equal(t, map[string]int{"read": 2, "work": 9}, r.Current().Tasks)
		assert.Equal(t, broken, s.Backlog > 1)
		assert.InDelta(t, 0, s.Repeated, 1e-6)
		assert.Len(t, r.Writes(), 3)
	}
}

func TestSilenceAndACrashLoseOnlyMeasurements(t *testing.T) {
	r := newRig(t, 100, nil)
	r.run(time.Minute)
	r.Silence(time.Minute)
	r.run(time.Minute)
	assert.Nil(t, r.observed())
	r.Crash()
	assert.Zero(t, r.run(time.Minute).Restarts)
	assert.InDelta(t, 100, r.observed().Rate, 0.2)
}

func TestSeedDecidesTheRun(t *testing.T) {
	sample := func(seed uint64) Sample {
		return newRig(t, 190, func(c *Config, _ *Topology) { c.Seed, c.LoadNoise, c.MeasurementNoise = seed, 0.1, 0.1 }).run(time.Hour)
	}
	first := sample(1)
	assert.Equal(t, first, sample(1))
	assert.NotEqual(t, first, sample(2))
}

func TestSizedForStopsWhereExecutorsNoLongerHelp(t *testing.T) {
	spec := Topology{Components: Chain(Component{ID: "read"}, Component{ID: "work", CPU: 10 * time.Millisecond})}
	sized := spec.SizedFor(1000, 0.7, Nodes(8, 4, 1))
	assert.Equal(t, []int{1, 15, 4}, []int{sized.Components[0].Executors, sized.Components[1].Executors, sized.Workers})
	spec.Components[1].Inputs[0] = Input{From: "read", Keyed: true, HotShare: 0.5}
	assert.Equal(t, 10, spec.SizedFor(1000, 0.7, Nodes(8, 4, 1)).Components[1].Executors)
}

func BenchmarkStep(b *testing.B) {
	w := New(Config{Nodes: Nodes(6, 4, 2), Step: 30 * time.Second, Settings: map[string]string{"stormvane.autoscale": "act"}})
	bolt := func(id string) Component {
		return Component{ID: id, Executors: 20, Tasks: 32, CPU: 300 * time.Microsecond, Blocked: 4 * time.Millisecond}
	}
	job, err := w.Submit(Topology{Name: "t", Workers: 3, Pending: 500, Components: Chain(Component{ID: "read"}, bolt("a"), bolt("b"), bolt("c"))})
	require.NoError(b, err)
	job.SetRate(3000)
	for b.Loop() {
		require.NoError(b, w.Step(b.Context()))
	}
}
