//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// acting lets relocation act. The lab has ten times Storm's rounds, so a node that is away would be blacklisted within seconds.
const acting = quickControl + "stormvane.relocate: act\nblacklist.scheduler.tolerance.count: 10000\n"

// takeAway ends a node before any topology runs.
func (h *harness) takeAway(node, left int) {
	h.t.Helper()
	h.KillNode(node)
	h.await("Nimbus to miss the node", func() error {
		if cluster, err := h.Cluster(); err != nil || cluster.Supervisors != left {
			return errors.Join(errors.New("it does not yet"), err)
		}
		return nil
	})
}

// killAtEachStage kills the optimizer whenever it shows the topology's action at a new stage, until that has ended.
func (h *harness) killAtEachStage(name string) {
	h.t.Helper()
	var killedAt []string
	for len(killedAt) == 0 || slices.Contains([]string{"ordered", "checking", "reverting"}, killedAt[len(killedAt)-1]) {
		h.await("the action's next stage", func() error {
			e, err := h.Explain(h.t.Context(), name)
			if err != nil || e.Action == nil || slices.Contains(killedAt, e.Action.Stage) {
				return errors.Join(fmt.Errorf("the advice is %+v, and the action %+v", e.Advice, e.Action), err)
			}
			killedAt = append(killedAt, e.Action.Stage)
			return nil
		})
		killOptimizer(h)
	}
	h.t.Log("killed the optimizer at:", killedAt)
}

// stages lists those of each action on topology t, as the history has them.
func (h *harness) stages(flags ...string) (stages []string) {
	h.t.Helper()
	history, err := h.History(h.t.Context(), append(flags, "t")...)
	require.NoError(h.t, err)
	require.Empty(h.t, history.Warning)
	for _, e := range history.Entries {
		if e.ActionID != "" && e.State == "" {
			stages = append(stages, e.ActionID+" "+e.Event)
		}
	}
	return stages
}

func TestFullReturningNodeGetsTwoWorkersThoughTheOptimizerIsKilledAtEachStage(t *testing.T) {
	// Without a search, flow makes the six workers alike. Unlike ones would be evened out by their load, and not by their number.
	h := measured(t, lab.Options{Nodes: nodes(3, 4), Conf: acting + "stormvane.action.cooldown.secs: 10\nstormvane.evaluations: 1\n"})
	h.takeAway(2, 2)
	conf := lab.Set(lab.Set(nil, "topology.workers", 6), "topology.stormvane.distribution", "spread")
	h.submitWorkload(lab.Submission{Name: "t", Workload: "SlowHost", Rate: 5, Executors: map[string]int{"numbers": 6, "work": 6}, Conf: conf})
	before := h.awaitRunning("t")
	require.Len(t, slotsOn(before.Topology, 0), 3)
	require.Len(t, slotsOn(before.Topology, 1), 3)

	require.NoError(t, h.StartNode(2))
	h.killAtEachStage("t")
	h.awaitOutput("No placement was found that gives it more", "explain", "t")
	after := h.awaitRunning("t")
	survivors := 0
	for node := range 3 {
		require.Len(t, slotsOn(after.Topology, node), 2)
	}
	for port, pid := range before.pids {
		if after.pids[port] == pid {
			survivors++
		}
	}
	require.Equal(t, 4, survivors)
	require.Contains(t, after.SchedulerStatus, "Placed by the optimizer.")

	t.Log("and then it stops, with the cooldown over")
	h.awaitRounds(15)
	h.requireUndisturbed(after)
	require.Equal(t, []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 kept"}, h.stages())
	t.Log(h.cli("history", "t"))
}

func TestFullHarmIsUndoneAndFailoverInARebalanceKeepsWhatWasOrdered(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(2, 3), Conf: acting + "stormvane.action.cooldown.secs: 600\n"})
	h.takeAway(1, 1)
	conf := lab.Set(lab.Set(lab.Set(nil, "topology.workers", 2), "topology.max.spout.pending", 5), "lab.slow.host", lab.Host(1))
	h.submitWorkload(lab.Submission{Name: "t", Workload: "SlowHost", Rate: 25, Executors: map[string]int{"numbers": 2, "work": 2}, Conf: conf})
	first := h.awaitRunning("t")

	t.Log("a move to a host where the topology crawls goes back")
	require.NoError(t, h.StartNode(1))
	h.killAtEachStage("t")
	trail := []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 reverting", "relocate-1 reverted"}
	h.awaitRounds(1)
	require.Equal(t, trail, h.stages())
	require.Equal(t, first.Workers, h.awaitRunning("t").Workers)
	h.inBrowser(func(p *page) {
		p.view("topology?name=t", `t relocate-1 reverted`, `left alone until`)
		p.view("history", `relocate-1[^\n]*\s+(from[^\n]*\s+)?reverted`)
		p.agreesWithNimbus("t")
	})

	h.cli("drain", lab.Host(1), "--apply")
	h.submit("r", 1, nil)
	h.awaitRunning("r")
	require.Contains(t, h.cli("pause", "r"), "Paused r.")
	steady := h.awaitRunning("t")
	_, err := h.LayOutStandby("stormvane.reports.address: \"127.0.0.1:0\"\n")
	require.NoError(t, err)
	standby, err := h.StartStandby(t.Context())
	require.NoError(t, err)

	t.Log("the leader ends in the middle of a rebalance")
	require.NoError(t, h.RebalanceAfter("r", 1, 5))
	h.StopNimbus()
	// Supervisors know only this seed, which now sends them to the new leader.
	require.NoError(t, h.StartNimbus(t.Context()))
	h.awaitTopology("r", "to end its rebalance", func(r lab.Topology) bool { return r.Status == "ACTIVE" })
	requireIntent := func(flags ...string) {
		status := h.awaitOutput("Moves are paused for r", append([]string{"status"}, flags...)...)
		require.Contains(t, status, lab.Host(1)+" is drained by action drain-2")
		require.Contains(t, status, "Action relocate-1 on t: reverted")
		require.Equal(t, trail, h.stages(flags...))
		h.requireUndisturbed(steady)
	}
	requireIntent("--data-dir", standby)
	h.inBrowser(func(p *page) { p.agreesWithNimbus("t", "r") }, "--data-dir", standby)
	h.inBrowser(func(p *page) {
		p.everyView("t", `This Nimbus is a standby.*The leader is `+lab.StandbyHost)
	}, "--data-dir", h.DataDir())

	t.Log("the new leader freezes and is deposed, and its optimizer lives on")
	elections := strings.Count(h.Log("nimbus"), "Accepting leadership")
	require.NoError(t, h.SignalStandby(syscall.SIGSTOP))
	h.await("the first Nimbus to lead again", func() error {
		if strings.Count(h.Log("nimbus"), "Accepting leadership") == elections {
			return errors.New("it does not yet")
		}
		return nil
	})
	require.NoError(t, h.SignalStandby(syscall.SIGCONT))
	// Within its lease it still takes the order, but that never reaches the record.
	h.await("the deposed optimizer to name the leader", func() error {
		if output, _ := h.Stormvane(t.Context(), "undrain", lab.Host(1), "--apply", "--data-dir", standby); !strings.Contains(output, "The leader is") {
			return errors.New(output)
		}
		return nil
	})
	requireIntent()
	require.Contains(t, h.cli("resume", "r"), "has ended")
}
