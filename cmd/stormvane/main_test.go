package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/testkit/testcert"
	"github.com/stormvane/stormvane/scheduler"
)

const example = "../../examples/snapshot.json"

func TestMain(m *testing.M) {
	for _, name := range []string{"STORM_HOME", "STORM_CONF_DIR"} {
		_ = os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

func stormvane(t *testing.T, args ...string) (status int, output string) {
	return stormvaneReading(t, "", args...)
}

func stormvaneReading(t *testing.T, input string, args ...string) (status int, output string) {
	var buffer bytes.Buffer
	status = run(t.Context(), args, strings.NewReader(input), &buffer, &buffer)
	return status, buffer.String()
}

func stormHome(t *testing.T, conf string) string {
	home := t.TempDir()
	require.NoError(t, os.Mkdir(home+"/conf", 0o755))
	require.NoError(t, os.WriteFile(home+"/conf/storm.yaml", []byte(conf), 0o600))
	return home
}

func TestEveryCommandHasAnExample(t *testing.T) {
	const names = "serve status explain snapshot plan install uninstall doctor drain undrain history pause resume plugin version energy " +
		"scale replace simulate profile predict forecast advise dashboard"
	for _, name := range strings.Fields(names) {
		status, output := stormvane(t, name, "--help")
		assert.Zero(t, status)
		assert.Contains(t, output, "Examples:\n  stormvane "+name)
	}
}

func TestPlanPlacesTheExampleWithEachStrategy(t *testing.T) {
	for _, strategy := range catalog.Strategies() {
		status, output := stormvane(t, "plan", example, "--strategy", strategy, "--json")
		require.Zero(t, status, output)
		var plan scheduler.Plan
		require.NoError(t, json.Unmarshal([]byte(output), &plan))
		assert.Equal(t, scheduler.Repaired, plan.Decisions[0].Outcome)
		assert.Equal(t, strategy, plan.Decisions[1].Strategy)
		assert.Equal(t, 18, scheduler.CountExecutors(plan.Decisions[1].Start))
	}
	_, output := stormvane(t, "plan", example, "--fresh")
	assert.Contains(t, output, "clicks: placed by")
}

func TestExitStatusTellsBadInputFromFailure(t *testing.T) {
	installed := stormHome(t, "storm.scheduler: io.stormvane.StormvaneScheduler\nstormvane.stratgy: bat\n")
	fromRAS := stormHome(t, "storm.scheduler: io.stormvane.StormvaneScheduler\nstormvane.packing: resources\nisolation.scheduler.machines: {t: 1}\n")
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"plann"}, 2, "Did you mean this?"},
		{[]string{"plan"}, 2, "stormvane plan --help"},
		{[]string{"plan", example, "--bogus"}, 2, "unknown flag"},
		{[]string{"plan", example, "--strategy", "best"}, 2, `"best" is not one of bat, `},
		{[]string{"plan", "absent.json"}, 2, "absent.json"},
		{[]string{"plan", "-"}, 2, "standard input is empty"},
		{[]string{"status"}, 2, "--storm-home or STORM_HOME"},
		{[]string{"install", "--storm-home", t.TempDir()}, 2, "does not look like a Storm home"},
		{[]string{"install", "--storm-home", stormHome(t, "a: 1\nb:2\nc: 3\n")}, 2, "storm.yaml:2: "},
		{[]string{"install", "--storm-home", stormHome(t, "storm.scheduler: a.B\n")}, 1, "--shadow"},
		{[]string{"serve", "--data-dir", t.TempDir()}, 2, "--listen"},
		{[]string{"serve", "--data-dir", t.TempDir(), "--listen", "0.0.0.0:0"}, 1, "needs stormvane.tls.cert.file"},
		{[]string{"status", "--storm-home", installed}, 1, "no optimizer is running"},
		{[]string{"doctor", "--storm-home", installed}, 1, "this Nimbus would exit at start"},
		{[]string{"doctor", "--storm-home", installed}, 1, "The nearest is stormvane.strategy"},
		{[]string{"doctor", "--storm-home", installed}, 1, "only the fallback would schedule"},
		{[]string{"doctor", "--storm-home", fromRAS}, 1, "sets isolation.scheduler.machines, which Stormvane does not honour"},
		{[]string{"doctor", "--storm-home", fromRAS}, 1, "gets only topology.workers ackers"},
		{[]string{"drain", "host", "--batch", "0", "--storm-home", installed}, 2, "must be at least 1"},
		{[]string{"scale", "t", "--target", "-1"}, 2, "above zero"},
		{[]string{"scale", "t", "--target", "5", "--forget"}, 2, "takes no goal"},
		{[]string{"replace", "t", "-e", "a=0"}, 2, "needs from 1"},
		{[]string{"replace", "t", "--mode", "swap"}, 2, "handover or overlap"},
		{[]string{"status", "--nimbus", "a", "--ui", "b"}, 2, "not both"},
		{[]string{"status", "--nimbus", "http://a:8080"}, 2, "is not HOST or HOST:PORT"},
		{[]string{"status", "--ui", "ftp://a"}, 2, "is not a URL"},
		{[]string{"status", "--nimbus", "a", "--tls-ca", example}, 2, "holds no PEM certificate"},
		{[]string{"doctor", "--storm-home", stormHome(t, "")}, 1, "names no scheduler"},
		{[]string{"uninstall", "--storm-home", installed}, 0, "Nothing was changed. Add --apply"},
	} {
		status, output := stormvane(t, c.args...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, output, c.output)
	}
}

