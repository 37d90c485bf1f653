package host

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func TestPluginThatEndsInACallLeavesItToTheDefaultAndNothingBehind(t *testing.T) {
	for name, reason := range map[string]string{
		"crash": `it exited with status 2, after printing "panic: beyond recovery"`,
		"exit":  "it exited with status 3",
		"flood": "it flooded its output",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.install(name)
			processes := plugintest.Group(r.awaitState(name, Running).PID)
			require.Len(t, processes, 3, "the plugin, its child and the guard")
			by, reasons := r.place(name)
			assert.Equal(t, flow.Name, by)
			assert.Contains(t, reasons, "Strategy "+name+" did not place it: "+reason)
			r.awaitGone(processes)
			assert.Equal(t, 1, r.awaitState(name, Restarting).Failures)
			assert.Less(t, len(r.log()), 100<<10)
		})
	}
}

func TestPluginThatDoesNotAnswerIsKilledAndAskedOnlyOnceInTheRound(t *testing.T) {
	for _, name := range []string{"hang", "freeze", "frozen-before"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.install(name)
			pid := r.awaitState(name, Running).PID
			processes, s := plugintest.Group(pid), cluster(name, "a", "b", "c")
			if name == "frozen-before" {
				// More than a socket holds, so that sending blocks too.
				s.Supervisors = ct.Cluster(20_000, 2).Supervisors
				require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
			}
			plan := r.round(s, 4*time.Second)
			assert.Contains(t, strings.Join(plan.Decisions[0].Reasons, "\n"), "it did not answer within 1s, and was killed")
			for _, d := range plan.Decisions {
				assert.Equal(t, flow.Name, d.Strategy)
			}
			assert.Equal(t, 1, r.awaitState(name, Restarting).Calls)
			r.awaitGone(processes)
		})
	}
}

func TestBadAnswerCountsAsAFailureButKeepsTheProcess(t *testing.T) {
	for name, reason := range map[string]string{
		"panic":        "it failed: panic: out of ideas",
		"error":        "it failed: the moon is full",
		"unknown-node": "it named a node or component that does not exist",
		"short":        "it named a node or component that does not exist",
		"one-node":     "it put more workers on n0 than that has free slots",
		"twice":        "it placed executors that c0 does not have",
		"nothing":      "it made 0 workers, not 3",
		"huge":         "its answer larger than any valid one",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.install(name)
			pid := r.awaitState(name, Running).PID
			by, reasons := r.place(name)
			assert.Equal(t, flow.Name, by)
			assert.Contains(t, reasons, reason)
			status := r.awaitState(name, Running)
			assert.Equal(t, []int{pid, 1, 1}, []int{status.PID, status.Calls, status.Failures})
		})
	}
}

func TestPluginThatDoesNotStartSaysWhy(t *testing.T) {
	for name, reason := range map[string]string{
		"wrong-version": "it speaks version 99 of the plugin protocol, and this Stormvane speaks 1",
		"over-tcp":      "it does not serve on a Unix socket",
		"stillborn":     `it exited with status 2, after printing "no licence"`,
		"early-flood":   "it flooded its output",
		"text":          "neither a program for this machine nor a script",
		"windows":       "its first line ends as on Windows",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if content, isText := map[string]string{"text": "hello", "windows": "#!/bin/sh\r\nexit\r\n"}[name]; isText {
				require.NoError(t, os.WriteFile(r.dir+"/.new", []byte(content), 0o700))
				require.NoError(t, os.Rename(r.dir+"/.new", r.dir+"/"+name))
			} else {
				r.install(name)
			}
			r.awaitState(name, Restarting)
			by, reasons := r.place(name)
			assert.Equal(t, flow.Name, by)
			assert.Contains(t, reasons, reason)
		})
	}
}

