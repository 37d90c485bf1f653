// Package trends follows each topology's input, and the CPU of the nodes that no model explains, and forecasts them.
package trends

import (
	"maps"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Outlook is a series' last steps and its next. Nothing modifies it, and nil means that it is unknown.
type Outlook struct {
	// From is when the first of the points begins.
	From time.Time
	Step time.Duration
	// Last is the step before that, and Recent the higher of the last two.
	Last, Recent float64
	forecast.Forecast
	// past holds the steps before From, as they are kept.
	past []float32
}

// Readings yields the latest steps that are known.
func (o *Outlook) Readings(yield func(time.Time, float64) bool) {
	for i := 0; o != nil && i < len(o.past); i++ {
		if o.past[i] >= 0 && !yield(o.From.Add(time.Duration(i-len(o.past))*o.Step), float64(o.past[i])) {
			return
		}
	}
}

// Rise is the highest forecast up to a time that is clearly above the last step, or zero. Noise must restart nothing.
func (o *Outlook) Rise(until time.Time) (peak float64) {
	for _, p := range o.upTo(until) {
		if p.Low > o.Last {
			peak = max(peak, p.Value)
		}
	}
	return peak
}

// Most is what to reckon with before giving capacity up: the recent past, the forecast until late, and its upper bound
// until soon.
func (o *Outlook) Most(soon, late time.Time) float64 {
	peak := o.Recent
	for _, p := range o.upTo(late) {
		peak = max(peak, p.Value)
	}
	for _, p := range o.upTo(soon) {
		peak = max(peak, p.High)
	}
	return peak
}

func (o *Outlook) upTo(until time.Time) []forecast.Point {
	if o == nil {
		return nil
	}
	return o.Points[:min(len(o.Points), max(0, int((until.Sub(o.From)+o.Step-1)/o.Step)))]
}

// Outlooks has those of the topologies by id, in tuples a second, and those of nodes by supervisor, in cores.
type Outlooks struct{ Inputs, Nodes map[string]*Outlook }

// Trends is for one goroutine. Its zero value is ready.
type Trends struct{ inputs, nodes map[string]*series }

// Input is what arrives at a topology's sources where they tell, and else what its spouts emit.
// It is unknown while any executor's figures are.
func Input(o *scheduler.Observation) (rate float64, known bool) {
	if o == nil || o.Completeness < 1 {
		return 0, false
	}
	for i := range o.Components {
		c := &o.Components[i]
		if c.InputRate != nil {
			rate += *c.InputRate
		} else if c.Kind == scheduler.Spout {
			rate += c.EmitRate
		}
	}
	return rate, true
}

// Observe takes the measurements of one interval. Fitting a long history takes time, and is put off once hurry is true.
func (t *Trends) Observe(
	s *scheduler.Snapshot, p *telemetry.Measurements, c *settings.Control, hurry func() bool,
) Outlooks {
	unmodelled, cores := map[string]bool{}, map[string]float64{}
	for i := range s.Topologies {
		topology := &s.Topologies[i]
		for w := 0; w < len(topology.Workers) && topology.Costs == nil && c.Consolidation.Mode != scheduler.Off; w++ {
			unmodelled[topology.Workers[w].Supervisor] = true
		}
	}
	for _, n := range p.Nodes {
		if unmodelled[n.Supervisor] && n.UsedCores != nil {
			cores[n.Supervisor] = *n.UsedCores - n.PollingCores
		}
	}
	if t.inputs == nil {
		t.inputs = map[string]*series{}
	}
	if t.nodes == nil {
		t.nodes = map[string]*series{}
	}
	maps.DeleteFunc(t.nodes, func(id string, _ *series) bool { return !unmodelled[id] })
	followed := t.claim(s, stepSecs(c))
	byFamily, byID := follow(t.inputs, readInputs(followed, p), true, p.Time, c, hurry), map[string]*Outlook{}
	for _, topology := range followed {
		byID[topology.ID] = byFamily[topology.FirstName()]
	}
	// A node's load changes with its workers, so its seasons would say little.
	return Outlooks{Inputs: byID, Nodes: follow(t.nodes, cores, false, p.Time, c, hurry)}
}

func stepSecs(c *settings.Control) int64 {
	return int64(max(c.Forecasting.Step, c.Interval) / time.Second)
}

func follow(
	all map[string]*series, readings map[string]float64, seasonal bool, now time.Time, c *settings.Control,
	hurry func() bool,
) map[string]*Outlook {
	step := stepSecs(c)
	horizon := max(c.Forecasting.Horizon+c.Consolidation.WakeTime, c.Consolidation.Stay)
	for name := range readings {
		if all[name] == nil || all[name].StepSecs != step {
			all[name] = &series{Kept: Kept{StepSecs: step}}
		}
	}
	outlooks := make(map[string]*Outlook, len(all))
	for name, s := range all {
		changed := s.advance(now)
		reading, fresh := readings[name]
		if fresh {
			s.sum, s.readings = s.sum+reading, s.readings+1
		} else if changed && s.abandoned() {
			delete(all, name)
			continue
		}
		if !c.Forecasting.Enabled {
			s.forecaster = nil
		} else if s.forecaster == nil && !hurry() {
			s.start(name, seasonal)
			changed = true
		}
		if changed {
			s.look(horizon)
		}
		outlooks[name] = s.outlook
	}
	return outlooks
}

// Kept is the topologies' series. They are valid until the next observation.
func (t *Trends) Kept() map[string]Kept {
	kept := make(map[string]Kept, len(t.inputs))
	for name, s := range t.inputs {
		kept[name] = s.Kept
	}
	return kept
}

// Recall takes those of an earlier process.
func (t *Trends) Recall(kept map[string]Kept) {
	t.inputs = map[string]*series{}
	for name, k := range kept {
		if k.StepSecs > 0 {
			t.inputs[name] = &series{Kept: k}
		}
	}
}
