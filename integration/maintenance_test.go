//go:build e2e

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
)

// maintained has Storm's own blacklist settings.
const maintained = "stormvane.metrics.interval.secs: 2\nstormvane.action.settle.secs: 4\nstormvane.scale.quiet.secs: 0\n" +
	"stormvane.autoscale: \"off\"\nstormvane.relocate.ceiling: act\nblacklist.scheduler.tolerance.count: 3\n"

// patch takes an empty node away until Storm has blacklisted it.
func (h *harness) patch(node, nodes int) {
	h.t.Helper()
	reports := func() int { return strings.Count(h.Log("nimbus"), "to blacklist. The bad slot history") }
	before := reports()
	h.StopNode(node)
	h.await("Storm to blacklist the node", func() error {
		if reports() == before {
			return errors.New("it has not")
		}
		return nil
	})
	require.NoError(h.t, h.StartNode(node))
	h.await("the node to be back", func() error {
		cluster, err := h.Cluster()
		if cluster.Supervisors != nodes {
			return errors.Join(errors.New("it is not"), err)
		}
		return nil
	})
}

// evenOut approves moves until each node has two workers. One that also gives more room is advised for that gain.
func (h *harness) evenOut(nodes int, names ...string) {
	h.t.Helper()
	h.await("the workers to be spread evenly", func() error {
		var advice api.Proposals
		require.NoError(h.t, json.Unmarshal([]byte(h.cli("advice", "--json")), &advice))
		for _, p := range advice.Proposals {
			if p.Policy == "relocate" && p.Obstacle == "" {
				output, err := h.Stormvane(h.t.Context(), "advice", "approve", p.ID, "--wait")
				h.t.Log(output, err)
			}
		}
		workers := make([]int, nodes)
		for _, name := range names {
			topology, err := h.Topology(name)
			require.NoError(h.t, err)
			for node := range workers {
				workers[node] += len(slotsOn(topology, node))
			}
		}
		if fmt.Sprint(workers) != "[2 2 2]" {
			return fmt.Errorf("the nodes have %v, and the advice is %+v", workers, advice)
		}
		return nil
	})
}

func TestFullDrainPatchAndUndrainEveryHostInTurn(t *testing.T) {
	const count = 3
	h := installed(t, lab.Options{Nodes: nodes(count, 3), Conf: maintained})
	h.submit("advised", 3, drainsFast(nil))
	h.submit("acting", 3, lab.Set(drainsFast(nil), "topology.stormvane.relocate", "act"))
	for node := range count {
		h.awaitRunning("advised")
		h.awaitRunning("acting")
		h.cli("drain", lab.Host(node), "--pause", "0s", "--batch", "3", "--apply", "--wait")
		h.awaitRounds(3)
		h.patch(node, count)
		h.cli("undrain", lab.Host(node), "--apply")
	}
	h.evenOut(count, "advised", "acting")
	h.awaitRunning("advised")
	h.awaitRunning("acting")

	t.Log("a drain that is blocked")
	h.cli("pause")
	output, err := h.Stormvane(t.Context(), "drain", lab.Host(0), "--apply", "--wait")
	require.Error(t, err)
	assert.Contains(t, output, "is not empty: moves are paused")
	assert.Contains(t, h.cli("status"), "is blocked")
}
