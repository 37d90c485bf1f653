package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

func parse(values map[string]string) Config {
	return Parse(Source{Values: values, StormHome: "/storm", Strategies: []string{"bat", "idp"}})
}

func TestPathsAreRelativeToStormHome(t *testing.T) {
	assert.Equal(t, "/storm/storm-local/stormvane", parse(nil).DataDir)
	assert.Equal(t, "/data/stormvane", parse(map[string]string{"storm.local.dir": "/data"}).DataDir)
	assert.Equal(t, "/storm/mine", parse(map[string]string{"stormvane.data.dir": "mine"}).DataDir)
}

func TestGoodValuesAreTaken(t *testing.T) {
	c := parse(map[string]string{
		"stormvane.strategy": "bat", "stormvane.evaluations": "500.0", "stormvane.http.address": "[::1]:80",
		"stormvane.record.enabled": "false", "nimbus.seeds": `["a"]`,
	})
	assert.Empty(t, c.Problems)
	assert.Equal(t, "bat", c.Round.Strategy)
	assert.Equal(t, 500, c.Round.Evaluations)
	assert.Equal(t, "[::1]:80", c.HTTPAddress)
}

func TestABadSettingIsNamedAndLeavesTheDefault(t *testing.T) {
	for _, c := range [][3]string{
		{"stormvane.stratgy", "bat", "The nearest is stormvane.strategy."},
		{"stormvane.timeout", "100", "The nearest is stormvane.timeout.ms."},
		{"stormvane.timeout.ms", "5s", `its value is not a whole number from 100`},
		{"stormvane.evaluations", "NaN", "is not a whole number"},
		{"stormvane.strategy", "best", "is not one of [bat idp]"},
		{"stormvane.http.address", "7627", "is not HOST:PORT"},
		{"stormvane.data.dir", `["a"]`, "is not a single value"},
		{"stormvane", `{"strategy":"bat"}`, "one lower-case key with dots"},
	} {
		got := parse(map[string]string{c[0]: c[1]})
		require.Len(t, got.Problems, 1, c[0])
		assert.Contains(t, got.Problems[0], c[0])
		assert.Contains(t, got.Problems[0], c[2])
		got.Problems = nil
		assert.Equal(t, parse(nil), got)
	}
}

func TestTheValueOfAnUnknownKeyIsNotRepeated(t *testing.T) {
	assert.NotContains(t, parse(map[string]string{"stormvane.token": "hunter2"}).Problems[0], "hunter2")
}

func TestOwnersCannotSetClusterKeys(t *testing.T) {
	s := ParseTopology(map[string]string{"stormvane.strategy": "bat", "topology.stormvane.strategi": "bat"}, false)
	assert.Empty(t, s.Strategy)
	assert.Equal(t, []string{
		"Ignored topology.stormvane.strategi: this version has no such setting. The nearest is topology.stormvane.strategy.",
	}, s.Problems)
}

func TestOwnersSettingsAndStormsOwnAreRead(t *testing.T) {
	assert.Equal(t, scheduler.TopologySettings{
		Distribution: scheduler.Pack, MaxWorkersPerHost: 2, Pinned: true, FavoredHosts: []string{"a"}, OneExecutorPerWorker: true,
		AckersPerWorker: 1,
		Unhonoured:      []string{"topology.scheduler.strategy"},
		Problems:        []string{`Ignored topology.scheduler.unfavored.nodes: its value is not a list of host names.`},
	}, ParseTopology(map[string]string{
		"topology.stormvane.distribution": "pack", "topology.stormvane.max.workers.per.host": "2", "topology.stormvane.pinned": "true",
		"topology.stormvane.input.partitioned": "false", "topology.stormvane.tags.required": `["gpu"]`,
		"topology.scheduler.favored.nodes": `["a"]`, "topology.scheduler.unfavored.nodes": "b",
		"topology.ras.one.executor.per.worker": "true", "topology.scheduler.strategy": "com.example.Own",
	}, true))
}

func TestOnlyTagsMeanAnythingInAComponentsConf(t *testing.T) {
	problems := CheckComponent("bolt", map[string]string{
		"topology.stormvane.tags.required": "gpu", "topology.stormvane.pinned": "true", "topology.stormvane.tag.forbidden": "x",
	})
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0], "topology.stormvane.pinned of bolt: its value belongs in the conf of the whole topology")
	assert.Contains(t, problems[1], "The nearest is topology.stormvane.tags.forbidden.")
}

func TestAckersPerWorkerMayBeNone(t *testing.T) {
	for value, want := range map[string]int{"3": 3, "0": 0, "": 1} {
		s := ParseTopology(map[string]string{"topology.ras.acker.executors.per.worker": value}, false)
		assert.Equal(t, want, s.AckersPerWorker, value)
	}
}

func TestOnlyAnUnknownPriorityStrategyIsNotHonoured(t *testing.T) {
	const storms = "org.apache.storm.scheduler.resource.strategies.priority."
	for class, want := range map[string]scheduler.PriorityStrategy{
		storms + "DefaultSchedulingPriorityStrategy":              scheduler.PriorityDefault,
		storms + "FIFOSchedulingPriorityStrategy":                 scheduler.PriorityFIFO,
		storms + "GenericResourceAwareSchedulingPriorityStrategy": scheduler.PriorityGeneric,
	} {
		values := map[string]string{KeyPriorityStrategy: class}
		assert.Equal(t, want, parse(values).Round.PriorityStrategy)
		assert.Empty(t, Unhonoured(values))
	}
	own := map[string]string{KeyPriorityStrategy: "com.example.Order"}
	assert.Equal(t, scheduler.PriorityDefault, parse(own).Round.PriorityStrategy)
	assert.Equal(t, []string{KeyPriorityStrategy}, Unhonoured(own))
}
