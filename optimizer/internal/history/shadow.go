package history

import (
	"slices"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// Shadow is what an event has beside our plan, while another scheduler decides. Once shared, it is only replaced.
type Shadow struct {
	// Staying holds the live workers that our plan leaves alone, and Theirs all that the other scheduler left.
	Staying, Theirs []scheduler.Worker
	TheirPrediction *scheduler.Prediction
	// Crowded means that other topologies changed in that round.
	Crowded bool
}

func shadowOf(other *exchange.Shadow, t *scheduler.Topology, d *scheduler.Decision) *Shadow {
	if other == nil {
		return nil
	}
	stopped := func(w scheduler.Worker) bool {
		return slices.ContainsFunc(d.Stop, func(s scheduler.Stop) bool { return s.Slot == w.Slot })
	}
	return &Shadow{Staying: slices.DeleteFunc(slices.Clone(t.Workers), stopped), Theirs: other.Workers[t.ID]}
}

// isNews is false if neither scheduler changes anything, and for a plan that is made again because nobody applies it.
func (s *Shadow) isNews(t *scheduler.Topology, d *scheduler.Decision, events []Event) bool {
	same := func(a, b []scheduler.Worker) bool { return len(a) == len(b) && allAmong(a, b) }
	if len(d.Start) == 0 && same(t.Workers, s.Theirs) {
		return false
	}
	if len(events) == 0 {
		return true
	}
	last := events[len(events)-1]
	return last.Shadow == nil || last.Decision.Outcome != d.Outcome ||
		!same(last.Decision.Start, d.Start) || !same(last.Shadow.Theirs, s.Theirs)
}

// judgeTheirs takes the prediction of the first round that finds the other scheduler's workers running,
// if that is in the units of ours.
func (e *Event) judgeTheirs(t *scheduler.Topology, d *scheduler.Decision) {
	ours := e.Decision.Prediction
	if e.Shadow == nil || e.Shadow.TheirPrediction != nil || ours == nil || d.Prediction == nil {
		return
	}
	if len(d.Start)+len(d.Stop) == 0 && ours.Measured == d.Prediction.Measured && allAmong(t.Workers, e.Shadow.Theirs) {
		e.Shadow = new(*e.Shadow)
		e.Shadow.TheirPrediction = d.Prediction
	}
}
