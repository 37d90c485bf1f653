package httpapi_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

// installed holds the state of each plugin, all of which place as idp does.
type installed map[string]string

func (i installed) Strategies(time.Time, time.Time) map[string]scheduler.Strategy {
	strategies := map[string]scheduler.Strategy{}
	for name := range i {
		strategies[name] = idp.Strategy{}
	}
	return strategies
}

func (i installed) List() (list api.Plugins) {
	for name, state := range i {
		list.Plugins = append(list.Plugins, api.Plugin{
			Name: name, State: state, Kinds: []string{api.KindStrategy}, Problem: "it broke",
		})
	}
	return list
}

func (installed) Refresh() {}

// placeAnew loses all workers, and returns the event of their replacement.
func placeAnew(s *sim.Sim) api.Event {
	s.Assign("t")
	s.Step()
	history := s.Explain().History
	return history[len(history)-1]
}

func TestChosenStrategyMovesNothingAndOutlivesTheOptimizer(t *testing.T) {
	plugins := installed{"mine": "running", "bad": "benched"}
	s := sim.Dealt(t, 3, sim.With(func(o *optimizer.Options) { o.Plugins = plugins }))
	use := func(query string) (int, string) { return s.Call(http.MethodPost, "strategy?name="+query, nil) }
	for query, want := range map[string]int{
		"mine": 200, "bad&apply=true": 409, "/bin/sh&apply=true": 404, "&apply=true": 404,
	} {
		code, text := use(query)
		assert.Equal(t, want, code, text)
	}
	assert.Equal(t, idp.Name, placeAnew(s).Strategy)

	code, _ := use("mine&apply=true")
	require.Equal(t, http.StatusOK, code)
	assert.True(t, s.Status().Choice.Pending)
	assert.Empty(t, s.Rounds(3))
	assert.Equal(t, api.Choice{Name: "mine", Configured: idp.Name}, s.Status().Choice)
	s.Crash()
	assert.Equal(t, "mine", placeAnew(s).Strategy)

	t.Log("the next leader lacks the plugin")
	delete(plugins, "mine")
	event := placeAnew(s)
	assert.Equal(t, idp.Name, event.Strategy)
	assert.Contains(t, event.Reasons, "Strategy mine did not place it: there is no such strategy.")
	assert.Equal(t, []string{
		"Plugin bad is benched, because it broke.",
		"`stormvane plugin use` chose the strategy mine, which is not installed on this host.",
	}, s.Status().Warnings)

	t.Log("naming the configured one hands the choice back to storm.yaml")
	use("idp&apply=true")
	s.Rounds(2)
	assert.NotContains(t, s.Record(), "strategy")
	s.Set("stormvane.strategy", "bat")
	assert.Equal(t, "bat", placeAnew(s).Strategy)
}
