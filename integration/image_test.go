//go:build e2e

package integration

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/scheduler"
)

var anyCertificate = &tls.Config{InsecureSkipVerify: true}

func TestFullImageRunsFromItsFilesAloneAndKeepsTenantsApart(t *testing.T) {
	h := newHarness(t, lab.Options{Nodes: nodes(1, 1), Image: true, Unprivileged: true, Conf: quickControl})
	printed, err := h.BuildImage(t.Context())
	require.NoError(t, err)
	require.NoDirExists(t, h.DataDir(), "the image holds no secret")
	require.NoDirExists(t, filepath.Join(h.Home, bundle.CredentialsFolder))

	shipped, err := stormyaml.Read("../ops/docker/storm.yaml")
	require.NoError(t, err)
	var flags []string
	for _, setting := range regexp.MustCompile(`(?m)^  (\S+)=(\S+)$`).FindAllStringSubmatch(printed, -1) {
		assert.Equal(t, setting[2], shipped.Values[setting[1]])
		h.Overrides = append(h.Overrides, strings.TrimSpace(setting[0]))
	}
	reports := fmt.Sprint("127.0.0.1:", lab.FreePort())
	h.Overrides = append(h.Overrides, "stormvane.reports.address="+reports, fmt.Sprint("stormvane.http.address=0.0.0.0:", lab.FreePort()))
	for _, override := range h.Overrides {
		flags = append(flags, "-c", override)
	}
	require.NoError(t, h.Start(t.Context()))
	h.await("the sample to be taken", func() error { return h.RunJar(h.Path("sample/sample.jar"), "Sample") })
	id := h.awaitMeasured("sample", scheduler.FromPlugin, nil).ID
	assert.Contains(t, h.cli(append([]string{"doctor"}, flags...)...), "New topologies get the metrics hook")

	link := regexp.MustCompile(`https://\S+`).FindString(h.cli("dashboard"))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
	require.NoError(t, err)
	page, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: anyCertificate}}).Do(request)
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	assert.Equal(t, http.StatusOK, page.StatusCode)
	h.reportForAnother(reports, id)
}

// reportForAnother tries the sample's secret on another topology, and the bundles' token on the sample.
func (h *harness) reportForAnother(address, id string) {
	t, ctx := h.t, h.t.Context()
	var secret string
	require.NoError(t, json.Unmarshal(h.confOf("sample")["stormvane.reports.secret"], &secret))
	identity, err := bundle.LoadIdentity(datadir.Dir(h.DataDir()))
	require.NoError(t, err)
	for topology, bySecret := range map[string]bool{"another-1-1": true, id: false} {
		conn, err := (&tls.Dialer{Config: anyCertificate}).DialContext(ctx, "tcp", address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		client, err := bridge.NewReportClient(ctx, conn, identity.Token)
		if bySecret {
			client, err = bridge.NewProvenClient(ctx, conn, identity.Pair.Certificate[0], id, secret)
		}
		require.NoError(t, err)
		_, err = client.Send(ctx, &exchange.Report{Topology: topology})
		require.Error(t, err)
	}
	status, err := h.status()
	require.NoError(t, err)
	assert.EqualValues(t, 2, status.Reports.Rejected["foreign"])

	logs, _ := filepath.Glob(filepath.Join(h.LogDir(), "workers-artifacts", id, "*", "worker.log"))
	require.Len(t, logs, 1)
	worker, err := os.ReadFile(logs[0])
	require.NoError(t, err)
	for _, text := range []string{string(worker), h.Log("nimbus"), h.Log("supervisor-1"), h.cli("snapshot")} {
		assert.NotContains(t, text, secret)
	}
}
