package simulation

import (
	"bytes"
	"context"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const small = `version: 1
duration: 20m
nodes: [{count: 2, cores: 4}]
topology:
  components:
    - {id: read, cpu: 10us}
    - {id: work, cpu: 1ms, blocked: 9ms}
load: {steps: [{at: 0s, rate: 50}, {at: 15m, rate: 200}], interpolation: hold}
policies: [fixed, rate]
`

var inputs = Inputs{Policies: []string{"rate"}}

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func run(t *testing.T, content string) *Report {
	s, err := Read(write(t, filepath.Join(t.TempDir(), "s.yaml"), content), inputs)
	require.NoError(t, err)
	report, err := s.Run(t.Context(), nil)
	require.NoError(t, err)
	return report
}

// With one task, no policy can add an executor, so every figure follows from the load.
func TestResultsFollowFromTheLoad(t *testing.T) {
	report := run(t, strings.Replace(small, "topology:", "topology:\n  max_spout_pending: 100", 1)+
		"expect: {rate: {min_demand_met_percent: 99, min_saving_percent: 40, max_actions: 0}}")
	fixed, rate := report.Results[0], report.Results[1]
	assert.Equal(t, map[string]int{"read": 1, "work": 3}, fixed.FinalExecutors)
	assert.InDeltaSlice(t, []float64{100, 4.0 / 3, 0, 0},
		[]float64{fixed.DemandMetPercent, fixed.ExecutorHours, fixed.SavingPercent, fixed.LargestBacklog}, 1e-6)
	assert.InDeltaSlice(t, []float64{75, 1.0 / 3, 50, 30_000},
		[]float64{rate.DemandMetPercent, rate.WorkerHours, rate.SavingPercent, rate.LargestBacklog}, 1e-6)
	assert.Equal(t, []bool{false, true, true}, []bool{rate.Checks[0].Met, rate.Checks[1].Met, rate.Checks[2].Met})
	assert.True(t, report.Missed())
}

func TestEveryPolicyIsOfferedTheSameNoise(t *testing.T) {
	report := run(t, small+"noise: {load: 0.1, measurements: 0.1}")
	for i, m := range report.Results[0].course {
		require.InDelta(t, m.offered, report.Results[1].course[i].offered, 0)
	}
	assert.NotEqual(t, report.Results[0].course[0].offered, report.Results[0].course[1].offered)
}

func TestCancellingEndsTheRun(t *testing.T) {
	s, err := parse("s.yaml", small, inputs)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = s.Run(ctx, nil)
	require.ErrorIs(t, err, context.Canceled)
}

func TestTraceIsBesideTheScenarioAndIsInterpolated(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir+"/s.yaml", strings.NewReplacer("duration: 20m\n", "", "load: {", "load: {trace: t.csv, scale: 2} #").Replace(small))
	_, err := Read(path, inputs)
	require.ErrorContains(t, err, "s.yaml:7: ")
	write(t, dir+"/t.csv", "time;rate\n2014-07-01 00:00;10\n2014-07-01 02:00;30,5\n")
	s, err := Read(path, inputs)
	require.NoError(t, err)
	assert.Equal(t, 2*time.Hour, s.duration)
	assert.Equal(t, []float64{20, 40.5, 61}, []float64{s.load.at(0), s.load.at(time.Hour), s.load.at(3 * time.Hour)})
	_, err = Read(path, Inputs{Policies: inputs.Policies, Trace: write(t, dir+"/other.csv", "0,1\n60,-1\n")})
	require.ErrorContains(t, err, "other.csv:2: -1")
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ from, to, message string }{
		{"version: 1", "version: 2", "s.yaml:1: version must be 1"},
		{"version: 1", "", "the scenario needs version"},
		{"20m", "20", "s.yaml:2: duration must be a time with a unit"},
		{"duration", "length", `s.yaml:2: the scenario has no key "length"`},
		{"cores: 4", "cores: .nan", "s.yaml:3: cores must be a number"},
		{"count: 2", "count: 2, count: 3", `s.yaml:3: an entry of nodes has "count" twice`},
		{"id: work", "id: read", `s.yaml:7: the id "read" is taken`},
		{"id: work", "id: work, executors: 3, tasks: 2", "s.yaml:7: work has 3 executors"},
		{"id: work", "id: work, inputs: [{from: work}]", "s.yaml:7: from must be the id of a component above"},
		{"id: work", "id: work, inputs: [{from: read, hot_share: 0.5}]", "s.yaml:7: hot_share needs"},
		{"at: 15m", "at: 0s", "s.yaml:8: an entry of steps must come later"},
		{"load: {", "load: {constant: 1, ", "s.yaml:8: load needs exactly one"},
		{"fixed, rate", "magic", `s.yaml:9: an entry of policies must be one of fixed, rate, always-on, consolidate, consolidate-reactive`},
		{"policies", "settings: {stormvane.relocate: yes}\npolicies", `s.yaml:9: stormvane.relocate: its value is not one of`},
		{"policies", "settings: {topology.workers: 2}\npolicies", "s.yaml:9: leave out topology.workers"},
		{"policies", "expect: {rules: {}}\npolicies", `s.yaml:9: expect names "rules"`},
		{"  components", "\tcomponents", "s.yaml:5: not valid YAML: found character that cannot start any token (indent with spaces, not tabs)"},
		{"policies", "---\npolicies", "more than one YAML document"},
	} {
		_, err := parse("s.yaml", strings.Replace(small, c.from, c.to, 1), inputs)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestPlotShowsEachPolicyAndALongRunsPeak(t *testing.T) {
	report := run(t, small)
	var svg, picture bytes.Buffer
	require.NoError(t, report.Plot(&picture, PNG))
	_, err := png.Decode(&picture)
	require.NoError(t, err)
	report.Hours = 30 * 24
	require.NoError(t, report.Plot(&svg, SVG))
	for _, text := range []string{">fixed<", ">rate<", ">Executors<", ">The week of the peak<"} {
		assert.Contains(t, svg.String(), text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(small)
	f.Add(small + "settings: &a {stormvane.seed: [1, {a: *a}]}\nstale: [{from: 1h, to: 2d}]\nexpect: {rate: {max_actions: 1}}")
	f.Fuzz(func(t *testing.T, content string) {
		s, err := parse("s.yaml", content, inputs)
		if err != nil {
			require.ErrorContains(t, err, "s.yaml")
			return
		}
		require.NotEmpty(t, s.cluster.Nodes)
		require.NotEmpty(t, s.topology.Components)
		require.True(t, s.load.trace != "" || s.load.at(time.Hour) >= 0)
	})
}

func TestResultSaysWhyTheDemandWasNotMet(t *testing.T) {
	rate := run(t, strings.Replace(small, "topology:", "topology:\n  max_spout_pending: 100", 1)).Results[1]
	require.NotEmpty(t, rate.Findings)
	assert.Equal(t, []string{"too few executors", "work"}, []string{rate.Findings[0].About, rate.Findings[0].Component})
	assert.InDelta(t, 23, rate.Findings[0].TimePercent, 2)
	require.Len(t, rate.Refusals, 1)
	assert.Contains(t, rate.Refusals[0].Text, "A rebalance cannot add tasks")
}

func TestARunCountsTheStepsOfAllPolicies(t *testing.T) {
	s, err := parse("s.yaml", small, inputs)
	require.NoError(t, err)
	assert.Zero(t, s.Done())
	_, err = s.Run(t.Context(), nil)
	require.NoError(t, err)
	assert.InDelta(t, 1, s.Done(), 0)
}

func TestAnAliasInASettingStandsForItsValue(t *testing.T) {
	s, err := parse("s.yaml", strings.Replace(small, "id: work", "id: &w work", 1)+"settings: {topology.stormvane.scale.fixed: [*w]}", inputs)
	require.NoError(t, err)
	assert.Equal(t, `["work"]`, s.topology.Conf["topology.stormvane.scale.fixed"])
}
