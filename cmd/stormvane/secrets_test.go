package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/internal/install/stormhome"
)

const secret = "hunter2hunter2"

func planted(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "$", secret)), 0o600))
	return path
}

func TestNoCommandRepeatsASecret(t *testing.T) {
	home := func(conf string) string { return stormHome(t, strings.ReplaceAll(conf, "$", secret)) }
	const ours = "storm.scheduler: " + stormhome.SchedulerClass + "\n"
	installed := home("a.password: $\n" + ours + "b.password: $")
	for said, args := range map[string][]string{
		"-storm.scheduler":     {"uninstall", "--storm-home", installed},
		`"diff"`:               {"uninstall", "--storm-home", installed, "--json"},
		"stormvane.strategy":   {"doctor", "--storm-home", home(ours + "stormvane.strategy: $")},
		"item, number 2":       {"doctor", "--storm-home", home(ours + "stormvane.node.wake.command: [wake, {a: $}]")},
		"starts with !":        {"uninstall", "--storm-home", home("a.password: !$ x")},
		"starts with *":        {"uninstall", "--storm-home", home("a.password: *$")},
		"unfilled template":    {"uninstall", "--storm-home", home("a.password: '{{$}}'")},
		"HOST or HOST:PORT":    {"status", "--nimbus", "me:" + secret + "@127.0.0.1:1"},
		"not a URL":            {"status", "--ui", "http://localhost:1/" + secret + "@127.0.0.1"},
		"http://…@127.0.0.1":   {"version", "http://me:" + secret + "@127.0.0.1"},
		"no column":            {"advise", planted(t, "keys.txt", "token $\ntoken $\n"), "--field", "user"},
		"the same key":         {"advise", planted(t, "keys.txt", strings.Repeat("$\n", 500))},
		"not a whole number":   {"advise", planted(t, "keys.txt", strings.Repeat("$\n", 500)), "--key-type", "int"},
		"column 2":             {"forecast", planted(t, "load.csv", "time,rate\n0,1\n60,2\n120,$\n180,3\n"), "--column", "rate"},
		"has 3 cells":          {"forecast", planted(t, "load.csv", "time,rate\n0,1\n60,2\n120,2,$\n180,3\n")},
		"holds no result":      {"predict", "--measurements", planted(t, "runs.csv", "workers,throughput\n1,5\n2,$\n3,7\n")},
		"workers must be":      {"predict", planted(t, "graph.yaml", "workers: $\ncomponents: [{id: a, cpu: 1ms}]")},
		"cannot read from the": {"status", "--ui", "http://me:" + secret + "@127.0.0.1:1"},
	} {
		_, output := stormvane(t, args...)
		assert.Contains(t, output, said)
		assert.NotContains(t, output, secret)
	}
}

func TestTheUIsPasswordComesFromAFileOrAVariable(t *testing.T) {
	given := make(chan string, 1)
	ui := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		given <- user + " " + password
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer ui.Close()
	address := "http://me@" + ui.Listener.Addr().String()
	t.Setenv(assess.UIPassword, "from/the@variable")
	stormvane(t, "status", "--ui", address)
	assert.Equal(t, "me from/the@variable", <-given)
	_, output := stormvane(t, "status", "--ui", address, "--ui-password-file", planted(t, "password", "$\r\n"))
	assert.Equal(t, "me "+secret, <-given)
	assert.NotContains(t, output, secret)
}

func TestErrorsCannotSteerTheTerminal(t *testing.T) {
	_, output := stormvane(t, "plan", "no\x1b[2Jfile\u009b")
	assert.Contains(t, output, "no?[2Jfile?")
}
