package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPredictFromMeasurements(t *testing.T) {
	folder := t.TempDir()
	runs, candidates := filepath.Join(folder, "runs.csv"), filepath.Join(folder, "candidates.csv")
	require.NoError(t, os.WriteFile(runs, []byte("workers,mode,throughput,latency\n1,a,100,5\n2,a,190,9\n2,b,150,7\n4,a,330,30\n"), 0o600))
	require.NoError(t, os.WriteFile(candidates, []byte("mode;Workers\nb;8\na;1\n"), 0o600))
	for flags, want := range map[string]struct {
		status int
		text   string
	}{
		"":                           {0, "Of 4 tried, the best (line 5)"},
		"--max-latency 10":           {0, "the best with a latency within 10 (line 3)"},
		"--max-latency 1":            {0, "none keeps the latency within 1. The nearest (line 2)"},
		"--candidates " + candidates: {0, "extrapolating workers"},
		"--max-latency 0":            {2, "must be a number above 0"},
		"--next -1":                  {2, "must be 0 or more"},
		"--throughput-column rate":   {2, `Its header is "workers, mode`},
		"--candidates missing.csv":   {2, "--candidates: open missing.csv"},
	} {
		status, output := stormvane(t, append([]string{"predict", "--measurements", runs}, strings.Fields(flags)...)...)
		assert.Equal(t, want.status, status, flags)
		assert.Contains(t, output, want.text)
	}

	_, output := stormvane(t, "predict", "--measurements", runs, "--next", "0", "--json")
	var result struct {
		Best struct{ Values json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(output), &result))
	assert.JSONEq(t, `[4, "a"]`, string(result.Best.Values))

	status, output := stormvane(t, "predict", "--max-latency", "5")
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "name it with --measurements")
}
