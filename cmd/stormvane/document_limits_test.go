package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const childMark = "STORMVANE_TEST_CHILD"

// TestChildWithLittleMemory is the command, when exitWithLittleMemory starts it.
func TestChildWithLittleMemory(t *testing.T) {
	if os.Getenv(childMark) == "" {
		return
	}
	// The race detector multiplies memory.
	if build, _ := debug.ReadBuildInfo(); !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 512 << 20, Max: 512 << 20}))
	}
	os.Exit(run(t.Context(), flag.Args(), os.Stdin, os.Stdout, os.Stderr))
}

func exitWithLittleMemory(t *testing.T, dir string, args ...string) (status int, output string) {
	self, err := os.Executable()
	require.NoError(t, err)
	child := exec.CommandContext(t.Context(), self, append([]string{"-test.run=^TestChildWithLittleMemory$", "--"}, args...)...)
	child.Dir, child.Env = dir, append(os.Environ(), childMark+"=1", "GOMAXPROCS=2")
	printed, _ := child.CombinedOutput()
	return child.ProcessState.ExitCode(), string(printed)
}

// beyondLimit is a file f that breaks one. Go also exits with 2 when memory runs out, so the message tells the two apart.
type beyondLimit struct{ content, message string }

func refusesEach(t *testing.T, dir string, args []string, cases []beyondLimit) {
	for _, c := range cases {
		t.Run(c.message, func(t *testing.T) {
			require.NoError(t, os.WriteFile(dir+"/f", []byte(c.content), 0o600))
			if c.content == "" {
				require.NoError(t, os.Truncate(dir+"/f", 1<<30))
			}
			status, output := exitWithLittleMemory(t, dir, args...)
			assert.Equal(t, exitBadInput, status)
			assert.Regexp(t, `^stormvane: .*`+c.message, output)
		})
	}
}

// numberedEntries joins so many entries, with a number in place of each #.
func numberedEntries(count int, entry string) string {
	entries := make([]string, count)
	for i := range entries {
		if entries[i] = entry; strings.Contains(entry, "#") {
			entries[i] = strings.ReplaceAll(entry, "#", fmt.Sprint(i))
		}
	}
	return strings.Join(entries, ",")
}

func beyondAnyYAML() []beyondLimit {
	laughs := "a0: &a0 ha\n"
	for i := range 30 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, numberedEntries(9, fmt.Sprint("*a", i)))
	}
	return []beyondLimit{
		{"", "larger than 1 MB"},
		{"a: " + strings.Repeat("[", 500_000), "100 levels"},
		{"a: &a {<<: *a}", "refer to themselves"},
		{laughs, "500000 keys and values"},
		{"a: {" + numberedEntries(500_000, "a") + "}", "500000 keys and values"},
		{"a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + numberedEntries(900, "*a") + "]", "limit of 8 MB"},
	}
}

func TestInstallRefusesAStormYAMLBeyondEachLimit(t *testing.T) {
	home := stormHome(t, "")
	refusesEach(t, home, []string{"install", "--storm-home", home, "--conf", "f"},
		append(beyondAnyYAML(), beyondLimit{"a: &a x\nb: [" + numberedEntries(1001, "*a") + "]", "1000 times"}))
}

func TestSimulateRefusesAScenarioBeyondEachLimit(t *testing.T) {
	const spout = "{id: read, cpu: 1ms}"
	with := func(pairs ...string) string {
		return strings.NewReplacer(pairs...).Replace("version: 1\nduration: 1m\nnodes: [{cores: 1}]\nload: {constant: 100}\n" +
			"policies: [fixed]\ntopology: {workers: 1, components: [" + spout + "]}\n")
	}
	refusesEach(t, t.TempDir(), []string{"simulate", "f"}, append(beyondAnyYAML(), []beyondLimit{
		{with("1m\n", "1001d\n"), "to 1000d"},
		{with("1m\n", "200d\nstep: 1s\n"), "17280000 steps, and the limit is 10000000.*at least 2s"},
		{with("{cores: 1}", numberedEntries(20_000, "{cores: 1, count: 10000}")), "10000 nodes"},
		{with("cores: 1", "cores: 1, slots: 257"), "to 256"},
		{with("cores: 1", "cores: 1025"), "to 1024"},
		{with("constant: 100", "constant: 2e9"), `to 1e\+09`},
		{with("workers: 1", "workers: 10001"), "to 10000"},
		{with(spout, numberedEntries(201, "{id: c#, cpu: 1ms}")), "limit is 200"},
		{with(spout, numberedEntries(3, "{id: c#, cpu: 1ms, tasks: 9000}")), "27000 tasks, and the limit is 20000"},
		{with(spout, numberedEntries(20, "{id: c#, cpu: 1m}")), "fixed would need .* limit is 20000"},
		{with("workers: 1", "workers: 900", "cpu:", "tasks: 9000, cpu:"), "product is 2000000"},
		{with() + "stale: [" + numberedEntries(1001, "{from: 1s, to: 2s}") + "]", "limit is 1000"},
		{with("fixed", numberedEntries(101, "p#")), "limit is 100"},
	}...))
}

