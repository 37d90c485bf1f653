package optimizer

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// nimbus applies every plan and stores every record, ten seconds apart.
type nimbus struct {
	*rig
	record   string
	settings map[string]string
}

// newNimbus has three supervisors of four slots, over which the workers are dealt evenly.
func newNimbus(t *testing.T, workers int) *nimbus {
	n := &nimbus{rig: newRig(t)}
	n.cluster, n.now = ct.Cluster(3, 4), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	topology := ct.Chain("t", workers, workers)
	for w := range workers {
		topology.Workers = append(topology.Workers, ct.Worker(fmt.Sprint("n", w%3), w/3, w+1))
	}
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 0)
	n.cluster.Topologies = []scheduler.Topology{topology}
	n.step()
	return n
}

// step returns the action ids of the workers that the round stopped.
func (n *nimbus) step() (actions []string) {
	n.now = n.now.Add(10 * time.Second)
	reply := n.round(exchange.Request{Record: n.record, Settings: n.settings})
	for _, stop := range reply.Plan.Decisions[0].Stop {
		require.Contains(n.t, n.record, `"`+stop.ActionID+`"`, "an action starts only once the record holds it")
		actions = append(actions, stop.ActionID)
	}
	if n.cluster = ct.After(n.cluster, reply.Plan); reply.Record != "" {
		n.record = reply.Record
	}
	return actions
}

func (n *nimbus) steps(count int) (actions []string) {
	for range count {
		actions = append(actions, n.step()...)
	}
	return actions
}

func (n *nimbus) restartOptimizer() { n.Optimizer = New(n.options) }

func (n *nimbus) send(method, host, body string) (code int, text string) {
	return n.call(method, "/api/v1/drains/"+host, body)
}

