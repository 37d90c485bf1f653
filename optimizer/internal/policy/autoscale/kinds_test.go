package autoscale_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

// inWork changes the counts of a [sim.Pipeline]'s bolt, which alone takes milliseconds for a tuple.
func inWork(change func(*exchange.Report, *exchange.ExecutorCounts)) func(*exchange.Report) {
	return func(r *exchange.Report) {
		for i := range r.Executors {
			if e := &r.Executors[i]; e.Executed > 0 && e.TimedMillis >= e.Executed {
				change(r, e)
			}
		}
	}
}

// handedOff has the bolt's time spent outside execute, by so many threads or by a subprocess.
func handedOff(threads int32, subprocess bool) func(*exchange.Report) {
	return inWork(func(_ *exchange.Report, e *exchange.ExecutorCounts) {
		busy := 1e6 * e.TimedMillis
		e.TimedMillis, e.Helpers = 0, []exchange.HelperCounts{
			{Task: int32(e.FirstTask), Threads: threads, Subprocess: subprocess, BusyNanos: busy, FullNanos: busy / 2},
		}
	})
}

func first(t *testing.T, s *sim.Sim) scheduler.Finding {
	require.NotEmpty(t, s.Scaling().Findings, s.Advice())
	return s.Scaling().Findings[0]
}

func TestPooledAndShellBoltsAreNamedAndGrowLikeAnyOther(t *testing.T) {
	for cause, threads := range map[scheduler.Cause]int32{scheduler.FullPool: 4, scheduler.SlowSubprocess: 1} {
		s := sim.New(t, sim.Pipeline(1, 16), 1e6, sim.Advising)
		s.OnReport = handedOff(threads, cause == scheduler.SlowSubprocess)
		s.Run(5 * time.Minute)
		assert.Equal(t, []string{string(cause), "work"}, []string{string(first(t, s).Cause), first(t, s).Component})
		assert.Equal(t, "work", s.Explain().Load.Bottleneck)
		s.Post("topologies/t/scale", api.ScaleRequest{Apply: true, Target: 400})
		s.Run(30 * time.Minute)
		assert.Equal(t, 6, s.Work(), s.Trail())
		assert.Len(t, s.Writes(), 1)
	}
}

func TestKeyedPoolNeedsMoreTasksAndNoRebalance(t *testing.T) {
	topology := sim.Pipeline(2, 4)
	topology.Components[1].Inputs = []world.Input{{From: "read", Keyed: true}}
	topology.Conf["topology.stormvane.scale.target"] = "280"
	s := sim.New(t, topology, 1e6)
	s.OnReport = handedOff(4, false)
	s.Run(30 * time.Minute)
	assert.Empty(t, s.Writes(), "each task has its pool, in whichever executor")
	assert.Regexp(t, "submit it again with [89] tasks for work", s.Advice())
}

func TestGarbageCollectionIsNamedAndGetsNoExecutors(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 200)
	s.OnReport = inWork(func(r *exchange.Report, e *exchange.ExecutorCounts) {
		r.CollectingMillis, r.MaxHeapBytes = new(r.Uptime.Milliseconds()*6/10), new(int64(70<<20))
		e.AllocatedBytes = new(e.Executed << 20)
	})
	s.Run(20 * time.Minute)
	assert.Empty(t, s.Writes(), s.Trail())
	assert.Equal(t, scheduler.Collecting, first(t, s).Cause)
	assert.Regexp(t, "for 60% of the time. Up to 64 of its 70 MB of heap are live. work allocates the most",
		first(t, s).Text)
	assert.Contains(t, s.Metrics(), `stormvane_worker_collecting_max{topology="t"} 0.6`)
}

func TestBusyAckersAreNotTakenForThePendingLimit(t *testing.T) {
	topology := sim.Pipeline(8, 64)
	topology.Pending, topology.Conf["topology.stormvane.scale.max.pending"] = 4, "1000"
	s := sim.New(t, topology, 1e6)
	s.OnReport = func(r *exchange.Report) {
		acker := &r.Executors[len(r.Executors)-1]
		acker.CPUNanos, acker.QueueFill = new(r.Uptime.Nanoseconds()), new(0.01)
	}
	s.Run(20 * time.Minute)
	assert.Empty(t, s.Writes(), s.Trail())
	assert.Equal(t, scheduler.BusyAckers, first(t, s).Cause)
	assert.Equal(t, scheduler.AckerID, s.Explain().Load.Bottleneck)
}

func TestTimeoutsNameWhereTheTuplesStay(t *testing.T) {
	topology := sim.Pipeline(2, 2)
	topology.Pending = 20_000
	s := sim.New(t, topology, 1000, sim.Advising)
	s.Run(10 * time.Minute)
	assert.Equal(t, scheduler.Timeouts, first(t, s).Cause)
	assert.Regexp(t, `They spend about \d+ s in and before work`, first(t, s).Text)

	for _, failsThem := range []bool{false, true} {
		s = sim.New(t, sim.Pipeline(2, 2), 100, sim.Advising)
		forget := inWork(func(_ *exchange.Report, e *exchange.ExecutorCounts) {
			if e.Acked -= e.Executed / 10; failsThem {
				e.Failed = e.Executed / 10
			}
		})
		s.OnReport = func(r *exchange.Report) {
			r.Executors[0].Failed = r.Executors[0].Emitted / 10
			forget(r)
		}
		s.Run(10 * time.Minute)
		assert.Equal(t, !failsThem, strings.Contains(s.Advice(), "neither acked nor failed"), s.Advice())
	}
}

func TestSlowSpoutThatTellsOnlyItsLagGrowsWithinItsTasks(t *testing.T) {
	topology := sim.Pipeline(16, 16)
	topology.Source.Partitions, topology.Components[0].Tasks, topology.Components[0].Blocked = 0, 4, 4*ms
	s := sim.New(t, topology, 500)
	s.OnReport = func(r *exchange.Report) {
		for i := range r.Executors {
			r.Executors[i].InputRate = nil
		}
	}
	s.Run(time.Hour)
	assert.Equal(t, 4, s.Current().Executors["read"], s.Trail())
	assert.Less(t, s.Last().Backlog, 1.0)
}
