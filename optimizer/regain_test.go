package optimizer

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// newShortWorld has two equal nodes of one slot, and a topology that runs in one of the two workers that it asks for.
func newShortWorld(t *testing.T, mode string) *world {
	w := newWorld(t, mode)
	w.cluster.Supervisors = ct.Cluster(2, 1).Supervisors
	w.topology().Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3, 4, 5, 6)}
	return w
}

func TestWorkersAreRegainedWhateverIsMeasured(t *testing.T) {
	for name, change := range map[string]func(*world){
		"it is busy":              func(*world) {},
		"it is idle":              func(w *world) { w.input = 0 },
		"nothing is measured":     func(w *world) { w.silent = true },
		"consolidation acts, too": func(w *world) { w.input, w.settings["stormvane.consolidate"] = 3000, "act" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newShortWorld(t, "act")
			change(w)
			assert.Equal(t, []string{"regain-1"}, w.until("kept"))
			assert.NotContains(t, w.record, "setbacks")
			assert.Empty(t, w.run(time.Hour))
			assert.Equal(t, map[string]int{"n0": 1, "n1": 1}, ct.WorkersOn(w.topology().Workers))
			assert.Equal(t, []string{"regain-1 ordered", "regain-1 checking", "regain-1 kept"}, w.stages())
		})
	}
}

func TestRegainIsAdvisedAndCanBeApproved(t *testing.T) {
	w := newShortWorld(t, "advise")
	w.silent = true
	assert.Empty(t, w.run(10*time.Minute))
	assert.Len(t, w.explain().Advice.To, 2)
	assert.Contains(t, w.lastReason(), "only advice")
	assert.Equal(t, []string{"n0:6700", "n1:6700"}, w.history("host=n1").Entries[0].To)

	var open api.Proposals
	_, text := w.call(http.MethodGet, "/api/v1/advice", "")
	require.NoError(t, json.Unmarshal([]byte(text), &open))
	require.Len(t, open.Proposals, 1)
	assert.Equal(t, "It would have 2 of the 2 workers that it asks for.", open.Proposals[0].Benefit)
	code, text := w.call(http.MethodPost, "/api/v1/advice/"+open.Proposals[0].ID+"/approve", "")
	require.Less(t, code, http.StatusMultipleChoices, text)
	assert.Equal(t, []string{"regain-1"}, w.run(time.Minute))
}

func TestGuardsHoldARegainBack(t *testing.T) {
	const paused = `{"version":1,"pauses":[{"since":"2026-01-01T00:00:00Z"}]}`
	for name, change := range map[string]func(*world){
		"the mode is off":         func(w *world) { w.settings["stormvane.relocate"] = "off" },
		"it is pinned":            func(w *world) { w.topology().Settings.Pinned = true },
		"it is paused":            func(w *world) { w.record = paused },
		"the node is blacklisted": func(w *world) { w.cluster.Supervisors[1].Blacklisted = true },
		"a rebalance has asked for one worker": func(w *world) {
			w.run(30 * time.Second)
			w.topology().RequestedWorkers = 1
		},
	} {
		w := newShortWorld(t, "act")
		w.silent = true
		change(w)
		assert.Empty(t, w.run(10*time.Minute), name)
	}
}

func TestRegainThatIsUndoneTwiceIsGivenUp(t *testing.T) {
	w := newShortWorld(t, "act")
	w.settings["stormvane.action.cooldown.secs"] = "60"
	for range 2 {
		w.until("checking")
		for range 4 {
			w.processes[0].report = &exchange.Report{Incarnation: w.processes[0].report.Incarnation + 1}
			w.step()
		}
		w.until("reverted")
		w.silent = true
		w.run(time.Minute)
		w.silent = false
	}
	w.now = w.now.Add(30 * 24 * time.Hour)
	w.crash()
	assert.Empty(t, w.run(time.Hour))
	assert.Len(t, w.topology().Workers, 1)
	assert.Contains(t, w.explain().Advice.Reasons[0], "undone 2 times")

	w.topology().RequestedWorkers = 1
	w.run(time.Minute)
	assert.NotContains(t, w.record, "regains_undone")
}

func TestLossOfUnknownWorkersIsRepackedAfterOneRoundAndGoesIntoTheHistory(t *testing.T) {
	w := newWorld(t, "off")
	w.cluster.Supervisors, w.topology().Workers = ct.Cluster(1, 1).Supervisors, w.topology().Workers[:1]
	for _, outcome := range []scheduler.Outcome{scheduler.Waiting, scheduler.Repacked, scheduler.Unchanged} {
		plan := w.round(exchange.Request{Settings: w.settings}).Plan
		require.Equal(t, outcome, plan.Decisions[0].Outcome)
		w.cluster = ct.After(w.cluster, plan)
	}
	w.pass()
	entries := w.history("").Entries
	require.Len(t, entries, 1)
	assert.Equal(t, "repacked", entries[0].Event)
	assert.Equal(t, "repack-t", entries[0].ActionID)
	assert.Equal(t, api.Applied, entries[0].State)
}

func TestHistoryNamesTheLostAndTheRepackedWorkerOnceEach(t *testing.T) {
	w := newWorld(t, "off")
	w.cluster.Supervisors = ct.Cluster(1, 1).Supervisors
	w.topology().Previous = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3), ct.Worker("n1", 0, 4, 5, 6)}
	w.topology().Workers = w.topology().Previous[:1]
	w.cluster = ct.After(w.cluster, w.round(exchange.Request{Settings: w.settings}).Plan)
	w.round(exchange.Request{Settings: w.settings})
	w.pass()
	entries := w.history("").Entries
	require.Len(t, entries, 1)
	assert.ElementsMatch(t, []string{"n0:6700", "n1:6700"}, entries[0].From)
}
