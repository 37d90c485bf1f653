package world

import (
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
)

// pace is what a topology did in a step.
type pace struct {
	limit limit
	// The spout read for upSecs, and as fast as the limit allows for heldSecs of them.
	upSecs, heldSecs float64
	// Of the emitted tuples, acked completed in time.
	emitted, acked float64
	latencySecs    float64
}

// advance lets a step's time pass.
func (w *World) advance() {
	step := w.config.Step
	for _, n := range w.nodes {
		n.usedCores, n.wantedCores = 0, 0
	}
	for _, j := range w.jobs {
		s := &j.last
		*s = Sample{Dropped: s.Dropped, Failed: s.Failed, Repeated: s.Repeated, Restarts: s.Restarts}
		s.Offered = j.load(w.Elapsed()+step/2) * jitter(w.loadRandom, w.config.LoadNoise)
		j.produced += s.Offered * step.Seconds()
		before, processed, drops := j.committed, 0.0, false
		for _, t := range w.topologies {
			if t.job != j {
				continue
			}
			if t.broken && t.opened {
				w.crashSpouts(t)
			}
			p := w.paceOf(t)
			w.count(t, p)
			s.add(t, p, step)
			t.offset, processed, drops = t.offset+p.acked, processed+p.acked, t.Source.Drops
			if j.committed = max(j.committed, t.offset); drops {
				t.offset = j.produced
			}
		}
		s.Throughput, s.Repeated = (j.committed-before)/step.Seconds(), s.Repeated+max(0, processed-(j.committed-before))
		if drops {
			s.Dropped, j.committed = s.Dropped+max(0, j.produced-j.committed), j.produced
		}
		s.Backlog = max(0, j.produced-j.committed)
	}
	w.now = w.now.Add(step)
}

func (s *Sample) add(t *topology, p pace, step time.Duration) {
	s.Executors, s.Workers, s.Failed = s.Executors+t.profile.executors, s.Workers+len(t.processes), s.Failed+p.emitted-p.acked
	s.Capacity, s.Latency = max(s.Capacity, p.limit.rate), max(s.Latency, time.Duration(p.latencySecs*float64(time.Second)))
	if p.limit.rate >= s.Offered {
		s.Met = max(s.Met, p.upSecs/step.Seconds())
	}
}

func (w *World) paceOf(t *topology) pace {
	if t.status != nimbusclient.Active || t.broken || !t.profile.complete {
		return pace{}
	}
	up := w.config.Step
	for _, process := range t.processes {
		up = min(up, w.now.Add(w.config.Step).Sub(process.up))
	}
	p, offered := pace{limit: w.limitOf(t), upSecs: max(0, up.Seconds())}, t.job.last.Offered
	if p.upSecs == 0 {
		return p
	}
	// Behind a slow spout nothing queues.
	heldLatency := t.inFlight() / p.limit.rate
	if p.limit.thread != nil && p.limit.thread.component == 0 {
		heldLatency = min(heldLatency, t.latencySecs(p.limit.rate))
	}
	// What times out is emitted again.
	goodRate := p.limit.rate * min(1, t.MessageTimeout.Seconds()/heldLatency)
	backlog := max(0, t.job.produced-t.offset-offered*p.upSecs)
	// Less than a tuple is an error of rounding.
	if t.Source.Drops || backlog < 1 {
		backlog = 0
	}
	if offered > p.limit.rate || backlog > 0 {
		if p.heldSecs = p.upSecs; goodRate > offered {
			p.heldSecs = min(p.upSecs, backlog/(goodRate-offered))
		}
	}
	free := offered * (p.upSecs - p.heldSecs)
	p.emitted, p.acked = free+p.limit.rate*p.heldSecs, free+goodRate*p.heldSecs
	if p.acked > 0 {
		freeLatency := min(t.latencySecs(offered), t.inFlight()/offered)
		p.latencySecs = (free*freeLatency + (p.acked-free)*min(heldLatency, t.MessageTimeout.Seconds())) / p.acked
	}
	return p
}

// count adds a step to the counters.
func (w *World) count(t *topology, p pace) {
	var waitSecs func(*thread) float64
	if p.heldSecs > 0 {
		waitSecs = p.limit.waitSecs(t)
	}
	for _, th := range t.profile.threads {
		tuples, noise := p.emitted*th.tuples, jitter(w.measurementRandom, w.config.MeasurementNoise)
		th.cpuSecs += min(w.config.Step.Seconds(), noise*tuples*th.cpuPerTuple)
		if th.queueFill = 0; th.component == 0 {
			th.countSpout(t, p)
			continue
		}
		th.executed, th.acked, th.timedSecs = th.executed+tuples, th.acked+tuples, th.timedSecs+noise*tuples*th.perTuple()
		if p.heldSecs == 0 || !p.limit.waitsAt(th) {
			continue
		}
		waited := noise * p.limit.rate * p.heldSecs * th.tuples * waitSecs(th)
		if th.timedSecs += waited; p.limit.node != nil {
			th.runDelaySecs += waited
		}
		if p.heldSecs == p.upSecs {
			if th.queueFill = 1; t.Pending > 0 {
				th.queueFill = min(1, t.inFlight()*th.tuples/queueTuples)
			}
		}
	}
	for _, process := range t.processes {
		process.deliver(t, p.emitted)
	}
	clear(t.cores)
	for _, n := range t.profile.nodes {
		n.busySecs += p.emitted * n.cpuSecs
		t.cores[n.node] = p.emitted * n.cpuSecs / w.config.Step.Seconds()
		if n.usedCores += t.cores[n.node]; t.status == nimbusclient.Active {
			n.wantedCores += t.job.last.Offered * n.cpuSecs
		}
	}
}

func (th *thread) countSpout(t *topology, p pace) {
	th.emitted, th.acked = th.emitted+p.emitted*th.tuples, th.acked+p.acked*th.tuples
	th.failed, th.timedSecs = th.failed+(p.emitted-p.acked)*th.tuples, th.timedSecs+p.acked*th.tuples*p.latencySecs
	if th.inputRate = t.job.last.Offered * th.tuples; th.tuples == 0 {
		return
	}
	if held := p.heldSecs * max(0, 1-p.limit.rate*th.tuples*th.perTuple()); t.Pending > 0 {
		th.pendingSecs += held
	} else {
		th.backpressedSecs += held
	}
}

// deliver counts what the process emits for so many of the source's tuples.
func (p *process) deliver(t *topology, input float64) {
	for _, out := range p.streams {
		emitted := 0.0
		for _, th := range p.threads {
			if th.component == out.component {
				tuples := input * th.tuples * t.Components[th.component].OutPerIn
				if emitted += tuples; th.component > 0 {
					th.emitted += tuples
				}
			}
		}
		out.emitted += emitted
		for _, r := range t.profile.routes[out.component] {
			out.delivered[r.task] += emitted * r.share
		}
	}
}
