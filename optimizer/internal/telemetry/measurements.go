package telemetry

import (
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/scheduler"
)

// Measurements is all that was known at one moment. Nothing modifies it, so a round can read it without waiting.
type Measurements struct {
	Time time.Time
	// Expires is when its loads no longer count as known.
	Expires time.Time
	// Topologies is by id, Costs by topology name, and CPU by supervisor.
	Topologies map[string]*Measured
	Costs      map[string]Remembered
	Nodes      []scheduler.NodeLoad
	CPU        map[string]*scheduler.MeasuredCPU

	jars map[string]jar
	// byOwner is nil while all topologies have the same one.
	byOwner map[string]nodeFigures
}

// Measured is one topology.
type Measured struct {
	// Observation is nil if no worker has fresh figures.
	Observation *scheduler.Observation
	// Settled means that the observation is complete, and of workers that have warmed up.
	Settled bool
	// Steady is nil until several observations in a row were complete, and of workers that had settled.
	Steady *Steady
	// Restarts counts, by host, those that nobody ordered, since the optimizer started. CrashLoops lists hosts.
	Restarts   map[string]int
	CrashLoops []string
	Silences   []Silence
	// Untracked means that a spout was last seen to emit without message ids, so that nothing replays its tuples.
	Untracked bool
	// TimeoutRate is the spouts' tuples a second that failed of late, beyond those that bolts failed.
	TimeoutRate float64
	// Dials is nil unless every worker has fresh figures from a jar that can be tuned.
	Dials *Dials
	// Samples are of the latest settled observations in a row, oldest first.
	Samples []Sample

	keyed []skew.KeyedInput
}

// Steady is the gist of one settled observation, or the mean of several.
type Steady struct {
	Rate, Failed  float64
	LatencyMillis float64
	// Saturated includes having a backlog.
	Busy, Saturated bool
}

// Goodput is the rate of the tuples that do not fail.
func (s *Steady) Goodput() float64 { return max(0, s.Rate-s.Failed) }

// Half a minute to a minute at the default interval: enough for a pause or a burst not to decide anything.
const fewestSamples, mostSamples = 3, 6

// Observe works out the present rates, and learns costs from them. Call it once in each interval.
func (t *Telemetry) Observe(now time.Time) *Measurements {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	p := &Measurements{
		Time: now, Expires: now.Add(t.staleAfter(scheduler.FromPlugin)),
		Topologies: make(map[string]*Measured, len(t.topologies)),
	}
	nodes, own := nodeSums{}, t.sumsByOwner()
	for id, tracked := range t.topologies {
		source, windows := t.windows(tracked, now)
		tracked.noteUntracked(windows)
		o := tracked.observe(source, windows, now)
		if o != nil {
			nodes.add(id, windows, o.Workers)
			own[tracked.Owner].add(id, windows, o.Workers)
		}
		warming := tracked.noteWarming(o)
		settled := o != nil && o.Completeness == 1 && !warming &&
			!slices.ContainsFunc(windows, func(w window) bool { return w.from.Uptime < t.control.Settle })
		if settled {
			if !tracked.IsTrial() && !o.Warming {
				t.learn(tracked, o, now)
			}
			tracked.trend = append(tracked.trend[max(0, len(tracked.trend)+1-mostSamples):], gist(o))
			tracked.samples = tracked.withSample(o, windows, now)
		} else {
			tracked.trend, tracked.samples = nil, nil
		}
		p.Topologies[id] = &Measured{
			Observation: o, Settled: settled, Steady: steady(tracked.trend),
			Restarts: maps.Clone(tracked.restarts.total), CrashLoops: tracked.crashLoops(now),
			Untracked: len(tracked.untracked) > 0, TimeoutRate: tracked.timeoutRate(),
			Dials: tracked.dials(windows), Samples: tracked.samples, Silences: t.silences(tracked, now),
			keyed: t.keyedInputs(tracked, now),
		}
	}
	t.forgetOldCosts(now)
	p.Costs = maps.Clone(t.costs)
	p.Nodes, p.CPU = t.describeNodes(&t.nodes, nodes, now)
	p.byOwner = t.describeByOwner(own, now)
	p.jars = t.knownJars()
	t.latest.Store(p)
	return p
}

