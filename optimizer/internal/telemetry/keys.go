package telemetry

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

const tooEarlyForKeys = "its workers have not reported for long enough: ask again in a minute"

// keyReading is the sketches of one report.
type keyReading struct {
	uptime   time.Duration
	sketches []exchange.KeyCounts
}

// keyReadings are a worker's, oldest first. Keys are told by the growth from the first to the last.
type keyReadings []keyReading

// with keeps as many intervals as the other recent figures, however often a worker reports.
func (k keyReadings) with(r *exchange.Report, interval time.Duration) keyReadings {
	if len(k) > 0 && r.Uptime-k[len(k)-1].uptime < interval/2 {
		return k
	}
	old := func(earlier keyReading) bool { return r.Uptime-earlier.uptime > mostSamples*interval+interval/2 }
	return append(slices.DeleteFunc(k, old), keyReading{uptime: r.Uptime, sketches: r.Keys})
}

type inputID struct{ bolt, from, stream string }

// keyedInputs lists all of a topology's, with the cause for each whose keys are unknown.
func (t *Telemetry) keyedInputs(tracked *topology, now time.Time) []skew.KeyedInput {
	candidates := inputsThatMayHaveKeys(tracked.Topology)
	if len(candidates) == 0 {
		return nil
	}
	sums, obstacles := map[inputID]*keySums{}, map[string]string{}
	for _, w := range tracked.workers {
		obstacle := t.obstacleToKeys(w, now)
		if obstacle == "" {
			tracked.addKeys(sums, w)
			continue
		}
		for _, e := range w.Executors {
			obstacles[tracked.componentOf(e.FirstTask)] = obstacle
		}
	}
	var inputs []skew.KeyedInput
	for _, in := range candidates {
		bolt, own := tracked.Component(in.Bolt), sums[inputID{in.Bolt, in.From, in.Stream}]
		switch {
		case obstacles[in.Bolt] != "":
			in.Unknown = obstacles[in.Bolt]
		case (own == nil || len(own.rates) < bolt.Tasks()) && !tracked.Complete():
			in.Unknown = "not every executor has a worker"
		case own == nil && groupingOf(bolt, in.From, in.Stream) == scheduler.Custom:
			continue
		case own == nil || len(own.rates) < bolt.Tasks():
			in.Unknown = fmt.Sprintf("not every task counts keys: a key's hashCode threw, as the worker's log then says, "+
				"or a worker's tasks have over %d keyed inputs", exchange.MostSketches)
		case own.samples < fewestKeySamples:
			in.Unknown = fmt.Sprintf("too few tuples came: %d were sampled in the last %.0f s, and it takes %d", own.samples, own.secs, fewestKeySamples)
		default:
			in.Keys = own.keys()
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// inputsThatMayHaveKeys includes all custom groupings, as only a worker can tell which are by partial keys.
func inputsThatMayHaveKeys(t *scheduler.Topology) (inputs []skew.KeyedInput) {
	for c := range t.Components {
		bolt := &t.Components[c]
		for _, in := range bolt.Inputs {
			mayHaveKeys := in.Grouping == scheduler.Fields || in.Grouping == scheduler.Custom
			if mayHaveKeys && bolt.Kind == scheduler.Bolt && !scheduler.IsStormsStream(in.Stream) {
				inputs = append(inputs, skew.KeyedInput{Bolt: bolt.ID, From: in.From, Stream: cmp.Or(in.Stream, defaultStream)})
			}
		}
	}
	return inputs
}

func (t *Telemetry) obstacleToKeys(w *worker, now time.Time) string {
	switch {
	case w.plugin.last == nil || now.Sub(w.plugin.arrived) > t.staleAfter(scheduler.FromPlugin):
		return fmt.Sprintf("no metrics plugin reports from its worker on %s: unless that has just started, run `stormvane doctor`", w.host)
	case !w.plugin.last.CountsKeys:
		return fmt.Sprintf("the metrics plugin in its worker on %s is too old to count keys: upgrade it there, and restart the worker", w.host)
	case len(w.keys) < 2:
		return tooEarlyForKeys
	default:
		return ""
	}
}

// componentOf is empty for a task that the topology does not have.
func (t *topology) componentOf(task int) string {
	tasks := t.index()
	if task < 0 || task >= len(tasks) || tasks[task].component < 0 {
		return ""
	}
	return t.Components[tasks[task].component].ID
}

// addKeys takes a worker's word only for its own tasks.
func (t *topology) addKeys(sums map[inputID]*keySums, w *worker) {
	type sketchID struct {
		task         int
		from, stream string
	}
	first, last := w.keys[0], w.keys[len(w.keys)-1]
	earlier := make(map[sketchID]*exchange.KeyCounts, len(first.sketches))
	for i, s := range first.sketches {
		earlier[sketchID{s.Task, s.Source, s.Stream}] = &first.sketches[i]
	}
	for i, s := range last.sketches {
		id, from := inputID{t.componentOf(s.Task), s.Source, s.Stream}, earlier[sketchID{s.Task, s.Source, s.Stream}]
		if from == nil || id.bolt == "" || t.index()[s.Task].worker != w {
			continue
		}
		if sums[id] == nil {
			sums[id] = &keySums{rates: map[int]float64{}}
		}
		sums[id].add(from, &last.sketches[i], (last.uptime - first.uptime).Seconds())
	}
}

// KeyedInputs lists a topology's inputs by fields or by partial keys, even while nothing is known of them.
func (p *Measurements) KeyedInputs(t *scheduler.Topology, now time.Time) []skew.KeyedInput {
	if p != nil && p.Topologies[t.ID] != nil && !now.After(p.Expires) {
		return p.Topologies[t.ID].keyed
	}
	inputs := inputsThatMayHaveKeys(t)
	for i := range inputs {
		inputs[i].Unknown = tooEarlyForKeys
	}
	return inputs
}
