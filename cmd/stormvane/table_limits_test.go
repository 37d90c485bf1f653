package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
)

func savedAs(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// tableCommands each take a table's path as one more argument.
func tableCommands(t *testing.T) map[string][]string {
	return map[string][]string{
		"forecast":   {"forecast"},
		"simulate":   {"simulate", "../../examples/scenario-trace.yaml", "--trace"},
		"runs":       {"predict", "--measurements"},
		"candidates": {"predict", "--measurements", savedAs(t, "runs.csv", "a,tps\n1,5\n"), "--candidates"},
		"import":     {"profile", "import", "--library", t.TempDir(), "Class"},
		"engines":    {"advise", savedAs(t, "keys.txt", "a\nb\n"), "--table"},
	}
}

func assertRefused(t *testing.T, command []string, path, message string) {
	t.Helper()
	status, output := exitWithLittleMemory(t, ".", append(command, path)...)
	assert.Equal(t, exitBadInput, status, command)
	assert.Contains(t, output, message, command)
}

func TestEveryCommandRefusesATableBeyondTheLimits(t *testing.T) {
	huge := savedAs(t, "huge.csv", "")
	require.NoError(t, os.Truncate(huge, table.MostMB*input.MB+1))
	for message, path := range map[string]string{
		"larger than 32 MB":       huge,
		"more than 1000000 rows":  savedAs(t, "t.csv", strings.Repeat("1,2\n", 1_000_001)),
		"limit of 1000 columns":   savedAs(t, "t.csv", "1"+strings.Repeat(",2", 1000)),
		"more than 5000000 cells": savedAs(t, "t.csv", "a"+strings.Repeat(",a", 999)+strings.Repeat("\n1,2", 5001)),
		"longer than 64 KB":       savedAs(t, "t.csv", "1,2,"+strings.Repeat("x", 65<<10)),
	} {
		for _, command := range tableCommands(t) {
			assertRefused(t, command, path, message)
		}
	}
}

func TestEachKindOfTableHasItsOwnLimits(t *testing.T) {
	commands := tableCommands(t)
	manyRows := "a,tps,workers,distribution" + strings.Repeat("\n1,2", 20_001)
	var manySettings, manySteps strings.Builder
	for i := range 101 {
		manySettings.WriteString("," + strings.Repeat("x", i+1))
	}
	for i := range 110_000 {
		manySteps.WriteString(tableFigure(float64(i)) + ",1\n")
	}
	for _, c := range []struct{ command, name, content, message string }{
		{"runs", "t.csv", manyRows, "more than 20000 rows"},
		{"candidates", "t.csv", manyRows, "more than 20000 rows"},
		{"import", "t.csv", manyRows, "more than 20000 rows"},
		{"engines", "t.csv", manyRows, "more than 10000 rows"},
		{"runs", "t.csv", "tps" + manySettings.String(), "more than 100 settings"},
		{"import", "t.arff", strings.Repeat("@attribute a numeric\n", 1001) + "@data", "limit of 1000 columns"},
		{"import", "t.arff", "@attribute a string\n@data\n" + strings.Repeat("x", 65<<10), "longer than 64 KB"},
		{"forecast", "t.csv", "1700-01-01,1\n2000-01-01,1\n", "250 years"},
		{"forecast", "t.csv", manySteps.String() + "2100000,1", "more than 2000000 steps"},
		{"forecast", "t.json", `{"data":` + strings.Repeat("[", 1_000_001), "more than 1000000 rows"},
		{"forecast", "t.json", `[{"metric":{"a":"` + strings.Repeat("x", 5000) + `"}}]`, "4 KB of labels"},
	} {
		assertRefused(t, commands[c.command], savedAs(t, c.name, c.content), c.message)
	}
}
