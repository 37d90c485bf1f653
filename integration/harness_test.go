//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
	"github.com/stormvane/stormvane/internal/api"
)

func TestMain(m *testing.M) {
	sandbox.Enter(0)
	os.Exit(m.Run())
}

// harness is a lab whose methods fail the test.
type harness struct {
	*lab.Lab
	t *testing.T
}

func newHarness(t *testing.T, options lab.Options) *harness {
	t.Helper()
	dir, err := os.MkdirTemp("", "stormvane-test-")
	require.NoError(t, err)
	l, err := lab.New(dir, options)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(l.Troubles())
		}
		l.Stop()
		if t.Failed() {
			t.Log("the lab's logs are in", l.LogDir())
		} else {
			_ = os.RemoveAll(dir)
		}
	})
	return &harness{Lab: l, t: t}
}

// installed starts a lab that has Stormvane from its first round.
func installed(t *testing.T, options lab.Options, flags ...string) *harness {
	t.Helper()
	h := newHarness(t, options)
	h.cli(append([]string{"install", "--apply"}, flags...)...)
	require.NoError(t, h.Start(t.Context()))
	return h
}

func nodes(count, slots int) []lab.Node { return slices.Repeat([]lab.Node{{Slots: slots}}, count) }

func (h *harness) cli(args ...string) string {
	h.t.Helper()
	output, err := h.Stormvane(h.t.Context(), args...)
	require.NoError(h.t, err)
	return output
}

func (h *harness) await(what string, check func() error) {
	h.t.Helper()
	require.NoError(h.t, lab.Await(h.t.Context(), what, check))
}

func (h *harness) awaitOutput(text string, args ...string) (output string) {
	h.t.Helper()
	h.await(fmt.Sprintf("%v to print %q", args, text), func() (err error) {
		if output, err = h.Stormvane(h.t.Context(), args...); err == nil && !strings.Contains(output, text) {
			err = errors.New(output)
		}
		return err
	})
	return output
}

func (h *harness) status() (api.Status, error) { return h.Status(h.t.Context()) }

// awaitRounds lets the present optimizer run more rounds: enough, at three, for supervisors to act on a change.
func (h *harness) awaitRounds(count int) {
	h.t.Helper()
	first := 0
	h.await("more rounds", func() error {
		status, err := h.status()
		if err != nil || status.LastRound == nil {
			return errors.Join(errors.New("no round yet"), err)
		}
		if number := status.LastRound.Number; first == 0 || number < first {
			first = number
		}
		if status.LastRound.Number < first+count {
			return errors.New("too few")
		}
		return nil
	})
}

func (h *harness) restartNimbus() {
	h.t.Helper()
	h.KillNimbus()
	require.NoError(h.t, h.StartNimbus(h.t.Context()))
}

func (h *harness) binary() string { return filepath.Join(h.Home, "bin", "stormvane") }

// replaceBinary compiles a package over the installed optimizer, as an upgrade would.
func (h *harness) replaceBinary(buildArgs ...string) {
	h.t.Helper()
	next := h.binary() + ".next"
	output, err := exec.CommandContext(h.t.Context(), "go", append([]string{"build", "-trimpath", "-o", next}, buildArgs...)...).CombinedOutput()
	require.NoError(h.t, err, "%s", output)
	require.NoError(h.t, os.Rename(next, h.binary()))
}

// submit sends a slow word count with two executors in each component.
func (h *harness) submit(name string, workers int, conf lab.Conf) {
	h.t.Helper()
	h.await("a leader to take "+name, func() error {
		return h.Submit(lab.Submission{
			Name: name, Rate: 20, Executors: map[string]int{"sentences": 2, "split": 2, "count": 2},
			Conf: lab.Set(conf, "topology.workers", workers),
		})
	})
}

func (h *harness) awaitTopology(name, what string, done func(lab.Topology) bool) (topology lab.Topology) {
	h.t.Helper()
	h.await(name+" "+what, func() (err error) {
		if topology, err = h.Topology(name); err == nil && !done(topology) {
			err = fmt.Errorf("%+v", topology)
		}
		return err
	})
	return topology
}

// awaitPlaced waits for workers in Nimbus's assignment, and for a scheduler status that holds the text.
func (h *harness) awaitPlaced(name string, workers int, status string) lab.Topology {
	h.t.Helper()
	return h.awaitTopology(name, "to be placed with status "+status, func(t lab.Topology) bool {
		return len(t.Workers) == workers && strings.Contains(t.SchedulerStatus, status)
	})
}

// kill first lets the workers start, because a supervisor crashes if a topology goes while it is fetching that.
// Its other workers would go on, but the next Nimbus to lead would wait ten minutes for it before its first round.
func (h *harness) kill(name string) {
	h.t.Helper()
	h.awaitTopology(name, "to start its workers", func(t lab.Topology) bool { return len(h.WorkerPIDs(t.ID)) >= len(t.Workers) })
	require.NoError(h.t, h.Kill(name))
	h.await(name+" to be gone", func() error {
		cluster, err := h.Cluster()
		if slices.Contains(cluster.Topologies, name) {
			return errors.New("Nimbus still lists it")
		}
		return err
	})
}

// running is a topology at a moment when it processed tuples.
type running struct {
	name string
	lab.Topology
	pids map[string]int
}

// awaitRunning waits until every worker has a process and the count of acked tuples rises.
func (h *harness) awaitRunning(name string) running {
	h.t.Helper()
	last := int64(-1)
	topology := h.awaitTopology(name, "to ack more tuples", func(t lab.Topology) bool {
		rose := last >= 0 && t.Acked > last
		last = t.Acked
		return rose && len(h.WorkerPIDs(t.ID)) == len(t.Workers)
	})
	return running{name: name, Topology: topology, pids: h.WorkerPIDs(topology.ID)}
}

// requireUndisturbed checks that Nimbus is up, and that the same processes still process tuples in the same slots.
func (h *harness) requireUndisturbed(before running) {
	h.t.Helper()
	now := h.awaitRunning(before.name)
	require.True(h.t, h.NimbusAlive())
	require.Equal(h.t, before.Workers, now.Workers)
	require.Equal(h.t, before.pids, now.pids)
}
