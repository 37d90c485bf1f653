//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/scheduler"
)

// quickControl makes the optimizer measure, judge and act within seconds.
const quickControl = "stormvane.metrics.interval.secs: 1\nstormvane.action.settle.secs: 2\nstormvane.action.cooldown.secs: 1\n"

// measured starts a lab whose topologies get the metrics plugin.
func measured(t *testing.T, options lab.Options) *harness {
	t.Helper()
	h := newHarness(t, options)
	require.NoError(t, h.InstallPlugin(t.Context()))
	require.NoError(t, h.Start(t.Context()))
	return h
}

func (h *harness) submitWorkload(s lab.Submission) {
	h.t.Helper()
	h.await("a leader to take "+s.Name, func() error { return h.Submit(s) })
}

// awaitMeasured waits for a complete observation from the source, of which check finds no fault.
func (h *harness) awaitMeasured(name string, source scheduler.Source, check func(api.Explanation) error, flags ...string) (e api.Explanation) {
	h.t.Helper()
	h.await(fmt.Sprint(name, " to be measured by ", source), func() (err error) {
		switch e, err = h.Explain(h.t.Context(), name, flags...); {
		case err != nil:
			return err
		case e.Observation == nil || e.Observation.Source != source || e.Observation.Completeness < 1 || e.Observation.Rate == 0:
			return fmt.Errorf("its load is %+v", e.Load)
		case check == nil:
			return nil
		default:
			return check(e)
		}
	})
	return e
}

func within(what string, figure, truth, tolerance float64) error {
	if !(math.Abs(figure/truth-1) <= tolerance) {
		return fmt.Errorf("%s is %.4g, and should be %.4g", what, figure, truth)
	}
	return nil
}

func stream(o *scheduler.Observation, from, to string) scheduler.StreamLoad {
	for _, s := range o.Streams {
		if s.From == from && s.To == to {
			return s
		}
	}
	return scheduler.StreamLoad{}
}

func (h *harness) scrape() string {
	h.t.Helper()
	request, err := http.NewRequestWithContext(h.t.Context(), http.MethodGet, h.Addresses()[2][1]+"/metrics", nil)
	require.NoError(h.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(h.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(h.t, err)
	return string(body)
}

// The spouts are paced, and catch up after a stall of the machine. So each figure must hold in one and the same window, but not in the first.
func TestPluginMeasuresWhatIsKnownToBeTrue(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(2, 2), Conf: "stormvane.metrics.interval.secs: 4\nstormvane.action.settle.secs: 1\n"})
	h.submitWorkload(lab.Submission{
		Name: "words", Rate: 250, Executors: map[string]int{"sentences": 2, "split": 2, "count": 2},
		Conf: lab.Set(lab.Set(nil, "topology.workers", 2), "topology.stormvane.distribution", "spread"),
	})

	t.Log("counts, destinations and sizes")
	words := h.awaitMeasured("words", scheduler.FromPlugin, func(e api.Explanation) error {
		o := e.Observation
		return errors.Join(within("the rate", o.Rate, 500, 0.02), within("the acks", o.Component("sentences").AckRate, 500, 0.02),
			within("the words sent", stream(o, "split", "count").Rate, 3000, 0.02), within("the words counted", o.Component("count").ExecuteRate, 3000, 0.02),
			within("the ackers' tuples", o.Component(scheduler.AckerID).ExecuteRate, 8*500, 0.02))
	})
	keyed := stream(words.Observation, "split", "count")
	require.Len(t, keyed.ToWorkers, 2)
	require.InDeltaSlice(t, []float64{0.5, 0.5}, keyed.TaskShares, 0.05)
	require.InDelta(t, 0.5, *keyed.RemoteRate/keyed.Rate, 0.05)
	require.InDelta(t, 10, *keyed.Bytes, 3)
	require.NotNil(t, words.Observation.Component("count").Executors[0].QueueFill)
	require.NotNil(t, words.Observation.Component("sentences").Executors[0].Backpressured)
	require.Regexp(t, `words +[a-z ]+ +2 +8 +0 +\d+\.\d +\S.*% busy`, h.cli("status"))
	metrics := h.scrape()
	require.Contains(t, metrics, `stormvane_component_executed_per_second{component="count",topology="words"}`)
	require.Regexp(t, `stormvane_node_memory_bytes\{host="127.0.0.2",supervisor="\S+"\} [1-9]`, metrics)
	require.Contains(t, metrics, `stormvane_reports_total{result="absurd"} 0`)
	h.kill("words")

	t.Log("CPU and blocked time, with Storm's own way of waiting, which burns CPU")
	known := lab.Submission{Name: "known", Workload: "KnownCost", Rate: 150, Conf: lab.Set(nil, "topology.bolt.wait.progressive.level2.count", 1000)}
	h.submitWorkload(known)
	costs := h.awaitMeasured("known", scheduler.FromPlugin, func(e api.Explanation) error {
		if e.Costs == nil {
			return errors.New("it has no costs yet")
		}
		return errors.Join(within("burn's CPU", e.Costs.Components["burn"].CPUMicros, 2000, 0.15),
			within("nap's blocked time", e.Costs.Components["nap"].BlockedMicros, 4000, 0.4))
	}).Costs
	t.Logf("%+v", costs.Components)
	require.Less(t, costs.Components["nap"].CPUMicros, 1000.0)
	require.Less(t, costs.Components[scheduler.AckerID].CPUMicros, 200.0, "polling is no cost of a tuple")

	t.Log("costs are remembered by name, through a restart of the optimizer")
	h.kill("known")
	killOptimizer(h)
	h.awaitRounds(2)
	known.Conf = lab.Conf{"topology.auto.task.hooks": []byte("[]")}
	h.submitWorkload(known)
	h.awaitOutput("tuples a second, limited by the threads of nap", "history", "known", "--limit", "1")

	t.Log("without the plugin, Nimbus's statistics serve")
	h.awaitMeasured("known", scheduler.FromNimbus, func(e api.Explanation) error { return within("the rate", e.Load.Rate, 150, 0.15) })
	require.Contains(t, h.cli("status"), "known: The figures are Storm's own, which are less exact")
}

func TestFullCrashLoopIsNamedAndUninstallKeepsTheJarWhileItIsInUse(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(1, 2), Conf: quickControl})
	h.submitWorkload(lab.Submission{Name: "hooked", Workload: "Crashing", Rate: 20})
	h.submitWorkload(lab.Submission{Name: "plain", Workload: "Crashing", Rate: 40, Conf: lab.Conf{"topology.auto.task.hooks": []byte("[]")}})
	for _, name := range []string{"hooked", "plain"} {
		h.awaitOutput("A worker of "+name+" keeps crashing on "+lab.Host(0), "status")
		h.awaitOutput(name+": crash loop", "history", "--host", lab.Host(0))
	}
	require.Regexp(t, `stormvane_worker_restarts_total\{host="127.0.0.2",topology="hooked"\} [3-9]`, h.scrape())

	jar := filepath.Join(h.Home, bundle.JarPath)
	require.Contains(t, h.cli("uninstall", "--apply"), "stays, because its hook is named by: hooked, the running Nimbus.")
	require.FileExists(t, jar)
	conf, err := os.ReadFile(h.ConfFile())
	require.NoError(t, err)
	require.NotContains(t, string(conf), "MetricsHook")
	require.NoError(t, h.Kill("hooked"))
	h.restartNimbus()
	h.awaitOutput("remove "+jar, "uninstall", "--apply")
	require.NoFileExists(t, jar)
	require.NoDirExists(t, filepath.Join(h.Home, bundle.CredentialsFolder))
}
