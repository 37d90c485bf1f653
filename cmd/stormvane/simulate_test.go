package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/simulation"
)

func TestSimulateExamplesOnAShortTrace(t *testing.T) {
	dir := t.TempDir()
	trace, plot := dir+"/load.csv", dir+"/plot.SVG"
	require.NoError(t, os.WriteFile(trace, []byte("seconds,rate\n0,100\n600,200\n"), 0o600))

	// It starts larger than this load needs, and ten minutes are too few to make up for that.
	status, output := stormvane(t, "simulate", "../../examples/scenario-trace.yaml", "--trace", trace, "--plot", plot)
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `MISSED +rate +saving at least 40%`, output)
	assert.FileExists(t, plot)

	_, err := simulation.Read("../../examples/scenario.yaml", simulation.Inputs{Policies: []string{"rate", "rules"}})
	require.NoError(t, err)
}

func TestSimulateAsJSONAndWithBadInput(t *testing.T) {
	path := t.TempDir() + "/s.yaml"
	const scenario = "{version: 1, duration: 1m, nodes: [{cores: 1}], load: {constant: 100}, policies: [fixed], " +
		"topology: {components: [{id: read, cpu: 1ms}]}, expect: {fixed: {min_demand_met_percent: 100}}}"
	require.NoError(t, os.WriteFile(path, []byte(scenario), 0o600))
	status, output := stormvane(t, "simulate", path, "--json")
	require.Zero(t, status, output)
	var report simulation.Report
	require.NoError(t, json.Unmarshal([]byte(output), &report))
	assert.True(t, report.Results[0].Checks[0].Met)

	for _, args := range [][]string{{path + ".missing"}, {example}, {path, "--trace", path}, {path, "--plot", "a.gif"}, {path, "--plot", "no/a.svg"}} {
		status, output := stormvane(t, append([]string{"simulate"}, args...)...)
		assert.Equal(t, exitBadInput, status, output)
	}
}
