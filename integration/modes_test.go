//go:build e2e

package integration

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/testkit/testcert"
)

func TestFullShadowModeOnlyRecordsUntilItGoesLive(t *testing.T) {
	const ras = "org.apache.storm.scheduler.resource.ResourceAwareScheduler"
	h := installed(t, lab.Options{Nodes: nodes(2, 2), Conf: "storm.scheduler: " + ras + "\n"}, "--shadow")
	h.submit("t", 1, nil)
	// The ResourceAwareScheduler ignores topology.workers: the executors exceed its heap cap for one worker.
	h.awaitPlaced("t", 2, "Fully Scheduled by")
	before := h.awaitRunning("t")
	explanation := h.awaitOutput("(shadow)", "explain", "t")
	require.Contains(t, explanation, "Stormvane's new workers:")
	require.Contains(t, explanation, "All workers after the other scheduler's round:")
	require.Contains(t, h.cli("status"), "Shadow mode: "+ras+" decides")
	h.inBrowser(func(p *page) {
		p.view("shadow", `Stormvane would have\s+Size\s+\d workers? on`, `ResourceAwareScheduler did\s+Size\s+2 workers on`, `sentences × \d`)
	})

	h.cli("install", "--live", "--apply")
	h.restartNimbus()
	h.awaitPlaced("t", 2, "Stormvane: 8 executors in 2 workers")
	h.awaitRounds(3)
	h.requireUndisturbed(before)
}

func TestFullSeparateOptimizerOverTLS(t *testing.T) {
	certFile, keyFile := testcert.Write(t)
	h := installed(t, lab.Options{Nodes: nodes(1, 2), Conf: fmt.Sprintf(
		"stormvane.optimizer.address: \"127.0.0.1:%d\"\nstormvane.tls.cert.file: %q\nstormvane.tls.key.file: %q\n",
		lab.FreePort(), certFile, keyFile)})
	h.submit("early", 1, nil)
	h.awaitPlaced("early", 1, "Placed by the fallback, because the optimizer's token cannot be read")

	serve := exec.CommandContext(t.Context(), h.binary(), "serve", "--storm-home", h.Home)
	require.NoError(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	h.awaitRounds(1)
	h.submit("late", 1, lab.Set(nil, "topology.stormvane.strategy", "idp"))
	h.awaitPlaced("late", 1, "Placed by idp.")
	require.Zero(t, h.OptimizerPID())
}