func TestRoundWaitsForAStartOnlyOnce(t *testing.T) {
	r := newRig(t)
	r.install("mute")
	r.awaitState("mute", Starting)
	for _, d := range r.round(cluster("mute", "a", "b", "c", "d"), 4*time.Second).Decisions {
		assert.Contains(t, d.Reasons, "Strategy mute did not place it: it is still starting.")
	}
}

func TestNoPluginIsAskedAfterHalfTime(t *testing.T) {
	r := newRig(t)
	r.install("good")
	r.awaitState("good", Running)
	assert.Contains(t, fmt.Sprint(r.round(cluster("good", "t"), 0).Decisions[0].Reasons), "half of the round's time was gone")
	assert.Zero(t, r.awaitState("good", Running).Failures)
}

func TestDecliningIsNoFailure(t *testing.T) {
	r := newRig(t)
	for name, reason := range map[string]string{"decline": "hard rules today.", "no-kind": "this plugin is not a strategy"} {
		r.install(name)
		r.awaitState(name, Running)
		by, reasons := r.place(name)
		assert.Equal(t, flow.Name, by)
		assert.Contains(t, reasons, reason)
		assert.Zero(t, r.awaitState(name, Running).Failures)
	}
}

func TestFailuresInARowBenchAPluginUntilItsFileChanges(t *testing.T) {
	r := newRig(t, policy{firstDelay: time.Millisecond, strikes: 3, benchTime: time.Hour})
	for _, name := range []string{"exit", "twice"} {
		r.install(name)
		var processes []int
		for range 3 {
			processes = plugintest.Group(r.awaitState(name, Running).PID)
			r.place(name)
		}
		_, reasons := r.place(name)
		assert.Regexp(t, "it is benched until .* after 3 failures in a row. The last time, it", reasons)
		assert.Equal(t, 3, r.awaitState(name, Benched).Calls)
		r.awaitGone(processes)

		r.install(name)
		assert.Zero(t, r.awaitState(name, Running).Failures)
	}
}

func TestDelaysDoubleAndABenchedPluginGetsOneMoreTry(t *testing.T) {
	p := newSupervised(file{}, defaultPolicy, newRig(t).folder.Log, nil)
	for _, delay := range []time.Duration{1, 2, 4, 8, 15 * 60, 15 * 60} {
		p.fail(nil, errFlood)
		assert.Equal(t, delay*time.Second, p.status().Retry.Sub(p.lastStrike))
	}
}

func TestAcceptedAnswerEndsARunOfFailures(t *testing.T) {
	r := newRig(t, policy{firstDelay: time.Millisecond, strikes: 2, benchTime: time.Hour})
	r.install("good")
	for failures := range 4 {
		status := r.await("good", func(s Status) bool { return s.State == Running && s.Failures == failures })
		by, _ := r.place("good")
		assert.Equal(t, "good", by)
		require.NoError(t, syscall.Kill(status.PID, syscall.SIGKILL))
	}
}

func TestWhatAPluginSaysIsKeptShortAndPrintable(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"wordy", "chatty"} {
		r.install(name)
		r.awaitState(name, Running)
		by, reasons := r.place(name)
		assert.Equal(t, name, by)
		assert.Less(t, len(reasons), 10<<10)
		assert.NotContains(t, reasons, "\x1b")
	}
	assert.Contains(t, r.log(), `plugin=chatty line="hello before the handshake"`)
}

func FuzzOutput(f *testing.F) {
	f.Add([]byte("hello\n1|1|unix|/a|grpc|\r\npanic: x"), 7)
	f.Fuzz(func(t *testing.T, content []byte, cut int) {
		o := newOutput(discard, func(error) {})
		w, cut := o.stream(true), min(max(cut, 0), len(content))
		_, _ = w.Write(content[:cut])
		_, _ = w.Write(content[cut:])
		assert.Less(t, len(o.lastWords()), longestLine+100)
		o.close()
		if line, greeted := <-o.handshake; greeted {
			assert.Equal(t, "1", strings.Split(line, "|")[1])
		}
	})
}
