package optimizer

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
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
		list.Plugins = append(list.Plugins, api.Plugin{Name: name, State: state, Kinds: []string{api.KindStrategy}, Problem: "it broke"})
	}
	return list
}

func (installed) Refresh() {}

// placeAnew loses all workers, and returns the event of their replacement.
func (n *nimbus) placeAnew() api.Event {
	n.cluster.Topologies[0].Workers = nil
	n.step()
	history := n.explain().History
	return history[len(history)-1]
}

func TestChosenStrategyMovesNothingAndOutlivesTheOptimizer(t *testing.T) {
	n, plugins := newNimbus(t, 3), installed{"mine": "running", "bad": "benched"}
	n.options.Plugins = plugins
	n.restartOptimizer()
	n.step()
	use := func(query string) (int, string) { return n.call(http.MethodPost, "/api/v1/strategy?name="+query, "") }
	for query, want := range map[string]int{"mine": 200, "bad&apply=true": 409, "/bin/sh&apply=true": 404, "&apply=true": 404} {
		code, text := use(query)
		assert.Equal(t, want, code, text)
	}
	assert.Equal(t, idp.Name, n.placeAnew().Strategy)

	code, _ := use("mine&apply=true")
	require.Equal(t, http.StatusOK, code)
	assert.True(t, n.status().Choice.Pending)
	assert.Empty(t, n.steps(3))
	assert.Equal(t, api.Choice{Name: "mine", Configured: idp.Name}, n.status().Choice)
	n.restartOptimizer()
	assert.Equal(t, "mine", n.placeAnew().Strategy)

	t.Log("the next leader lacks the plugin")
	delete(plugins, "mine")
	event := n.placeAnew()
	assert.Equal(t, idp.Name, event.Strategy)
	assert.Contains(t, event.Reasons, "Strategy mine did not place it: there is no such strategy.")
	assert.Equal(t, []string{
		"Plugin bad is benched, because it broke.", "`stormvane plugin use` chose the strategy mine, which is not installed on this host.",
	}, n.status().Warnings)

	t.Log("naming the configured one hands the choice back to storm.yaml")
	use("idp&apply=true")
	n.steps(2)
	assert.NotContains(t, n.record, "strategy")
	n.settings = map[string]string{"stormvane.strategy": "bat"}
	assert.Equal(t, "bat", n.placeAnew().Strategy)
}