// Latest is what Observe last returned, or nil. It never waits.
func (t *Telemetry) Latest() *Measurements { return t.latest.Load() }

func gist(o *scheduler.Observation) Steady {
	source := scheduler.Reading{Rate: o.Rate, Lag: new(0.0)}
	for i := range o.Components {
		*source.Lag += OrZero(o.Components[i].Lag)
	}
	return Steady{
		Rate: o.Rate, Failed: o.FailRate, LatencyMillis: OrZero(o.LatencyMillis()), Busy: o.Busy(),
		Saturated: o.Saturated() || source.Behind(),
	}
}

func steady(trend []Steady) *Steady {
	if len(trend) < fewestSamples {
		return nil
	}
	var s Steady
	busy, saturated := 0, 0
	for _, one := range trend {
		s.Rate, s.Failed = s.Rate+one.Rate/float64(len(trend)), s.Failed+one.Failed/float64(len(trend))
		if one.Busy {
			busy++
		}
		s.LatencyMillis += one.LatencyMillis / float64(len(trend))
		if one.Saturated {
			saturated++
		}
	}
	s.Busy, s.Saturated = 2*busy > len(trend), 2*saturated > len(trend)
	return &s
}

// Of is what is known of a topology at the given time. It is never nil, even without measurements.
func (p *Measurements) Of(topologyID string, now time.Time) *Measured {
	switch {
	case p == nil || p.Topologies[topologyID] == nil:
		return &Measured{}
	case now.After(p.Expires):
		old := p.Topologies[topologyID]
		return &Measured{Restarts: old.Restarts, Untracked: old.Untracked}
	default:
		return p.Topologies[topologyID]
	}
}

// Inform gives a snapshot the costs and the nodes' CPU that are known.
func (p *Measurements) Inform(s *scheduler.Snapshot, now time.Time) {
	if p == nil {
		return
	}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		known := p.Costs[t.FirstName()]
		if known.covers(t) {
			t.Costs = known.Costs
		}
	}
	for i := 0; i < len(s.Supervisors) && len(p.CPU) > 0 && !now.After(p.Expires); i++ {
		s.Supervisors[i].Measured = p.CPU[s.Supervisors[i].ID]
	}
}

// ObservationAt is a topology's observation with its ages as they are at the given time, or nil.
func (p *Measurements) ObservationAt(topologyID string, now time.Time) *scheduler.Observation {
	taken := p.Of(topologyID, now).Observation
	if taken == nil {
		return nil
	}
	o, since := *taken, now.Sub(p.Time).Seconds()
	o.AgeSecs, o.Components = o.AgeSecs+since, slices.Clone(o.Components)
	for i := range o.Components {
		o.Components[i].AgeSecs += since
	}
	return &o
}

// NodesAt is likewise.
func (p *Measurements) NodesAt(now time.Time) []scheduler.NodeLoad {
	if p == nil || now.After(p.Expires) {
		return nil
	}
	nodes := slices.Clone(p.Nodes)
	for i := range nodes {
		nodes[i].AgeSecs += now.Sub(p.Time).Seconds()
	}
	return nodes
}

// BusyNode is one of the topology's that has no CPU to spare, or nil.
func (p *Measurements) BusyNode(t *scheduler.Topology) *scheduler.NodeLoad {
	for i := range p.Nodes {
		n := &p.Nodes[i]
		if n.Busy() >= scheduler.SaturatedFrom &&
			slices.ContainsFunc(t.Workers, func(w scheduler.Worker) bool { return w.Supervisor == n.Supervisor }) {
			return n
		}
	}
	return nil
}
