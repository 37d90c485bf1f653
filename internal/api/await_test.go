package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// showing is a client whose optimizer gives each status in turn, and then stays at the last.
func showing(t *testing.T, statuses ...Status) *Client {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		status := statuses[min(int(asked.Add(1)), len(statuses))-1]
		status.LastRound = &Round{Time: time.Now()}
		assert.NoError(t, json.NewEncoder(w).Encode(status))
	}))
	t.Cleanup(server.Close)
	return &Client{base: server.URL, http: server.Client()}
}

func TestOrderThatLeavesTheRecordIsAFailure(t *testing.T) {
	pending := Status{Pauses: []Pause{{Topology: "t", Pending: true}}}
	require.NoError(t, showing(t, pending, Status{Pauses: []Pause{{Topology: "t"}}}).AwaitPause(t.Context(), "t", true))
	require.NoError(t, showing(t, pending, Status{}).AwaitPause(t.Context(), "t", false))
	require.ErrorIs(t, showing(t, pending, Status{}).AwaitPause(t.Context(), "t", true), errNotRecorded)
	goal := &Goal{Topology: "t", Since: time.Now()}
	require.NoError(t, showing(t, Status{Goals: []Goal{*goal}}).AwaitGoal(t.Context(), goal))
	require.ErrorIs(t, showing(t, Status{}).AwaitGoal(t.Context(), goal), errNotRecorded)
	require.ErrorIs(t, showing(t, Status{}).AwaitChoice(t.Context(), "bat"), errNotRecorded)
	_, err := showing(t, Status{}).AwaitAction(t.Context(), time.Now(), true)
	require.ErrorIs(t, err, errNotRecorded)
}

func TestDrainIsAwaitedUntilRecordedOrStill(t *testing.T) {
	at := func(state DrainState) Status { return Status{Drains: []Drain{{Host: "h", State: state}}} }
	for untilStill, want := range map[bool]DrainState{false: DrainMoving, true: DrainEmpty} {
		drain, err := showing(t, at(DrainPending), at(DrainMoving), at(DrainEmpty)).AwaitDrain(t.Context(), "h", untilStill)
		require.NoError(t, err)
		assert.Equal(t, want, drain.State)
	}
	_, err := showing(t, Status{}).AwaitDrain(t.Context(), "h", false)
	require.ErrorContains(t, err, "does not hold the drain")
	require.NoError(t, showing(t, at(DrainPending), Status{}).AwaitUndrain(t.Context(), "h"))
	require.ErrorContains(t, showing(t, at(DrainEmpty)).AwaitUndrain(t.Context(), "h"), "still holds")
}

func TestReplacementIsAwaitedToItsEnd(t *testing.T) {
	r := Replacement{Ordered: time.Now()}
	client := showing(t, Status{Actions: []Action{{Began: r.Ordered}}},
		Status{Actions: []Action{{Began: r.Ordered, Stage: "abandoned", CooldownUntil: r.Ordered}}})
	action, err := client.AwaitAction(t.Context(), r.Ordered, true)
	require.NoError(t, err)
	assert.Equal(t, "abandoned", action.Stage)
}