func (n *nimbus) call(method, path, body string) (code int, text string) {
	request := httptest.NewRequestWithContext(n.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer secret")
	response := httptest.NewRecorder()
	n.Handler("secret").ServeHTTP(response, request)
	return response.Code, response.Body.String()
}

func (n *nimbus) drain(host, body string) (d api.Drain) {
	code, text := n.send(http.MethodPost, host, body)
	require.Equal(n.t, http.StatusOK, code, text)
	require.NoError(n.t, json.Unmarshal([]byte(text), &d))
	return d
}

func (n *nimbus) workersOn() map[string]int { return ct.WorkersOn(n.cluster.Topologies[0].Workers) }

func TestDrainMovesOnlyTheHostsWorkersABatchAtATime(t *testing.T) {
	n := newNimbus(t, 6)
	others := slices.DeleteFunc(slices.Clone(n.cluster.Topologies[0].Workers), func(w scheduler.Worker) bool { return w.Supervisor == "n0" })
	assert.Len(t, n.drain("n0", `{}`).Moves, 2)
	assert.Empty(t, n.steps(3), "without apply, nothing happens")

	n.drain("n0", `{"apply": true, "batch": 1, "pause_secs": 25}`)
	assert.Equal(t, []string{"drain-1.1"}, n.steps(6))
	assert.Equal(t, []string{"drain-1.2"}, n.step())
	assert.Empty(t, n.steps(9))
	assert.Equal(t, map[string]int{"n1": 3, "n2": 3}, n.workersOn())
	assert.Subset(t, n.cluster.Topologies[0].Workers, others)
	assert.Equal(t, api.DrainEmpty, n.status().Drains[0].State)
	assert.Contains(t, n.explain().History[0].Reasons[0], "Action drain-1.1 moves the worker in n0:6700")
}

func TestDrainOfAFullClusterIsRefusedUnlessForced(t *testing.T) {
	n := newNimbus(t, 12)
	assert.Equal(t, "The other hosts are 4 slots short.", n.drain("n0", `{"apply": true}`).Refusal)
	n.step()
	assert.Empty(t, n.record)

	n.drain("n0", `{"apply": true, "force": true}`)
	assert.Empty(t, n.steps(4))
	assert.Equal(t, api.DrainBlocked, n.status().Drains[0].State)
}

func TestOnlyAForcedDrainMovesAPinnedTopology(t *testing.T) {
	n := newNimbus(t, 3)
	n.cluster.Topologies[0].Settings.Pinned = true
	n.step()
	assert.Contains(t, n.drain("n0", `{"apply": true}`).Refusal, "pinned")
	assert.Empty(t, n.steps(4))
	n.drain("n0", `{"apply": true, "force": true}`)
	assert.Equal(t, []string{"drain-1.1"}, n.steps(4))
}

func TestCrashAtAnyRoundNeitherRepeatsNorLosesAMove(t *testing.T) {
	n := newNimbus(t, 6)
	n.drain("n0", `{"apply": true, "batch": 1, "pause_secs": 0}`)
	var actions []string
	for range 8 {
		actions = append(actions, n.step()...)
		n.restartOptimizer()
	}
	assert.Equal(t, []string{"drain-1.1", "drain-1.2"}, actions)
}

func TestNothingMovesWhileTheRecordCannotBeWritten(t *testing.T) {
	n := newNimbus(t, 6)
	n.drain("n0", `{"apply": true}`)
	for range 10 {
		assert.Empty(t, n.step())
		n.record = ""
	}
	assert.Empty(t, n.status().Drains, "the order has lapsed")
}

func TestUndrainEndsTheMovesAndOpensTheHost(t *testing.T) {
	n := newNimbus(t, 6)
	n.drain("n0", `{"apply": true, "batch": 1}`)
	assert.Len(t, n.steps(2), 1)
	code, _ := n.send(http.MethodDelete, "n0", "")
	require.Equal(t, http.StatusOK, code)
	assert.Empty(t, n.steps(9))
	n.cluster.Topologies = append(n.cluster.Topologies, ct.Chain("new", 1, 1))
	n.step()
	assert.Equal(t, "n0", n.cluster.Topologies[1].Workers[0].Supervisor)
}

func TestNothingMovesToAFlappingNodeUntilItIsStable(t *testing.T) {
	n := newNimbus(t, 2)
	all := n.cluster.Supervisors
	n.drain("n1", `{"apply": true}`)
	n.cluster.Topologies[0].Settings.MaxWorkersPerHost = 1
	n.cluster.Topologies[0].Settings.Pinned = true
	for minute := range 10 {
		n.cluster.Topologies[0].Settings.Pinned = minute < 2
		n.cluster.Supervisors = all[:2]
		assert.Empty(t, n.step())
		n.cluster.Supervisors = all
		assert.Empty(t, n.steps(5))
	}
	assert.Empty(t, n.steps(20))
	assert.Len(t, n.steps(10), 1)
	assert.Equal(t, map[string]int{"n0": 1, "n2": 1}, n.workersOn())
}

func TestStandbyRefusesChangesAndNamesTheLeader(t *testing.T) {
	n := newNimbus(t, 3)
	n.now = n.now.Add(time.Minute)
	n.StandBy("other:6627")
	for _, method := range []string{http.MethodPost, http.MethodDelete} {
		code, text := n.send(method, "n0", `{"apply": true}`)
		assert.Equal(t, http.StatusConflict, code)
		assert.Contains(t, text, "The leader is other:6627")
	}
}

func TestBadDrainRequestsNameTheirCause(t *testing.T) {
	n := newNimbus(t, 3)
	for _, c := range [][3]string{{"n9", `{}`, `host name \"n9\"`}, {"n0", `{"batch": 0}`, "at least 1"}, {"n0", `{"aply": true}`, "unknown field"}} {
		code, text := n.send(http.MethodPost, c[0], c[1])
		assert.NotEqual(t, http.StatusOK, code)
		assert.Contains(t, text, c[2])
	}
}

func TestNewerOrDamagedRecordIsHonouredAsFarAsItCanBeAndNeverWrittenOver(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 99, "drains": [{"host": "n2", "batch": "new"}]}`: "upgrade Stormvane",
		`{"version": 1, "drains": [{"host": "n2", "batch": "bad"}]}`:  "is damaged",
	} {
		n := newNimbus(t, 2)
		n.record, n.cluster.Topologies = content, append(n.cluster.Topologies, ct.Chain("new", 1, 1))
		n.steps(3)
		assert.Equal(t, content, n.record)
		assert.NotEqual(t, "n2", n.cluster.Topologies[1].Workers[0].Supervisor)
		_, text := n.send(http.MethodPost, "n0", `{"apply": true}`)
		assert.Contains(t, text, want)
	}
}
