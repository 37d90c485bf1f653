package journal

import (
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// shadowed is what an event in shadow mode has beside the two plans.
type shadowed struct {
	// staying holds the live workers that our plan leaves alone.
	staying      []scheduler.Worker
	ours, theirs *scheduler.Prediction
	crowded      bool
}

func shadowOf(t *scheduler.Topology, d *scheduler.Decision) *shadowed {
	stopped := make(map[scheduler.Slot]bool, len(d.Stop))
	for _, s := range d.Stop {
		stopped[s.Slot] = true
	}
	return &shadowed{staying: slices.DeleteFunc(slices.Clone(t.Workers), func(w scheduler.Worker) bool { return stopped[w.Slot] }), ours: d.Prediction}
}

// judgeTheirs takes the prediction of the first round that finds the other scheduler's workers running, if that is in the units of ours.
func judgeTheirs(history []event, t *scheduler.Topology, d *scheduler.Decision) {
	if len(history) == 0 || len(d.Start)+len(d.Stop) > 0 || d.Prediction == nil {
		return
	}
	e := &history[len(history)-1]
	if s := e.shadow; s != nil && s.theirs == nil && s.ours != nil && s.ours.Measured == d.Prediction.Measured && allAmong(t.Workers, e.theirs) {
		s.theirs = d.Prediction
	}
}

// Shadow compares the plans of each topology's last change.
func (j *Journal) Shadow() (view api.Shadow) {
	j.mutex.Lock()
	r, latest := j.last, map[string]event{}
	for id, history := range j.events {
		for _, e := range history {
			if e.shadow != nil {
				e.shadow = new(*e.shadow)
				latest[id] = e
			}
		}
	}
	j.mutex.Unlock()
	if r == nil || r.Request.Shadow == nil {
		return view
	}
	view.Of = r.Request.Shadow.Class
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if e, ok := latest[t.ID]; ok {
			view.Comparisons = append(view.Comparisons, api.Comparison{
				Topology: t.Name, Time: e.view.Time, Crowded: e.shadow.crowded,
				Ours:   layout(r.Snapshot, t, slices.Concat(e.shadow.staying, e.start), e.shadow.ours),
				Theirs: layout(r.Snapshot, t, e.theirs, e.shadow.theirs),
			})
		}
	}
	slices.SortFunc(view.Comparisons, func(a, b api.Comparison) int { return strings.Compare(a.Topology, b.Topology) })
	return view
}

func layout(s *scheduler.Snapshot, t *scheduler.Topology, workers []scheduler.Worker, p *scheduler.Prediction) api.Layout {
	const mostShown = 100
	l := api.Layout{WorkerCount: len(workers), HostCount: len(api.Hosts(s, workers)), Prediction: p}
	for _, w := range api.DescribeWorkers(s, t, workers[:min(mostShown, len(workers))]) {
		counted := api.CountedWorker{Address: w.Address(), Executors: map[string]int{}}
		for id, executors := range w.Executors {
			counted.Executors[id] = len(executors)
		}
		l.Workers = append(l.Workers, counted)
	}
	return l
}
