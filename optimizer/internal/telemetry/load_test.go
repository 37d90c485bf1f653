package telemetry_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestStatusNamesRateBottleneckAndHeadroom(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.SetRate(900)
	s.Run(5 * time.Minute)
	topology := s.Status().Topologies[0]
	assert.InDelta(t, 900, topology.Load.Rate, 1)
	assert.Equal(t, "the CPU of n0", topology.Load.Bottleneck)
	assert.InDelta(t, 1, *topology.Load.Headroom, 0.02)
	assert.True(t, topology.Prediction.Measured)
	assert.InEpsilon(t, s.Last().Capacity, topology.Prediction.Rate, 0.05)

	s.Silence(sim.Ever)
	s.Run(time.Minute)
	assert.Nil(t, s.Status().Topologies[0].Load, "stale figures are unknown")
	assert.NotContains(t, s.Metrics(), "stormvane_topology_tuples_per_second")
	assert.Contains(t, s.Metrics(), `stormvane_topology_workers{topology="t"} 2`)
}

func TestAbsurdReportsAreRejectedAndCounted(t *testing.T) {
	s := sim.Lopsided(t, "off")
	var sound exchange.Report
	s.OnReport = func(r *exchange.Report) {
		if r.Host == "n0" {
			sound = *r
		}
	}
	s.Run(time.Minute)
	accepted := s.Status().Reports.Accepted
	spoilers := []func(*exchange.Report){
		func(r *exchange.Report) { r.Executors[0].Emitted = -1 },
		func(r *exchange.Report) { r.Executors[0].Executed = math.MaxInt64 },
		func(r *exchange.Report) { r.Executors[0].QueueFill = new(math.NaN()) },
		func(r *exchange.Report) { r.Node.Cores = new(math.Inf(1)) },
		func(r *exchange.Report) { r.Uptime = -time.Second },
		func(r *exchange.Report) { r.Host = strings.Repeat("h", 1<<20) },
		func(r *exchange.Report) { r.Streams[0].ID = strings.Repeat("s", 1<<20) },
		func(r *exchange.Report) { r.Streams[0].Component = "absent" },
		func(r *exchange.Report) { r.Streams[0].Delivered = exchange.Packed{}.Append(99, 1) },
		func(r *exchange.Report) { r.Streams[0].Delivered = []byte{0x80} },
		func(r *exchange.Report) { r.Topology = "absent" },
		func(r *exchange.Report) { r.Port++ },
		func(r *exchange.Report) { r.Host = "n1" },
		func(r *exchange.Report) { r.Executors = nil },
	}
	for _, spoil := range spoilers {
		r := sound
		r.Executors, r.Streams = slices.Clone(r.Executors), slices.Clone(r.Streams)
		spoil(&r)
		s.Leader().Collect(&r)
		assert.Less(t, len(s.Status().Reports.LastRejection), 400)
	}
	assert.Equal(t, accepted, s.Status().Reports.Accepted)
	assert.Equal(t, map[string]int64{"absurd": 10, "unknown_topology": 1, "unassigned": 3},
		s.Status().Reports.Rejected)
	assert.Contains(t, s.Metrics(), `stormvane_reports_total{result="absurd"} 10`)
	s.Step()
	assert.InEpsilon(t, s.Last().Capacity, s.Explain().Load.Rate, 0.01)
}

func TestRestartsAreCountedAndALoopNamesItsHost(t *testing.T) {
	s := sim.Lopsided(t, "act")
	s.Run(time.Minute)
	restart := func() {
		s.CrashWorker("t", 1)
		for range 6 {
			require.Empty(t, s.Step())
			load := s.Explain().Load
			require.True(t, load.Completeness < 1 || math.Abs(load.Rate/s.Last().Capacity-1) < 0.01,
				"a restart does not bend the rate: %+v", load)
		}
	}
	restart()
	assert.Equal(t, map[string]int{"n1": 1}, s.Explain().Restarts)
	assert.Empty(t, s.Status().Warnings)
	restart()
	restart()
	assert.Equal(t, []string{"A worker of t keeps crashing on n1: see its log under workers-artifacts there."},
		s.Status().Warnings)
	assert.Contains(t, s.LastReason(), "keep crashing on n1")
	assert.Contains(t, s.Metrics(), `stormvane_worker_restarts_total{host="n1",topology="t"} 3`)
	assert.Len(t, s.History("host=n1").Entries, 1)
}
