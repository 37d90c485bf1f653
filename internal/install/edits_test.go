package install

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/stormhome"
)

const ras = "storm.scheduler: org.apache.storm.scheduler.resource.ResourceAwareScheduler\n"

func TestDiffShowsOnlyTheLinesThatChange(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		o := setUp(t, strings.ReplaceAll("a.password: secret\n"+ras+"b.password: secret", "\n", end))
		for _, c := range []*Change{install(t, o), uninstall(t, o)} {
			assert.Contains(t, c.Diff, stormhome.SchedulerClass)
			assert.NotContains(t, c.Diff, "secret")
		}
	}
}

func TestUninstallKeepsWhatTheAdminWroteOnAMarkedLine(t *testing.T) {
	const hook = `"` + stormhome.HookClass + `"`
	for name, c := range map[string]struct{ from, to, key, kept string }{
		"a further hook":    {hook, hook + `, "my.Second"`, stormhome.KeyHooks, `["my.First","my.Second"]`},
		"another validator": {stormhome.ValidatorClass, "my.Validator", stormhome.KeyValidator, "my.Validator"},
		"another packing":   {"packing: resources", "packing: workers", "stormvane.packing", "workers"},
		"a port":            {":7628", ":7000", "stormvane.reports.address", "0.0.0.0:7000"},
	} {
		t.Run(name, func(t *testing.T) {
			o, _ := setUpWithPlugin(t, ras+stormhome.KeyHooks+":\n  - my.First\n")
			install(t, o)
			o.Hooks = new(true)
			install(t, o)
			conf := read(t, o.Home.ConfFile)
			require.Equal(t, 1, strings.Count(conf, c.from))
			write(t, o.Home.ConfFile, strings.Replace(conf, c.from, c.to, 1))
			uninstall(t, o)
			assert.Equal(t, c.kept, values(t, o)[c.key])
			assert.Contains(t, values(t, o)[stormhome.KeyScheduler], "ResourceAwareScheduler")
		})
	}
}

func TestReplacingRASNamesTheSettingsThatWouldBeLost(t *testing.T) {
	for conf, lost := range map[string]string{
		"topology.isolate.machines: 2":                              "topology.isolate.machines",
		"resource.aware.scheduler.priority.strategy: my.Priorities": "resource.aware.scheduler.priority.strategy",
		"stormvane.packing: workers":                                "hard limits",
	} {
		o := setUp(t, ras+conf)
		_, err := Install(o)
		require.ErrorContains(t, err, lost)
		o.Force = true
		assert.Contains(t, strings.Join(install(t, o).Notes, " "), lost)
	}
}

func TestUninstallWakesTheReleasedHosts(t *testing.T) {
	dataDir, woken := t.TempDir(), t.TempDir()
	o := setUp(t, "stormvane.data.dir: "+dataDir+"\nstormvane.node.wake.command: [touch, '"+woken+"/{host}']\n")
	install(t, o)
	c, err := Uninstall(t.Context(), o.Home)
	require.NoError(t, err)
	require.Error(t, c.PlanWaking(t.Context(), o.Home), "no optimizer runs")

	optimizer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"leading": true, "hosts": [{"host": "a", "stage": "released"}, {"host": "b", "stage": "in use"}]}`))
	}))
	defer optimizer.Close()
	_, err = datadir.Dir(dataDir).EnsureToken(datadir.APIToken)
	require.NoError(t, err)
	_, err = datadir.Dir(dataDir).Announce(optimizer.Listener.Addr().String(), "")
	require.NoError(t, err)
	require.NoError(t, c.PlanWaking(t.Context(), o.Home))
	require.NoError(t, c.WakeHosts(t.Context()))
	hosts, err := os.ReadDir(woken)
	require.NoError(t, err)
	require.Len(t, hosts, 1)
	assert.Equal(t, "a", hosts[0].Name())
}
