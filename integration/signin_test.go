//go:build e2e

package integration

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/scheduler"
)

// secured runs the stranger's t with the metrics plugin, and the trusted user's plain without it. Both are then measured.
func secured(t *testing.T, signIn lab.SignIn) *harness {
	h := measured(t, lab.Options{Nodes: nodes(1, 3), SignIn: signIn, Conf: spinningWorkers + "stormvane.scale.quiet.secs: 0\n"})
	for user, s := range map[string]lab.Submission{
		lab.Stranger(): {Name: "t", Rate: 20, Tasks: map[string]int{"count": 2}, Conf: drainsFast(nil)},
		lab.Trusted:    {Name: "plain", Rate: 20, Conf: drainsFast(lab.Conf{"topology.auto.task.hooks": []byte("[]")})},
	} {
		h.await("a leader to take "+s.Name, func() error { return h.SubmitAs(user, s) })
	}
	h.awaitMeasured("t", scheduler.FromPlugin, nil)
	h.awaitMeasured("plain", scheduler.FromNimbus, nil)
	return h
}

// resizeAndTune ends once a worker has started with settings of ours.
func (h *harness) resizeAndTune() {
	h.await("the resize to be taken", func() error { return h.Jump(h.t.Context(), "t", map[string]int{"count": 2}) })
	h.awaitStage("t", "kept")
	require.Equal(h.t, 2, h.awaitRunning("t").Executors()["count"])
	h.cli("scale", "t", "--forget", "--apply")
	h.cli("tune", "t", "--apply")
	trial := h.awaitTuning("to be in a trial", inTrial)
	assert.Contains(h.t, trial.Action.Reasons[0], "Every worker has started anew")
	assert.Equal(h.t, lab.Stranger(), h.awaitRunning("t").Owner)
}

func (h *harness) refusalToCopy(name string) string {
	output, err := h.Stormvane(h.t.Context(), "replace", name, "--owner-agrees", "--apply")
	require.Error(h.t, err)
	return output
}

func TestFullSignInByKerberos(t *testing.T) {
	if !lab.HasKDC() {
		t.Skip("MIT Kerberos is not installed")
	}
	h := secured(t, lab.Kerberos)
	assert.Contains(t, h.refusalToCopy("t"), "it belongs to "+lab.Stranger()+", and nimbus.impersonation.acl does not let")
	findings := h.cli("doctor")
	assert.Contains(t, findings, "t can neither grow beyond its tasks")
	assert.NotContains(t, findings, "plain can neither")
	assert.Contains(t, h.cli("profile", "harvest", "t"), "t")
	h.resizeAndTune()

	t.Log("a copy keeps its owner")
	original := h.awaitRunning("plain")
	h.cli("replace", "plain", "--owner-agrees", "--apply", "--wait")
	copied := h.awaitTopology("plain", "to be the copy", func(t lab.Topology) bool { return t.ID != original.ID && t.Acked > 0 })
	assert.Equal(t, lab.Trusted, copied.Owner)
}

func TestFullSignInByDigest(t *testing.T) {
	h := secured(t, lab.Digest)
	assert.Contains(t, h.refusalToCopy("plain"), "it belongs to daemon, and only under Kerberos")
	_, err := h.Stormvane(t.Context(), "status", "--nimbus", h.NimbusAddress())
	require.ErrorContains(t, err, "uses SASL or Kerberos")
	for user, missing := range map[string]string{lab.Trusted: "to nimbus.admins", "unknown": "cannot sign in to itself"} {
		require.NoError(t, h.WriteLogin("nimbus", user))
		_, err = h.Stormvane(t.Context(), "doctor")
		require.ErrorContains(t, err, missing)
	}
	require.NoError(t, h.WriteLogin("nimbus", lab.Admin))
	h.resizeAndTune()

	t.Log("each of Nimbus's eight threads waits for a client that says nothing")
	for range 12 {
		idle, err := new(net.Dialer).DialContext(t.Context(), "tcp", h.NimbusAddress())
		require.NoError(t, err)
		t.Cleanup(func() { _ = idle.Close() })
	}
	before, err := h.status()
	require.NoError(t, err)
	_, err = h.Stormvane(t.Context(), "doctor")
	require.ErrorContains(t, err, "not answer")
	h.awaitRounds(3)
	after, err := h.status()
	require.NoError(t, err)
	assert.Equal(t, before.Fallbacks, after.Fallbacks, "every round had its plan by the deadline")
}
