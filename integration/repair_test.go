//go:build e2e

package integration

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// Sums of these requests depend on their order, and a supervisor restarts a worker whose sum changes.
const fractionalRequests = "topology.component.cpu.pcore.percent: 10.1\ntopology.acker.cpu.pcore.percent: 0.7\n"

const quickLoss = "nimbus.task.launch.secs: 45\nnimbus.task.timeout.secs: 20\n" +
	"storm.zookeeper.session.timeout: 10000\ntopology.message.timeout.secs: 10\n"

func TestFullLostNodeIsRepairedWithoutTouchingTheSurvivor(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(3, 2), Conf: quickLoss + fractionalRequests})
	h.submit("t", 2, nil)
	before := h.awaitRunning("t")
	slots := slices.Sorted(maps.Keys(before.Workers))
	lost, survivor := slots[0], slots[1]
	h.KillNode(slices.IndexFunc([]int{0, 1, 2}, func(node int) bool { return strings.HasPrefix(lost, lab.Host(node)+":") }))

	h.awaitOutput("repaired by", "explain", "t")
	h.awaitTopology("t", "to leave the lost node", func(t lab.Topology) bool { return len(t.Workers) == 2 && t.Workers[lost] == nil })
	after := h.awaitRunning("t")
	_, port, _ := strings.Cut(survivor, ":")
	require.Equal(t, before.Workers[survivor], after.Workers[survivor])
	require.Equal(t, before.pids[port], after.pids[port])
}

func TestFullLostNodeOfAFullClusterIsSurvivedAndItsWorkerRegained(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 1), Conf: quickLoss + quickControl + "stormvane.relocate: act\n"})
	h.submit("t", 2, nil)
	h.awaitRunning("t")
	h.KillNode(1)

	t.Log("it runs whole on the worker that remains")
	h.awaitOutput("repacked by", "explain", "t")
	h.awaitPlaced("t", 1, "in 1 worker on 1 supervisor")
	h.awaitRunning("t")

	t.Log("and gets its second worker back with the node")
	require.NoError(t, h.StartNode(1))
	h.awaitPlaced("t", 2, "in 2 workers on 2 supervisors")
	h.awaitRunning("t")
	h.awaitOutput("Nimbus shows the new workers", "history", "t")
	require.Subset(t, h.stages(), []string{"regain-1 ordered", "regain-1 checking"})
	t.Log(h.cli("history", "t"))
}

func TestFullRebalanceIsAnsweredInItsOwnRound(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 1), Conf: fractionalRequests})
	h.submit("t", 2, nil)
	before := h.awaitRunning("t")
	h.submit("waiting", 1, nil)
	h.awaitPlaced("waiting", 0, "7 of 7 executors wait for a slot: 2 supervisors full.")

	t.Log("a rebalance that changes nothing restarts nothing, and loses no slot to the waiting topology")
	require.NoError(t, h.Rebalance("t", 2, nil))
	h.awaitOutput("It keeps 2 of the 2 workers as before.", "explain", "t")
	h.awaitRounds(3)
	h.requireUndisturbed(before)

	t.Log("one that shrinks the topology frees a slot")
	require.NoError(t, h.Rebalance("t", 1, map[string]int{"split": 1}))
	h.awaitPlaced("t", 1, "7 executors in 1 worker")
	h.awaitPlaced("waiting", 1, "Placed by")
	h.awaitRunning("t")
}
