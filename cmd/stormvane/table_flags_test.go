package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlagsAndKeysSettleATrace(t *testing.T) {
	scenario := savedAs(t, "s.yaml", "version: 1\nnodes: [{count: 1, cores: 4}]\npolicies: [fixed]\nload: {trace: t.csv, sum: true}\n"+
		"topology: {name: t, workers: 1, components: [{id: in, cpu: 20us}]}\n")
	const trace = "hour;host;load\n0;a;6.000 req/min\n0;b;600 req/min\n2;a;6.000 req/min\n2;b;600 req/min\n"
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(scenario), "t.csv"), []byte(trace), 0o600))
	status, output := stormvane(t, "simulate", scenario)
	assert.Equal(t, exitBadInput, status)
	assert.Contains(t, output, "--decimal")
	status, output = stormvane(t, "simulate", scenario, "--decimal", "comma")
	require.Zero(t, status, output)
	for _, want := range []string{"Simulated 2.0 hours", "sized for 110 tuples/s", "usually 2h apart", `"hour", in hours`, "sum of 2 series"} {
		assert.Contains(t, output, want)
	}
}

func TestTheDecimalFlagSettlesRunsAndProfiles(t *testing.T) {
	runs := savedAs(t, "runs.tsv", "workers\tboltExecutors\tcpuMicros\ttps\n1\t1\t870\t720\n2\t2\t1.100\t2.300\n")
	for want, command := range map[string][]string{
		"2300":   {"predict", "--measurements", runs},
		"2 rows": {"profile", "import", "Class", runs, "--library", t.TempDir()},
	} {
		status, output := stormvane(t, command...)
		assert.Equal(t, exitBadInput, status, output)
		status, output = stormvane(t, append(command, "--decimal", "comma")...)
		assert.Zero(t, status, output)
		assert.Contains(t, output, want)
	}
}
