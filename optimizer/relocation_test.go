package optimizer

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

var bothWorkers = []string{"relocate-1", "relocate-1"}

func TestRelocationOnlyAdvisesUnlessTheAdminOptedIn(t *testing.T) {
	w := newWorld(t, "advise")
	w.topology().Settings.Relocate = scheduler.Act
	assert.Empty(t, w.run(time.Hour))
	e := w.explain()
	assert.Contains(t, e.Status, "Lowered topology.stormvane.relocate to advise")
	assert.InDelta(t, 1, e.Advice.Gain, 0.1)
	assert.Len(t, e.Advice.To, 2)
	assert.Contains(t, w.lastReason(), "only advice")
	require.Len(t, w.history("").Entries, 1)
	assert.Equal(t, "advised", w.history("").Entries[0].Event)

	w.settings["stormvane.relocate.ceiling"] = "act"
	assert.Equal(t, bothWorkers, w.run(time.Hour))

	off := newWorld(t, "false")
	assert.Empty(t, off.run(time.Hour))
	assert.Nil(t, off.explain().Advice)
}

func TestRelocationGetsTheGainAndThenStaysStill(t *testing.T) {
	w := newWorld(t, "act")
	before := w.capacity()
	assert.Equal(t, bothWorkers, w.run(6*time.Hour))
	assert.Greater(t, w.capacity(), 1.95*before)
	assert.Equal(t, []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 kept"}, w.stages())
	assert.NotContains(t, w.record, "relocate-1", "the record forgets an action once its cooldown is over")
	assert.Contains(t, w.lastReason(), "No placement was found")
}

func TestHistorySaysWhenWhereAndWhyAWorkerMoved(t *testing.T) {
	w := newWorld(t, "act")
	w.until("kept")
	entries := w.history("topology=t&host=n0&since=2026-01-01T02:50:00Z&until=2026-01-01T03:10:00Z").Entries
	require.GreaterOrEqual(t, len(entries), 2)
	assert.Contains(t, entries[0].Reasons[0], "more sustainable rate")
	moved := entries[1]
	assert.Equal(t, []any{"moved", "applied", "relocate-1"}, []any{moved.Event, string(moved.State), moved.ActionID})
	assert.Equal(t, []string{"n0:6700", "n1:6700"}, moved.From)
	assert.Contains(t, moved.Reasons[0], "replaces the workers in n0:6700 (c0×1 c1×2)")
	assert.Empty(t, w.history("host=n").Entries)
	assert.Empty(t, w.history("since=2026-01-02T00:00:00Z").Entries)
	assert.True(t, w.history("limit=1").More)
	code, text := w.call(http.MethodGet, "/api/v1/history?since=yesterday", "")
	assert.Equal(t, http.StatusBadRequest, code, text)
}

func TestHistoryNamesTheHostOfASupervisorThatIsGone(t *testing.T) {
	w := newWorld(t, "off")
	w.cluster.Supervisors[0].Host = "lost.example"
	w.step()
	topology := w.topology()
	w.cluster.Supervisors, topology.Previous, topology.Workers = w.cluster.Supervisors[1:], topology.Workers, topology.Workers[1:]
	w.run(20 * time.Second)
	entries := w.history("host=lost.example").Entries
	require.Len(t, entries, 1)
	assert.Equal(t, [][]string{{"lost.example:6700"}, {"n1:6701"}}, [][]string{entries[0].From, entries[0].To})
}

func TestHarmIsUndoneAndNotTriedAgainSoon(t *testing.T) {
	w := newWorld(t, "act")
	before := slices.Clone(w.topology().Workers)
	w.until("checking")
	w.speed = 0.3
	assert.Equal(t, bothWorkers, w.until("reverted"))
	w.speed = 1
	assert.True(t, w.topology().Runs(before))
	assert.Empty(t, w.run(55*time.Minute))
	assert.Contains(t, w.lastReason(), "cooldown after action relocate-1")
	assert.Equal(t, []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 reverting", "relocate-1 reverted"}, w.stages())
}

func TestNeitherLessInputNorSilenceSendsWorkersBack(t *testing.T) {
	for name, then := range map[string]func(*world){
		"keeps up with its input": func(w *world) { w.input = 100 },
		"outcome is unknown":      func(w *world) { w.silent = true },
	} {
		w := newWorld(t, "act")
		w.until("checking")
		then(w)
		assert.Empty(t, w.until("kept"), name)
		assert.Contains(t, w.record, name)
	}
}

func TestNewWorkersThatKeepCrashingGoBackAtOnce(t *testing.T) {
	w := newWorld(t, "act")
	w.until("checking")
	for range 4 {
		w.processes[0].report = &exchange.Report{Incarnation: w.processes[0].report.Incarnation + 1}
		w.step()
	}
	assert.Equal(t, bothWorkers, w.until("reverted"))
	assert.Contains(t, w.record, "keep crashing on n0")
}

func TestCrashAfterAnyRoundNeitherLosesNorRepeatsAnAction(t *testing.T) {
	for _, harm := range []bool{false, true} {
		for crashAfter := range 30 {
			w := newWorld(t, "act")
			first := slices.Clone(w.topology().Workers)
			stopped := w.until("ordered")
			for step := range 90 {
				if step == crashAfter {
					w.crash()
				}
				if w.speed = 1; harm && !w.topology().Runs(first) {
					w.speed = 0.3
				}
				stopped = append(stopped, w.step()...)
			}
			want := []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 kept"}
			if harm {
				want = append(want[:2], "relocate-1 reverting", "relocate-1 reverted")
			}
			require.Equal(t, want, w.stages(), "crash after %d", crashAfter)
			require.Len(t, stopped, 2*(len(want)-2), "crash after %d", crashAfter)
		}
	}
}

func TestActionWaitsForTheRecordAndOutlivesALostPlan(t *testing.T) {
	w := newWorld(t, "act")
	for range 60 {
		require.Empty(t, w.step(), "ZooKeeper takes no write")
		w.record = ""
	}
	w.until("ordered")
	dropped := w.round(exchange.Request{Record: w.record, Settings: w.settings})
	require.Len(t, dropped.Plan.Decisions[0].Stop, 2)
	assert.Equal(t, bothWorkers, w.until("kept"))
}

func TestGuardsHoldARelocationBackAndSayWhy(t *testing.T) {
	for reason, arrange := range map[string]func(*world){
		"It is pinned":    func(w *world) { w.topology().Settings.Pinned = true },
		"load is unknown": func(w *world) { w.silent = true },
		"stormvane resume": func(w *world) {
			w.step()
			w.call(http.MethodPost, "/api/v1/pause?topology=t", "")
			w.step()
			w.crash()
		},
		"upgrade Stormvane": func(w *world) { w.record = `{"version":99}` },
		"needs 2":           func(w *world) { w.settings["stormvane.relocate.min.gain.percent"] = "200" },
	} {
		w := newWorld(t, "act")
		arrange(w)
		assert.Empty(t, w.run(30*time.Minute), reason)
		assert.Contains(t, w.lastReason(), reason)
	}
}

func TestOrderIsDroppedWhenItsGroundsAreGone(t *testing.T) {
	for reason, arrange := range map[string]func(*world){
		"paused before it began": func(w *world) { w.call(http.MethodPost, "/api/v1/pause", "") },
		"no longer act":          func(w *world) { w.settings["stormvane.relocate"] = "advise" },
		"cannot be carried out":  func(w *world) { w.cluster.Supervisors[1].Blacklisted = true },
		"never undone": func(w *world) {
			topology := w.topology()
			topology.Previous, topology.Workers, topology.Rebalancing = topology.Workers, nil, true
		},
	} {
		w := newWorld(t, "act")
		w.until("ordered")
		arrange(w)
		assert.Empty(t, w.until("abandoned"), reason)
		assert.Contains(t, w.record, reason)
	}
}

func TestDeposedOptimizerDoesNothingMore(t *testing.T) {
	w := newWorld(t, "act")
	for len(w.status().Actions) == 0 {
		w.step()
	}
	w.now = w.now.Add(10 * time.Minute)
	w.pass()
	w.Collect(w.processes[0].report)
	assert.EqualValues(t, 1, w.status().Reports.OnStandby)
	code, _ := w.call(http.MethodPost, "/api/v1/pause", "")
	assert.Equal(t, http.StatusConflict, code)
	assert.NotContains(t, w.get("/metrics", "").Body.String(), "stormvane_topology_workers")
	w.step()
	assert.Empty(t, w.record, "what it meant to do before is void when it leads again")
}

func TestOneLongGapDoesNotLengthenTheLease(t *testing.T) {
	n := newNimbus(t, 3)
	n.step()
	for _, want := range []int{http.StatusConflict, http.StatusOK} {
		n.now = n.now.Add(time.Minute)
		n.step()
		n.now = n.now.Add(40 * time.Second)
		code, text := n.send(http.MethodPost, "n0", "{}")
		assert.Equal(t, want, code, text)
	}
}

func TestReturningNodeGetsItsShareInTwoMoves(t *testing.T) {
	w := newWorld(t, "act")
	w.cluster, w.cpuMicros, w.input = ct.Cluster(3, 4), []float64{5, 5, 0}, 50
	topology := ct.Chain("t", 6, 6, 6)
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 0)
	for i := range 6 {
		topology.Workers = append(topology.Workers, ct.Worker([]string{"n0", "n1"}[i%2], i/2, i+1, i+7))
	}
	w.cluster.Topologies = []scheduler.Topology{topology}
	assert.Equal(t, bothWorkers, w.run(3*time.Hour))
	assert.Equal(t, map[string]int{"n0": 2, "n1": 2, "n2": 2}, w.workersOn())
}

func TestPauseHoldsADrainUntilResume(t *testing.T) {
	n := newNimbus(t, 6)
	for path, cause := range map[string]string{"/api/v1/pause": "Nothing is paused", "/api/v1/pause?topology=t": "is not paused"} {
		code, text := n.call(http.MethodDelete, path, "")
		assert.Equal(t, http.StatusNotFound, code)
		assert.Contains(t, text, cause)
	}
	code, _ := n.call(http.MethodPost, "/api/v1/pause?topology=absent", "")
	assert.Equal(t, http.StatusNotFound, code)

	n.drain("n0", `{"apply":true}`)
	n.step()
	n.call(http.MethodPost, "/api/v1/pause", "")
	assert.True(t, n.status().Pauses[0].Pending)
	assert.Empty(t, n.steps(20), "the pause holds at once, even for moves that the record has")
	assert.True(t, n.status().Drains[0].Paused)
	_, text := n.call(http.MethodDelete, "/api/v1/pause?topology=t", "")
	assert.Contains(t, text, "ends only as a whole")
	n.call(http.MethodDelete, "/api/v1/pause", "")
	assert.Len(t, n.steps(20), 2)
	assert.NotContains(t, n.record, "pauses")
}
