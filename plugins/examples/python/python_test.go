package python

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/plugins/conformance"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/scheduler"
)

func TestPluginInPythonConformsAndSpreadsOverRacks(t *testing.T) {
	if exec.CommandContext(t.Context(), "python3", "-c", "import grpc, grpc_tools").Run() != nil {
		t.Skip("python3 lacks gRPC: pip install grpcio grpcio-tools")
	}
	dir := t.TempDir()
	compile := exec.CommandContext(t.Context(), "python3", "-m", "grpc_tools.protoc", "-I../..", "--python_out="+dir, "plugin.proto")
	output, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", output)
	script, err := os.ReadFile("rack-spread")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rack-spread"), script, 0o700))
	plugin := host.Open(filepath.Join(dir, "rack-spread"), slog.Default())
	defer plugin.Close()
	require.NoError(t, conformance.Run(t.Context(), plugin, conformance.Options{Cases: 200}).Err())

	s := ct.Cluster(5, 2)
	s.Supervisors[3].Rack, s.Supervisors[4].Rack = "second", "third"
	s.Topologies = []scheduler.Topology{ct.Chain("a", 3, 3, 3), ct.Chain("b", 3, 3, 3)}
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{"python": plugin}, Default: "python"}.Run(s)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"n0": 1, "n3": 1, "n4": 1}, ct.WorkersOn(plan.Decisions[0].Start))
	assert.Equal(t, map[string]int{"n1": 1, "n3": 1, "n4": 1}, ct.WorkersOn(plan.Decisions[1].Start))
}
