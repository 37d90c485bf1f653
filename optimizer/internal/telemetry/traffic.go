package telemetry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// traffic joins the tasks that workers delivered to with the assignment, which workers do not know.
type traffic struct {
	*topology
	outputs map[output]*outputSums
	edges   map[edge]*edgeSums
	// transferred is by component, and sent and received by worker.
	transferred, sent, received []float64
}

type output struct {
	from   int
	stream string
}

type outputSums struct{ emitted, sized, sizedBytes float64 }

type edge struct {
	output
	to int
}

type edgeSums struct {
	rate, remote float64
	// firstTask is the receiver's, from which byTask counts.
	firstTask int
	byTask    []float64
}

func newTraffic(t *topology) *traffic {
	return &traffic{
		topology: t, outputs: map[output]*outputSums{}, edges: map[edge]*edgeSums{}, transferred: make([]float64, len(t.Components)),
		sent: make([]float64, len(t.workers)), received: make([]float64, len(t.workers)),
	}
}

func (t *traffic) add(w *window) {
	for i := range w.to.Streams {
		to := &w.to.Streams[i]
		key := output{from: t.component(to.Component), stream: to.ID}
		if key.from < 0 {
			continue
		}
		from := cmp.Or(streamIn(w.from, to.Component, to.ID), &exchange.StreamCounts{})
		sums := cmp.Or(t.outputs[key], &outputSums{})
		t.outputs[key], sums.emitted = sums, sums.emitted+w.rate(from.Emitted, to.Emitted)
		// Samples are few, so all since the start serve where the window has none.
		if to.Sized > from.Sized {
			sums.sized, sums.sizedBytes = sums.sized+float64(to.Sized-from.Sized), sums.sizedBytes+float64(max(0, to.SizedBytes-from.SizedBytes))
		} else if to.Sized > 0 {
			sums.sized, sums.sizedBytes = sums.sized+1, sums.sizedBytes+float64(to.SizedBytes)/float64(to.Sized)
		}
		transferred := w.rate(from.Transferred, to.Transferred) + t.deliver(w, key, from.Delivered, to.Delivered)
		if !scheduler.IsStormsStream(to.ID) {
			t.transferred[key.from] += transferred
		}
	}
}

func (t *traffic) deliver(w *window, key output, from, to exchange.Packed) (total float64) {
	tasks, receiver := t.index(), -1
	var sums *edgeSums
	for id, tuples := range exchange.Growth(from, to) {
		if id >= uint64(len(tasks)) || tasks[id].component < 0 {
			continue
		}
		if tasks[id].component != receiver {
			receiver = tasks[id].component
			sums = t.edge(edge{output: key, to: receiver})
		}
		rate := float64(tuples) / w.secs
		if sums.rate, total = sums.rate+rate, total+rate; tasks[id].worker != w.worker {
			sums.remote, t.sent[w.position] = sums.remote+rate, t.sent[w.position]+rate
			if other := tasks[id].worker; other != nil {
				t.received[other.position] += rate
			}
		}
		sums.byTask[int(id)-sums.firstTask] += rate
	}
	return total
}

func (t *traffic) edge(key edge) *edgeSums {
	if t.edges[key] == nil {
		first, last := len(t.index()), 0
		for _, e := range t.Components[key.to].Executors {
			first, last = min(first, e.FirstTask), max(last, min(e.LastTask, mostTasks))
		}
		t.edges[key] = &edgeSums{firstTask: max(1, first), byTask: make([]float64, last-max(1, first)+1)}
	}
	return t.edges[key]
}

// measured lists the streams that the plugin saw.
func (t *traffic) measured() (streams []scheduler.StreamLoad) {
	byWorker := make([]float64, len(t.workers))
	for _, key := range slices.SortedFunc(maps.Keys(t.edges), func(a, b edge) int {
		return cmp.Or(a.from-b.from, a.to-b.to, cmp.Compare(a.stream, b.stream))
	}) {
		sums, from, to := t.edges[key], t.Components[key.from].ID, &t.Components[key.to]
		s := scheduler.StreamLoad{From: from, To: to.ID, Stream: key.stream, Rate: sums.rate, RemoteRate: &sums.remote}
		if out := t.outputs[key.output]; out.sized > 0 {
			s.Bytes = new(out.sizedBytes / out.sized)
		}
		clear(byWorker)
		for i, rate := range sums.byTask {
			if w := t.index()[sums.firstTask+i].worker; w != nil {
				byWorker[w.position] += rate
			}
		}
		for w, rate := range byWorker {
			if rate > 0 {
				s.ToWorkers = append(s.ToWorkers, scheduler.SlotRate{Slot: t.workers[w].Slot, Rate: rate})
			}
		}
		if keyed(groupingOf(to, from, key.stream)) && !scheduler.IsStormsStream(key.stream) {
			s.TaskShares = shares(sums.byTask)
		}
		streams = append(streams, s)
	}
	return streams
}

// inferred lists the streams as far as they follow from the graph, and from what executors emit and execute.
func (t *traffic) inferred(o *scheduler.Observation) (streams []scheduler.StreamLoad) {
	for c := range t.Components {
		to := &t.Components[c]
		for _, in := range to.Inputs {
			out := t.outputs[output{from: t.component(in.From), stream: cmp.Or(in.Stream, defaultStream)}]
			if out == nil {
				continue
			}
			s := scheduler.StreamLoad{From: in.From, To: to.ID, Stream: cmp.Or(in.Stream, defaultStream), Rate: out.emitted * copies(to, in.Grouping)}
			load := o.Component(to.ID)
			if keyed(in.Grouping) && !scheduler.IsStormsStream(in.Stream) && load != nil && load.Completeness == 1 {
				s.TaskShares = sharesByExecutor(load.Executors)
			}
			streams = append(streams, s)
		}
	}
	return streams
}

func (t *traffic) workerLoads(windows []window) []scheduler.WorkerLoad {
	loads := make([]scheduler.WorkerLoad, len(windows))
	for i := range windows {
		w := &windows[i]
		loads[i] = scheduler.WorkerLoad{
			Slot: w.Slot, Cores: w.cores(), LiveHeapMB: inMB(w.to.LiveHeapBytes), MaxHeapMB: inMB(w.to.MaxHeapBytes),
			Collecting:   w.rateIn(millis, w.from.CollectingMillis, w.to.CollectingMillis),
			SendingCores: w.rateIn(nanos, w.from.SendingNanos, w.to.SendingNanos), SentRate: t.sent[w.position],
			ReceivingCores: w.rateIn(nanos, w.from.ReceivingNanos, w.to.ReceivingNanos), ReceivedRate: t.received[w.position],
		}
	}
	return loads
}
