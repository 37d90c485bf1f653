package tune_test

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

var acting = sim.Conf{"stormvane.tune": "act"}

func TestByDefaultItOnlyAdvisesAndAnApprovalStartsTheSearch(t *testing.T) {
	r := newRig(t, cheap(), nil, sleepAndBatchesPay)
	r.run(time.Hour)
	assert.Empty(t, r.Writes())
	assert.Equal(t, exchange.Orders{}, r.orders)
	assert.Equal(t, exchange.Presets{Equipped: true}, r.presets)
	advised := r.Explain().Tuning
	assert.Equal(t, api.Untuned, advised.State)
	assert.Contains(t, advised.Next, api.Change{Setting: knob.SleepMicros, From: "null", To: "1000"})
	assert.Equal(t, 1, advised.Restarts)

	proposals := sim.Get[api.Proposals](r, "advice").Proposals
	require.Len(t, proposals, 1)
	r.Post("advice/"+proposals[0].ID+"/approve", "")
	assert.Greater(t, r.until(api.Tuned).Search.Gain(), 2.0)
}

func TestUnderOffNothingIsSaidOrDone(t *testing.T) {
	topology := cheap()
	topology.Conf = sim.Conf{"topology.stormvane.tune": "act"}
	r := newRig(t, topology, sim.Conf{"stormvane.tune": "act", "stormvane.tune.ceiling": "off"}, sleepAndBatchesPay)
	r.run(time.Hour)
	assert.Nil(t, r.Explain().Tuning)
	assert.Empty(t, r.Writes())
	assert.False(t, r.presets.ActsUnasked || r.presets.ActsIfAsked)
}

func TestASearchKeepsWhatPaysAndThenStaysStill(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	tuned := r.until(api.Tuned)
	assert.InDelta(t, 2.1, tuned.Search.Gain(), 0.1)
	assert.Equal(t, r.restarts, tuned.Search.Restarts)
	assert.Contains(t, tuned.Conf, knob.BoltWait+": "+knob.OurWait)
	assert.Empty(t, r.Explain().CrashLoops)
	assert.Empty(t, r.Explain().Restarts, "a restart that was ordered is no crash")
	assert.Contains(t, r.Metrics(), `stormvane_topology_tuning_gain{topology="t"} 2.`)

	writes := len(r.Writes())
	r.run(24 * time.Hour)
	assert.Len(t, r.Writes(), writes)
}

func TestWhateverSettingsDoItEndsNoWorseWithinEightRestarts(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		factors := map[string]float64{}
		worth := func(s knob.Setting) float64 {
			product := 1.0
			for _, key := range []string{knob.SleepMicros, knob.ProducerBatch, knob.SampleRate} {
				if s[key] != stormsDefaults[key] && factors[key+s[key]] == 0 {
					factors[key+s[key]] = 0.4 + 1.2*random.Float64()
				}
				if s[key] != stormsDefaults[key] {
					product *= factors[key+s[key]]
				}
			}
			return product
		}
		r := newRig(t, cheap(), acting, worth)
		for r.step(); r.tuning().State != api.Tuned; r.step() {
			require.Less(t, r.Elapsed(), 6*time.Hour, r.Trail())
			switch random.IntN(40) {
			case 0:
				r.Crash()
				r.step()
			case 1:
				r.Failover(true)
				r.step()
			}
		}
		r.run(time.Minute)
		require.GreaterOrEqual(t, worth(r.effective()), 0.97, "seed %d:\n%s", seed, r.Trail())
		require.LessOrEqual(t, r.restarts, 8, "seed %d:\n%s", seed, r.Trail())
	}
}

func TestATrialThatCrashesTheWorkersGoesBack(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.untilStage("checking")
	for !strings.Contains(r.Trail(), "reverting") {
		r.CrashWorker("t", 0)
		r.step()
		r.step()
	}
	r.untilStage("reverted")
	assert.Contains(t, r.Trail(), "Workers keep crashing")
	assert.Equal(t, "1", r.running[knob.ProducerBatch])
}

func TestWhatTheOwnerSetChangesOnlyByTheAdminsCommand(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.stored = r.stored.With(knob.Setting{settings.MarkExplicit: knob.ProducerBatch, knob.BoltPolls: "500"})
	r.running = r.stored
	r.until(api.Tuned)
	assert.Equal(t, []string{"1", knob.StormsWait}, []string{r.running[knob.ProducerBatch], r.running[knob.BoltWait]})

	r.Post("topologies/t/tune", api.TuneRequest{Apply: true})
	r.until(api.Searching)
	assert.Greater(t, r.until(api.Tuned).Search.Gain(), 2.0)
}

