package tune_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

var stormsDefaults = knob.Setting{
	knob.SpoutWait: knob.StormsWait, knob.BoltWait: knob.StormsWait, knob.BackpressureWait: knob.StormsWait,
	knob.BoltPolls: "1000", knob.BackpressurePolls: "1000", knob.BoltSleepMillis: "1", knob.SpoutSleepMillis: "1",
	knob.ProducerBatch: "1", knob.TransferBatch: "1", knob.FlushMillis: "1", knob.ReceiveBuffer: "32768",
	knob.TransferBuffer: "1000", knob.SampleRate: "0.05", knob.Pending: "null", knob.Collector: "null",
	knob.SpinMicros: "null", knob.SleepMicros: "null", knob.QueueWaitMillis: "null", knob.CheckMillis: "50",
}

// rig adds a topology's conf to the simulated world, which knows nothing of what settings do.
type rig struct {
	*sim.Sim
	// stored is what Nimbus has, and running what the workers started with.
	stored, running knob.Setting
	// worth is how many times as fast the nodes are under the workers' values.
	worth    func(knob.Setting) float64
	orders   exchange.Orders
	presets  exchange.Presets
	oldJar   bool
	seen     int
	restarts int
}

func cheap() world.Topology {
	return world.Topology{
		Name: "t", Workers: 2, Pending: 5000, Source: world.Source{Drops: true},
		Components: world.Chain(
			world.Component{ID: "read", Executors: 2, CPU: 2 * time.Microsecond},
			world.Component{ID: "work", Executors: 2, CPU: 10 * time.Microsecond},
		),
	}
}

// sleepAndBatchesPay is a world in which the first trial is right.
func sleepAndBatchesPay(s knob.Setting) float64 {
	worth := 1.0
	if s[knob.SleepMicros] == "1000" || s[knob.BoltPolls] == "0" {
		worth *= 1.5
	}
	if s.Number(knob.ProducerBatch) > 1 {
		worth *= 1.4
	}
	return worth
}

func newRig(t *testing.T, topology world.Topology, conf sim.Conf, worth func(knob.Setting) float64) *rig {
	r := &rig{worth: worth, stored: stormsDefaults.With(knob.Setting{knob.Pending: knob.Of(topology.Pending)})}
	r.running = r.stored
	r.Sim = sim.New(t, topology, 1e7, func(c *world.Config) {
		c.Nodes, c.MeasurementNoise = world.Nodes(2, 1, 2), 0.02
		c.Settings = sim.Conf{"stormvane.autoscale": "off", "stormvane.relocate": "off", "stormvane.consolidate": "off"}
		maps.Copy(c.Settings, conf)
	})
	r.OnRequest, r.OnReport = r.showConf, r.stamp
	notesStops := r.OnReply
	r.OnReply = func(reply *exchange.Reply) {
		r.presets = reply.Presets
		notesStops(reply)
	}
	return r
}

func (r *rig) showConf(request *exchange.Request) {
	request.NimbusTunables, request.Validates, request.Tunables = stormsDefaults, true, map[string]map[string]string{}
	for _, t := range request.Topologies {
		request.Tunables[t.ID] = r.stored
	}
}

func (r *rig) stamp(report *exchange.Report) {
	if !r.oldJar {
		report.Stamp = new(r.running[settings.MarkStamp])
	}
}

// step has the workers find a new conf one step after Nimbus shows it.
func (r *rig) step() {
	r.Step()
	if !maps.Equal(r.running, r.stored) {
		r.running, r.restarts = r.stored, r.restarts+1
		for w := range r.Current().Workers {
			r.CrashWorker("t", w)
		}
	}
	for _, w := range r.Writes()[r.seen:] {
		r.override(w.Resize.Conf)
	}
	r.seen = len(r.Writes())
	r.orders = *cmp.Or(r.Leader().Orders(r.Current().ID), &r.orders)
	r.Speed(r.worth(r.effective()))
}

func (r *rig) override(conf map[string]string) {
	r.stored = r.stored.With(conf)
	for _, mark := range []string{settings.MarkStamp, settings.MarkOwners} {
		var text string
		if conf[mark] == "" {
			continue
		}
		require.NoError(r.T, json.Unmarshal([]byte(conf[mark]), &text))
		r.stored[mark] = text
		if text == "" {
			delete(r.stored, mark)
		}
	}
}

func (r *rig) effective() knob.Setting {
	if r.orders.Waits == nil || r.running[knob.BoltWait] != knob.OurWait {
		return r.running
	}
	return r.running.With(knob.Setting{knob.SleepMicros: strconv.Itoa(int(r.orders.Waits.SleepMicros))})
}

func (r *rig) run(d time.Duration) {
	for end := r.Elapsed() + d; r.Elapsed() < end; {
		r.step()
	}
}

func (r *rig) tuning() api.Tuning { return sim.Get[api.Tuning](r, "topologies/t/tuning") }

func (r *rig) until(state api.TuningState) api.Tuning {
	r.T.Helper()
	for end := r.Elapsed() + 4*time.Hour; r.Elapsed() < end; {
		r.step()
		t := r.tuning()
		if t.State == state && !t.Pending {
			return t
		}
	}
	require.FailNow(r.T, "it never was "+string(state), "%s\n%+v", r.Trail(), r.tuning())
	return api.Tuning{}
}

func (r *rig) untilStage(stage string) {
	r.T.Helper()
	for end := r.Elapsed() + time.Hour; !strings.Contains(r.Trail(), " "+stage+": "); r.step() {
		require.Less(r.T, r.Elapsed(), end, r.Trail())
	}
}
