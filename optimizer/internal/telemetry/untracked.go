package telemetry

import (
	"cmp"

	"github.com/stormvane/stormvane/scheduler"
)

// noteUntracked goes by the counts since each worker's start, so that it holds while the spouts rest.
// A worker that has yet to emit leaves what is known as it is.
func (t *topology) noteUntracked(windows []window) {
	// Storm counts one tuple in twenty, so a few say nothing.
	const enough = 100
	for i := range windows {
		w := &windows[i]
		for e := range w.to.Executors {
			before, now := &w.from.Executors[e], &w.to.Executors[e]
			c := t.index()[now.FirstTask].component
			switch {
			case c < 0 || t.Components[c].Kind != scheduler.Spout || isBatched(&t.Components[c]):
			case now.Acked+now.Failed > 0:
				delete(t.untracked, now.FirstTask)
			case before.Emitted >= enough && t.untracked == nil:
				t.untracked = map[int]bool{now.FirstTask: true}
			case before.Emitted >= enough:
				t.untracked[now.FirstTask] = true
			}
		}
	}
}

// processedRate is for a topology whose spouts nothing holds back until queues of many thousands are full, and then
// for long. If a bolt does not keep up, it is the spouts' tuples that its work stands for, by the counts since the
// workers' start.
func (t *topology) processedRate(o *scheduler.Observation, windows []window) float64 {
	var slowest *scheduler.ComponentLoad
	for c := range o.Components {
		load := &o.Components[c]
		if load.Kind == scheduler.Bolt && load.MaxCapacity >= scheduler.SaturatedFrom &&
			(slowest == nil || load.MeanCapacity > slowest.MeanCapacity) {
			slowest = load
		}
	}
	if slowest == nil || o.Completeness < 1 {
		return o.Rate
	}
	counted := *t.Topology
	counted.Costs = t.ratiosSinceStart(windows)
	_, tuplesIn := counted.Graph().Streams()
	if each := tuplesIn[t.component(slowest.ID)]; each > 0 {
		return slowest.ExecuteRate / each
	}
	return o.Rate
}

// ratiosSinceStart has only the spouts' weights, and the tuples that each stream carries for one that its sender takes.
func (t *topology) ratiosSinceStart(windows []window) *scheduler.Costs {
	taken, emitted := map[string]float64{}, map[[2]string]float64{}
	for i := range windows {
		r := windows[i].to
		for e := range r.Executors {
			counts := &r.Executors[e]
			c := &t.Components[max(0, t.index()[counts.FirstTask].component)]
			if c.Kind == scheduler.Spout {
				taken[c.ID] += float64(counts.Emitted) / r.Uptime.Seconds()
			} else {
				taken[c.ID] += float64(counts.Executed) / r.Uptime.Seconds()
			}
		}
		for _, s := range r.Streams {
			emitted[[2]string{s.Component, s.ID}] += float64(s.Emitted) / r.Uptime.Seconds()
		}
	}
	costs := &scheduler.Costs{Components: map[string]scheduler.ComponentCost{}}
	for _, c := range t.Components {
		costs.Components[c.ID] = scheduler.ComponentCost{InputWeight: max(leastWeight, taken[c.ID])}
		for _, in := range c.Inputs {
			ratio := emitted[[2]string{in.From, cmp.Or(in.Stream, defaultStream)}] / max(leastWeight, taken[in.From])
			costs.Streams = append(costs.Streams,
				scheduler.StreamCost{From: in.From, To: c.ID, Stream: in.Stream, OutPerIn: ratio})
		}
	}
	return costs
}