func TestRestoringGivesBackTheOwnersValuesAtAnyStage(t *testing.T) {
	for _, stage := range []string{"ordered", "checking", "kept"} {
		r := newRig(t, cheap(), acting, sleepAndBatchesPay)
		owners := r.stored
		r.untilStage(stage)
		r.Post("topologies/t/tune", api.TuneRequest{Apply: true, Restore: true})
		assert.Empty(t, r.until(api.Restored).Changed, stage)
		r.run(3 * time.Hour)
		assert.Equal(t, owners, r.running, stage)
		assert.Equal(t, exchange.Orders{}, r.orders, stage)
		assert.Empty(t, r.presets.Known, stage)
	}
}

func TestOurClassIsNamedOnlyWhereEveryHostIsKnownToHaveIt(t *testing.T) {
	topology := cheap()
	topology.Workers = 1
	r := newRig(t, topology, acting, sleepAndBatchesPay)
	assert.Contains(t, r.until(api.Tuned).Conf, knob.BoltPolls+": 0")
	assert.False(t, r.presets.Equipped)
	written, err := json.Marshal(r.Writes())
	require.NoError(t, err)
	assert.NotContains(t, string(written), "AdaptiveWait")

	r = newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.oldJar = true
	r.run(time.Hour)
	assert.Empty(t, r.Writes())
	assert.Contains(t, r.tuning().Reasons[0], "metrics plugin of this release")
}

func TestBoltsWithThreadsOfTheirOwnGetNoBatches(t *testing.T) {
	withHelpers := func(r *rig) {
		r.OnReport = func(report *exchange.Report) {
			r.stamp(report)
			last := &report.Executors[len(report.Executors)-1]
			last.Helpers = []exchange.HelperCounts{{Task: int32(last.FirstTask), Threads: 1}}
		}
	}
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	withHelpers(r)
	r.until(api.Tuned)
	assert.NotContains(t, r.Trail(), knob.ProducerBatch)

	r = newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.until(api.Tuned)
	withHelpers(r)
	r.run(time.Hour)
	assert.Equal(t, "1", r.running[knob.ProducerBatch], "one that shows up later ends them")
	assert.Equal(t, knob.OurWait, r.running[knob.BoltWait])
}

func TestWithoutAckersTheSpoutsRestUntilEveryWorkerHasRestarted(t *testing.T) {
	topology := cheap()
	topology.NoAckers = true
	r := newRig(t, topology, acting, sleepAndBatchesPay)
	for restarts := 0; r.restarts == 0 || r.tuning().State != api.Tuned; restarts = r.restarts {
		r.step()
		require.Less(t, r.Elapsed(), 4*time.Hour, r.Trail())
		if r.restarts > restarts {
			require.Equal(t, "INACTIVE", r.Current().Status)
		}
	}
	assert.Equal(t, []world.Call{world.Deactivate, world.Rebalance, world.Activate}, r.Calls()[:3])
	assert.Equal(t, "ACTIVE", r.Current().Status)
}

func TestTheNextSubmissionStartsTunedAndIsNotSearchedAgain(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.until(api.Tuned)
	require.NoError(t, r.Admin().Kill(t.Context(), "t", false))
	r.Rounds(3)
	require.Len(t, r.presets.Known, 1)
	preset := r.presets.Known[0]
	assert.Equal(t, []string{world.Owner, "t", "5000"},
		[]string{preset.Owner, preset.Name, preset.Owners[knob.Pending]})
	assert.Equal(t, []string{"read", "work"}, preset.Components)
	assert.Empty(t, knob.Setting(preset.Values).Beyond(r.effective()))

	var err error
	r.stored = r.stored.With(preset.Values)
	r.running = r.stored
	r.Job, err = r.Submit(cheap())
	require.NoError(t, err)
	r.SetRate(1e7)
	writes := len(r.Writes())
	r.run(2 * time.Hour)
	assert.Len(t, r.Writes(), writes)
	assert.Equal(t, api.Tuned, r.tuning().State)
}

