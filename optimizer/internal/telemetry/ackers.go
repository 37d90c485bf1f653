package telemetry

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// replyStream is that on which an acker tells a spout that a tuple is complete.
const replyStream = "__ack_ack"

// countAckers fills in the tuples of the ackers that the plugin's hook has left, from those of their senders.
func (t *traffic) countAckers(sums []componentSums, windows []window) {
	position := t.component(scheduler.AckerID)
	if position < 0 {
		return
	}
	ackers, tasks := &sums[position], float64(t.Components[position].Tasks())
	var inputs []*edgeSums
	for key, input := range t.edges {
		if key.to == position {
			inputs = append(inputs, input)
		}
	}
	// Sums in one order come out the same in every run.
	slices.SortFunc(inputs, func(a, b *edgeSums) int { return cmp.Compare(a.rate, b.rate) })
	// uncounted is, by worker, the share of all tuples that such ackers track.
	uncounted := make([]float64, len(t.workers))
	for i := range ackers.Executors {
		e := &ackers.Executors[i]
		delivered := deliveredTo(e.Executor, inputs)
		// The hook may have counted a tuple before it left.
		if e.Rate < delivered/2 && e.Timed <= 1 {
			ackers.ExecuteRate += delivered - e.Rate
			ackers.AckRate, e.Rate = ackers.ExecuteRate, delivered
			uncounted[t.index()[e.Executor.FirstTask].worker.position] += float64(e.Executor.Tasks()) / tasks
		}
	}
	t.addReplies(position, uncounted, sums, windows)
}

func deliveredTo(e scheduler.Executor, inputs []*edgeSums) (rate float64) {
	for _, input := range inputs {
		for task := e.FirstTask; task <= min(e.LastTask, input.firstTask+len(input.byTask)-1); task++ {
			rate += input.byTask[task-input.firstTask]
		}
	}
	return rate
}

// addReplies goes by the spouts' acks, each of which came from an acker that was picked at random.
func (t *traffic) addReplies(ackers int, uncounted []float64, sums []componentSums, windows []window) {
	var share, all float64
	for _, part := range uncounted {
		share += part
	}
	if share == 0 {
		return
	}
	stream, acked := output{from: ackers, stream: replyStream}, make([]float64, len(t.workers))
	t.outputs[stream] = cmp.Or(t.outputs[stream], &outputSums{})
	for i := range windows {
		w := &windows[i]
		for e := range w.to.Executors {
			task := w.to.Executors[e].FirstTask
			c := t.index()[task].component
			if c < 0 || !sums[c].tracks {
				continue
			}
			rate := w.rate(w.from.Executors[e].Acked, w.to.Executors[e].Acked)
			replies := t.edge(edge{output: stream, to: c})
			remote := rate * (share - uncounted[w.position])
			replies.rate, replies.remote = replies.rate+rate*share, replies.remote+remote
			replies.byTask[task-replies.firstTask] += rate * share
			t.received[w.position] += remote
			acked[w.position], all = acked[w.position]+rate, all+rate
		}
	}
	for w := range uncounted {
		t.sent[w] += uncounted[w] * (all - acked[w])
	}
}
