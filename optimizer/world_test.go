package optimizer

import (
	"encoding/json"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// world is a Nimbus whose topology runs as fast as its nodes allow, and reports that after each round.
type world struct {
	*nimbus
	cpuMicros []float64
	// input is what the spouts are offered, and speed scales what the nodes allow.
	input, speed float64
	silent       bool
	processes    []process
}

type process struct {
	worker scheduler.Worker
	report *exchange.Report
}

// newWorld has a node of one core and one of three, which share the heavy bolt equally: half of what they could do.
func newWorld(t *testing.T, mode string) *world {
	w := &world{nimbus: &nimbus{rig: newRig(t)}, cpuMicros: []float64{5, 1000, 0}, input: math.Inf(1), speed: 1}
	w.cluster, w.now = ct.Cluster(2, 4), time.Date(2026, 1, 1, 2, 50, 0, 0, time.UTC)
	w.cluster.Supervisors[0].CPUPercent, w.cluster.Supervisors[1].CPUPercent = 100, 300
	topology := ct.Chain("t", 2, 2, 4)
	topology.Components[1].Inputs[0].Grouping = scheduler.Fields
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 0)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 3, 4), ct.Worker("n1", 0, 2, 5, 6)}
	w.cluster.Topologies, w.settings = []scheduler.Topology{topology}, map[string]string{"stormvane.relocate": mode, "stormvane.autoscale": "off"}
	w.options.DataDir = t.TempDir()
	w.restartOptimizer()
	t.Cleanup(func() { w.Optimizer.history.Store.Close() })
	return w
}

func (w *world) topology() *scheduler.Topology { return &w.cluster.Topologies[0] }

// capacity is the rate at which the first node saturates.
func (w *world) capacity() float64 {
	t, micros := w.topology(), map[string]float64{}
	component := t.ComponentIndex()
	for _, worker := range t.Workers {
		for _, e := range worker.Executors {
			micros[worker.Supervisor] += w.cpuMicros[component[e]] / float64(len(t.Components[component[e]].Executors))
		}
	}
	rate := math.Inf(1)
	for _, sup := range w.cluster.Supervisors {
		rate = min(rate, 1e4*sup.CPUPercent/micros[sup.ID])
	}
	return rate * w.speed
}

// step returns the action ids of the workers that the round stopped.
func (w *world) step() []string {
	stopped := w.nimbus.step()
	w.pass()
	var running []process
	for _, worker := range w.topology().Workers {
		p := process{worker: worker}
		for _, old := range w.processes {
			if old.worker.Same(worker) {
				p = old
			}
		}
		load := ct.Steady{Rate: min(w.input, w.capacity()), CPUMicros: w.cpuMicros, HeldBack: w.input > w.capacity()}
		for _, sup := range w.cluster.Supervisors {
			if sup.ID == worker.Supervisor {
				load.Cores = sup.CPUPercent / 100
			}
		}
		if p.report = load.Advance(w.topology(), worker, p.report, 10*time.Second); !w.silent {
			w.Collect(p.report)
		}
		running = append(running, p)
	}
	w.processes = running
	return stopped
}

func (w *world) run(d time.Duration) (stopped []string) {
	for range d / (10 * time.Second) {
		stopped = append(stopped, w.step()...)
	}
	return stopped
}

// until runs up to the round whose reply puts the stage into the record.
func (w *world) until(stage string) (stopped []string) {
	for range 200 {
		stopped = append(stopped, w.step()...)
		var r struct {
			Changes []struct{ Steps []struct{ Stage string } }
		}
		if _ = json.Unmarshal([]byte(w.record), &r); len(r.Changes) > 0 && r.Changes[0].Steps[len(r.Changes[0].Steps)-1].Stage == stage {
			return stopped
		}
	}
	require.FailNow(w.t, "no action reached the stage "+stage, "%+v\n%s", w.explain().Advice, w.record)
	return nil
}

// crash loses all that the optimizer had not written.
func (w *world) crash() {
	w.Optimizer.history.Store.Close()
	w.restartOptimizer()
}

func (w *world) history(query string) (h api.History) {
	code, text := w.call(http.MethodGet, "/api/v1/history?"+query, "")
	require.Equal(w.t, http.StatusOK, code, text)
	require.NoError(w.t, json.Unmarshal([]byte(text), &h))
	return h
}

// stages lists those of the actions in the history.
func (w *world) stages() (stages []string) {
	for _, e := range w.history("").Entries {
		if e.ActionID != "" && e.State == "" {
			stages = append(stages, e.ActionID+" "+e.Event)
		}
	}
	return stages
}

func (w *world) lastReason() string {
	reasons := w.explain().Advice.Reasons
	return reasons[len(reasons)-1]
}