func TestTheAdminsWordEndsWithTheTopology(t *testing.T) {
	r := newRig(t, cheap(), nil, sleepAndBatchesPay)
	owners := r.stored
	r.run(time.Minute)
	r.Post("topologies/t/tune", api.TuneRequest{Apply: true})
	r.until(api.Tuned)
	require.NoError(t, r.Admin().Kill(t.Context(), "t", false))
	r.Rounds(3)

	var err error
	r.stored, r.running = owners, owners
	r.Job, err = r.Submit(cheap())
	require.NoError(t, err)
	r.SetRate(1e7)
	r.run(time.Hour)
	assert.Equal(t, owners, r.running)
	assert.Equal(t, api.Untuned, r.tuning().State)
}

func TestAPinnedTopologyIsRefusedAndAPausedOneWaits(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.step()
	r.Post("pause", "")
	r.run(time.Hour)
	assert.Empty(t, r.Writes())

	r.OnRequest = func(request *exchange.Request) {
		r.showConf(request)
		sim.Pin(request)
	}
	r.step()
	code, text := r.Call(http.MethodPost, "topologies/t/tune", api.TuneRequest{Apply: true})
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "pinned")
}

func TestRequestsAreAdvisedByThePeaksAndLoweredOnlyAfterADay(t *testing.T) {
	topology := cheap()
	topology.Components[1].CPU = time.Microsecond
	r := newRig(t, topology, sim.Conf{"stormvane.tune": "act", "stormvane.packing": "resources"}, sleepAndBatchesPay)
	r.SetRate(1000)
	r.until(api.Tuned)
	assert.Contains(t, r.tuning().Requests, api.Change{Setting: "CPU percent of work", From: "10", To: "5"})
	assert.Empty(t, r.presets.Known)
	r.run(25 * time.Hour)
	require.Len(t, r.presets.Known, 1)
	assert.Equal(t, []string{"10", "5"},
		[]string{r.presets.Known[0].Owners["cpu/work"], r.presets.Known[0].Values["cpu/work"]})
	assert.Empty(t, r.Writes())
}

func TestAValueThatSomebodyElseSetsInASearchStays(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.untilStage("kept")
	r.stored = r.stored.With(knob.Setting{knob.ProducerBatch: "7"})
	r.until(api.Tuned)
	assert.Equal(t, "7", r.running[knob.ProducerBatch])
}

func TestANewOptimizerOpensNoGateBeforeItKnowsTheWindow(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.until(api.Tuned)
	r.OnReport = func(report *exchange.Report) {
		r.stamp(report)
		report.Executors[0].Gate = &exchange.GateCounts{Order: 1, Window: 300}
	}
	r.run(time.Minute)
	r.Crash()
	for range 10 {
		r.step()
		require.NotNil(t, r.orders.Window)
	}
}

func TestARefusedSecondRebalanceEndsATrialAtOnceWithItsCause(t *testing.T) {
	topology := cheap()
	topology.Components[1].Executors, topology.LiveHeapMB = 8, 10
	topology.Conf = sim.Conf{"topology.stormvane.tune.override": "true"}
	r := newRig(t, topology, acting, sleepAndBatchesPay)
	for len(r.Writes()) == 0 {
		r.step()
	}
	require.Contains(t, r.Trail(), "executors of work")
	r.Faults.IgnoreRebalances = true
	r.untilStage("reverting")
	assert.Contains(t, r.Trail(), "does not show the new executors")
}

func TestBatchesComeOnlyWithALimitThatKeepsTheSpoutsQueueFromFilling(t *testing.T) {
	topology := cheap()
	topology.Pending = 0
	r := newRig(t, topology, acting, sleepAndBatchesPay)
	r.stored = stormsDefaults
	r.running = r.stored
	for r.step(); r.tuning().State != api.Tuned; r.step() {
		if r.stored.Number(knob.ProducerBatch) > 1 {
			require.Positive(t, r.stored.Number(knob.Pending))
			require.LessOrEqual(t, r.stored.Number(knob.Pending), r.stored.Number(knob.ReceiveBuffer)/2)
		}
	}
	require.NotEqual(t, "1", r.running[knob.ProducerBatch])

	r = newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.until(api.Tuned)
	r.stored = r.stored.With(knob.Setting{knob.Pending: "50000"})
	r.run(time.Hour)
	assert.Equal(t, "1", r.running[knob.ProducerBatch], "a limit that somebody raises ends them")
}

func TestNoConfChangesWhereTheSupervisorCannotStopTheWorkers(t *testing.T) {
	r := newRig(t, cheap(), acting, sleepAndBatchesPay)
	r.OnRequest = func(request *exchange.Request) {
		r.showConf(request)
		request.WorkerUser = "another"
	}
	r.run(time.Hour)
	assert.Empty(t, r.Writes())
}
