package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPredictsAFluxFileFromImportedProfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"t.flux": `name: words
spouts: [{id: read, className: x.Read, numTasks: 2}]
bolts: [{id: work, className: x.Work, numTasks: 1}]
streams: [{from: read, to: work, grouping: {type: SHUFFLE}}]`,
		"read.csv": "workers;boltExecutors;executeLatency\n1;1;0,01\n",
		"work.csv": "workers,boltExecutors,executeLatency\n1,1,1\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	const predict = "predict t.flux --library lib --max-workers 2 --max-executors 2 "
	for _, c := range []struct {
		line   string
		status int
		text   string
	}{
		{predict, 2, "--library: stat lib"},
		{"profile import x.Read read.csv --library lib", 0, "1 rows of x.Read"},
		{predict, 2, "no profile of work (x.Work)"},
		{"profile import x.Work work.csv --library lib", 0, ""},
		{"profile export x.Work work.arff --library lib", 0, ""},
		{"profile import x.Work work.arff --library lib", 0, ""},
		{"profile list --library lib", 0, "x.Work  1     1 ms"},
		{predict + "--plot front.svg", 0, "topology.workers: 2\n  spouts:\n    - {id: \"read\", parallelism: 2}\n  bolts:\n" +
			"    - {id: \"work\", parallelism: 2, numTasks: 2}\nIt extrapolates"},
		{predict + "--data-size 1e6 --time-limit 1m", 1, "The time limit of 60s binds: the fastest size takes 8m25s"},
		{predict + "--time-limit 1m", 2, "needs --data-size"},
		{predict + "--price NaN", 2, "--price must be above zero"},
		{predict + "-e other=2", 2, `no component "other", but read, work`},
		{predict + "--apply", 2, "--apply is for a running topology"},
		{"predict --measurements work.csv --price 2", 2, "--price is not for --measurements"},
		{"profile run work --topology t --jar t.jar", 2, "say where the bolt is"},
	} {
		status, output := stormvane(t, strings.Fields(c.line)...)
		assert.Equal(t, c.status, status, c.line)
		assert.Contains(t, output, c.text, c.line)
	}
	assert.FileExists(t, "front.svg")
}