func TestPredictRefusesAGraphBeyondEachLimit(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"part": "#" + strings.Repeat("x", 600_000), "large": strings.Repeat("#", 2<<20), "values": "v=" + strings.Repeat("x", 600_000),
	} {
		require.NoError(t, os.WriteFile(dir+"/"+name, []byte(content), 0o600))
	}
	const spouts = "spouts: [{id: read, className: a.Read}]\n"
	refusesEach(t, dir, []string{"predict", "./f", "--filter", "values"}, append(beyondAnyYAML(), []beyondLimit{
		{spouts + "includes: [" + numberedEntries(100, "{file: part}") + "]", "files beyond the limit of 1 MB in all"},
		{spouts + "includes: [{file: large, resource: true}]", "large is larger than 1 MB"},
		{spouts + "includes: [" + numberedEntries(101, "{file: f}") + "]", "limit is 100"},
		{"name: " + strings.Repeat("${v}", 10_000), "placeholders are beyond the limit of 1 MB"},
		{"components: [" + numberedEntries(501, "{id: c#}") + "]", "limit is 500"},
		{spouts + "bolts: [" + numberedEntries(500, "{id: c#}") + "]", "limit of 500 components"},
		{spouts + "streams: [" + numberedEntries(5001, "{}") + "]", "limit is 5000"},
		{spouts + "config: {topology.workers: 5001}", "5001 workers"},
		{"components: [{id: a, executors: 60000}, {id: b, executors: 60000}]", "120000 executors"},
		{"components: [{id: a, tasks: 600000}, {id: b, tasks: 600000}]", "1200000 tasks"},
	}...))
	refusesEach(t, dir, []string{"predict", "./part", "--filter", "f"}, []beyondLimit{{"", "larger than 1 MB"}})
	refusesEach(t, dir, []string{"predict", "./f", "--max-workers", "10001"}, []beyondLimit{{spouts, "at most 10000"}})
}

func TestPlanRefusesASnapshotBeyondEachLimit(t *testing.T) {
	with := func(format string, count int, entry string) string {
		return `{"format": "stormvane-snapshot", "version": 1, ` + fmt.Sprintf(format, numberedEntries(count, entry)) + "}"
	}
	cases := []beyondLimit{
		{"", "larger than 64 MB"},
		{strings.Repeat("[", 1<<20), "100 levels"},
		{with(`"paused": [%s]`, 4_000_000, `""`), "4000000 values"},
		{with(`"settings": {"guarantees": {%s}}`, 100_001, `"u#": {}`), "100000 keys"},
		{with(`"supervisors": [%s]`, 20_001, "{}"), "20000 supervisors"},
		{with(`"topologies": [%s]`, 20_001, "{}"), "20000 topologies"},
		{with(`"topologies": [{"components": [{"executors": [%s]}]}]`, 1_000_001, `"1-1"`), "1000000 executors"},
		{with(`"topologies": [{"components": [{"executors": [%s]}]}]`, 1, `"1-2000000000"`), "1000000 tasks"},
		{with(`"topologies": [{"components": [%s]}]`, 2001, "{}"), "2000 components"},
	}
	for _, key := range strings.Fields("components inputs streams shared workers moves rearrangements holds") {
		cases = append(cases, beyondLimit{with(`"topologies": [{"`+key+`": [%s]}]`, 200_001, "{}"), "200000 " + key})
	}
	refusesEach(t, t.TempDir(), []string{"plan", "f"}, cases)
}
