package optimizer_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/optimizer/testdata/toy"
	"github.com/stormvane/stormvane/scheduler"
)

func withToy(t *testing.T, mode scheduler.Mode, autoscale string, rate float64) (*world.World, *world.Job) {
	w := world.New(world.Config{
		Nodes:    world.Nodes(3, 4, 4),
		Settings: map[string]string{"stormvane.autoscale": autoscale, "stormvane.consolidate": "off"},
		Options:  func(o *optimizer.Options) { o.Policies = append(o.Policies, toy.Policy(mode)) },
	})
	job, err := w.Submit(world.Topology{Name: "t", Workers: 2, Pending: 500, Components: world.Chain(
		world.Component{ID: "read"}, world.Component{ID: "work", Executors: 2, Tasks: 8, Blocked: 10 * time.Millisecond},
	)})
	require.NoError(t, err)
	job.SetRate(rate)
	return w, job
}

func ask(t *testing.T, w *world.World, method, path string) []byte {
	response := sim.Send(t, w.Handler(), method, "/api/v1/"+path, nil)
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())
	return response.Body.Bytes()
}

func TestNewPolicyGetsGuardsActionsAndExplanationsFromOneLine(t *testing.T) {
	w, job := withToy(t, scheduler.Act, "off", 100)
	require.NoError(t, w.Run(t.Context(), time.Minute))
	ask(t, w, http.MethodPost, "pause")
	require.NoError(t, w.Run(t.Context(), 10*time.Minute))
	assert.Contains(t, string(ask(t, w, http.MethodGet, "topologies/t")), "\"More is more.\",\"It waits for `stormvane resume`.")
	ask(t, w, http.MethodDelete, "pause")
	require.NoError(t, w.Run(t.Context(), 4*time.Minute))
	assert.Len(t, job.Current().Workers, 3)
	assert.Contains(t, w.Record(), `"stage":"kept"`)
}

func TestNewPolicysAdviceCanBeApproved(t *testing.T) {
	w, job := withToy(t, scheduler.Advise, "off", 100)
	require.NoError(t, w.Run(t.Context(), 10*time.Minute))
	var advice api.Proposals
	require.NoError(t, json.Unmarshal(ask(t, w, http.MethodGet, "advice"), &advice))
	require.Len(t, advice.Proposals, 1)
	assert.Len(t, job.Current().Workers, 2)
	ask(t, w, http.MethodPost, "advice/"+advice.Proposals[0].ID+"/approve")
	require.NoError(t, w.Run(t.Context(), time.Minute))
	assert.Len(t, job.Current().Workers, 3)
}

func TestLaterPolicyDoesNotTakeTheTurnOfAnEarlierOne(t *testing.T) {
	w, _ := withToy(t, scheduler.Act, "act", 260)
	require.NoError(t, w.Run(t.Context(), time.Minute))
	ask(t, w, http.MethodPost, "pause")
	require.NoError(t, w.Run(t.Context(), 10*time.Minute))
	ask(t, w, http.MethodDelete, "pause")
	require.NoError(t, w.Run(t.Context(), 30*time.Second))
	assert.Contains(t, w.Record(), `"policy":"autoscale"`)
	assert.Equal(t, 1, strings.Count(w.Record(), `"actions":1,`))
}
