//go:build e2e

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/internal/testkit/testcert"
)

func (h *harness) keytool(store string, args ...string) []byte {
	h.t.Helper()
	tool := filepath.Join(filepath.Dir(lab.Java()), "keytool")
	output, err := exec.CommandContext(h.t.Context(), tool, append(args, "-keystore", store, "-storepass", "changeit", "-noprompt")...).Output()
	require.NoError(h.t, err, "%s", output)
	return output
}

func TestFullStatusAssessesAClusterWithNothingInstalled(t *testing.T) {
	dir, port := t.TempDir(), lab.FreePort()
	keys, trust, serverCert := filepath.Join(dir, "keys.p12"), filepath.Join(dir, "trust.p12"), filepath.Join(dir, "server.pem")
	h := newHarness(t, lab.Options{Nodes: nodes(1, 1), Conf: fmt.Sprintf("nimbus.thrift.tls.port: %d\n"+
		"nimbus.thrift.tls.server.keystore.path: %s\nnimbus.thrift.tls.server.keystore.password: changeit\n"+
		"nimbus.thrift.tls.server.truststore.path: %s\nnimbus.thrift.tls.server.truststore.password: changeit\n", port, keys, trust)})
	clientCert, clientKey := testcert.Write(t)
	h.keytool(keys, "-genkeypair", "-keyalg", "RSA", "-dname", "CN=nimbus", "-ext", "SAN=ip:127.0.0.1")
	require.NoError(t, os.WriteFile(serverCert, h.keytool(keys, "-exportcert", "-rfc"), 0o600))
	h.keytool(trust, "-importcert", "-file", clientCert)
	require.NoError(t, h.Start(t.Context()))
	h.submit("t", 1, nil)

	// Two spouts emit 20 sentences a second each. Storm's count starts a moment after its clock, so the rate nears that from below.
	h.await("the true rate", func() error {
		var report assess.Report
		require.NoError(t, json.Unmarshal([]byte(h.cli("status", "--json", "--nimbus", h.NimbusAddress())), &report))
		require.Equal(t, h.NimbusAddress(), report.Leader)
		if got := report.Topologies[0]; got.Rate == nil || *got.Rate < 34 || *got.Rate > 46 {
			return errors.New(h.cli("status", "--nimbus", h.NimbusAddress()))
		}
		return nil
	})
	t.Log(h.cli("status", "--nimbus", h.NimbusAddress()))
	secure := fmt.Sprint("127.0.0.1:", port)
	_, err := h.Stormvane(t.Context(), "status", "--nimbus", secure, "--tls-ca", serverCert, "--tls-cert", clientCert, "--tls-key", clientKey)
	if err != nil {
		// Storm's TLS server gets past the handshake, and then calls a method that newer JDKs have dropped.
		require.Contains(t, h.Log("nimbus"), "getPeerCertificateChain")
		require.ErrorContains(t, err, "on every TLS call")
	}
	_, err = h.Stormvane(t.Context(), "status", "--nimbus", secure, "--tls-ca", serverCert)
	require.ErrorContains(t, err, "certificate")
	_, err = h.Stormvane(t.Context(), "status", "--nimbus", secure)
	require.ErrorContains(t, err, "expects TLS")
}