// serving runs an optimizer until the test ends, and returns its status once that can be read.
func serving(t *testing.T, dir string, flags ...string) (status string) {
	ended := make(chan int)
	go func() {
		ended <- run(t.Context(), append([]string{"serve", "--data-dir", dir, "--listen", "127.0.0.1:0"}, flags...), nil, io.Discard, io.Discard)
	}()
	t.Cleanup(func() { assert.Zero(t, <-ended) })
	require.Eventually(t, func() (up bool) {
		var code int
		code, status = stormvane(t, "status", "--data-dir", dir)
		return code == 0
	}, time.Minute, 10*time.Millisecond)
	return status
}

func TestTakenHTTPPortIsOnlyAWarning(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	dir := t.TempDir()
	assert.Contains(t, serving(t, dir, "--http-address", taken.Addr().String()), "address already in use")
	status, output := stormvane(t, "explain", "t", "--data-dir", dir)
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "no round yet")
}

func TestCommandsTrustOnlyTheOptimizersCertificateAndAPrivateToken(t *testing.T) {
	dir := t.TempDir()
	certFile, keyFile := testcert.Write(t)
	assert.NotContains(t, serving(t, dir, "--http-address", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", keyFile), "Warning")

	other, _ := testcert.Write(t)
	require.NoError(t, os.Rename(other, certFile))
	_, output := stormvane(t, "status", "--data-dir", dir)
	assert.Contains(t, output, "certificate is not the one in")

	require.NoError(t, os.Chmod(filepath.Join(dir, "api.token"), 0o640))
	_, output = stormvane(t, "status", "--data-dir", dir)
	assert.Contains(t, output, "other users have access")
}

func TestChildExitsWhenItsInputCloses(t *testing.T) {
	startup := `{"storm_home": "` + t.TempDir() + `", "settings": {"stormvane.http.address": "127.0.0.1:0"}, "from_a_later_shim": 1}`
	var stdout bytes.Buffer
	assert.Zero(t, run(context.Background(), []string{"serve", "--supervised"}, strings.NewReader(startup), &stdout, io.Discard))
	assert.Regexp(t, `^stormvane-bridge 127\.0\.0\.1:\d+ \w{26}\n$`, stdout.String())
}

func TestNamesCannotSteerTheTerminal(t *testing.T) {
	var p page
	p.line("%s", "a\x1b[2Jb")
	assert.Equal(t, "a?[2Jb\n", p.String())
}
