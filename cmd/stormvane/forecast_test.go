package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
)

const exampleLoad = "../../examples/load.csv"

// tableOf has a header, and a row for each step from 1 that is formatted with that number.
func tableOf(t *testing.T, header, row string, steps int, more string) string {
	for step := 1; step <= steps; step++ {
		header += "\n" + fmt.Sprintf(row, step)
	}
	path := t.TempDir() + "/load.csv"
	require.NoError(t, os.WriteFile(path, []byte(header+"\n"+more), 0o600))
	return path
}

func TestForecastFindsTheExamplesDay(t *testing.T) {
	plot := t.TempDir() + "/load.svg"
	status, output := stormvane(t, "forecast", exampleLoad, "--horizon", "24", "--backtest", "--plot", plot, "--json")
	require.Zero(t, status, output)
	var o forecast.Outlook
	require.NoError(t, json.Unmarshal([]byte(output), &o))
	assert.Equal(t, 24, o.SeasonSteps)
	require.Len(t, o.Points, 24)
	assert.Equal(t, 19, o.Points[19].Time.Hour())
	assert.InDelta(t, 3000, o.Points[19].Value, 100)
	assert.Less(t, o.Backtest.Error, o.Backtest.LastValueError/2)
	picture, err := os.ReadFile(plot)
	require.NoError(t, err)
	assert.Contains(t, string(picture), o.Method)
}

func TestForecastReadsTablesAsPeopleKeepThem(t *testing.T) {
	for want, args := range map[string][]string{
		`2025-01-13 00:00:00 +13\.50`:             {tableOf(t, "Load\n\nday;load", "%02[1]d.01.2025;%[1]d,5", 12, "")},
		`\n13 +100000 +100000 +100000`:            {tableOf(t, "step,value", "%d,1.00E+05", 12, "")},
		`(?s)taken as unknown: 3\..*\n17 +17\.00`: {tableOf(t, "t,a,b", "%[1]d,0,%[1]d", 12, "13,0,\n16,0,16"), "--column", "b"},
		`The season is 24 steps, or 1d`:           {exampleLoad, "--season", "7,1d,90m"},
		`by ARIMA\(\d,\d,\d\)[ .]`:                {exampleLoad, "--season", "none"},
	} {
		status, output := stormvane(t, append([]string{"forecast", "--backtest", "--plot", t.TempDir() + "/p.svg"}, args...)...)
		assert.Zero(t, status, output)
		assert.Regexp(t, want, output)
	}
}

func TestForecastNamesWhatIsWrong(t *testing.T) {
	for want, args := range map[string][]string{
		"it takes 8, and there are 5":  {tableOf(t, "t,value", "%d,1", 5, "")},
		"a backtest takes more than 8": {tableOf(t, "t,value", "%d,1", 8, ""), "--backtest"},
		"needs a time":                 {tableOf(t, "value", "%d", 20, "")},
		"does not rise":                {tableOf(t, "value", "%d0,5", 20, "15,25")},
		"--column chooses":             {tableOf(t, "t,a,b", "%d,1,2", 20, "")},
		":22: 1e+200 is too large":     {tableOf(t, "t,value", "%d,1", 20, "21,1e200")},
		"--horizon is":                 {exampleLoad, "--horizon", "0"},
		"at least 2 steps of 1h":       {exampleLoad, "--season", "daily"},
		"give more history":            {exampleLoad, "--season", "7d"},
		"no such file":                 {exampleLoad + ".missing"},
	} {
		status, output := stormvane(t, append([]string{"forecast"}, args...)...)
		assert.Equal(t, exitBadInput, status, output)
		assert.Contains(t, output, want)
	}
}
