package actions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// harm is a fall in the rate that is beyond its noise.
	harm = 0.1
	// failing is the share of tuples that fail in a topology that is in trouble, even if nothing holds it back.
	failing = 0.05
	// leastOfGain is how much of the expected gain must show for an action to count as a success.
	leastOfGain = 0.25
)

// check judges new workers once they have settled. Unknown figures never send them back.
func (r Round) check(a *record.Action, t *scheduler.Topology) {
	measured, waited := r.Picture.Of(t.ID, r.Now), r.Now.Sub(a.Last().Time)
	live, found := successors(t, a.To)
	switch {
	case t.Complete() && !found:
		r.end(a, record.Abandoned, true, "Its workers were placed anew before they could be judged.")
	case found && len(measured.CrashLoops) > 0:
		r.revert(a, t, live, fmt.Sprintf("Workers keep crashing on %s.", strings.Join(measured.CrashLoops, ", ")))
	case found && measured.Steady != nil && waited >= r.Control.Settle && r.Picture.Time.After(a.Last().Time):
		r.judge(a, t, live, measured.Steady)
	case waited > r.Control.Settle+patience:
		// A regain promised workers and no rate, and it has brought them.
		r.end(a, record.Kept, !a.Regain, "Its outcome is unknown, as complete measurements never came.")
	}
}

func (r Round) judge(a *record.Action, t *scheduler.Topology, live []scheduler.Worker, now *telemetry.Steady) {
	rate := max(0, now.Rate-now.Failed)
	figures := fmt.Sprintf("The rate went from %.0f to %.0f tuples a second", a.RateBefore, rate)
	switch {
	case a.Regain && a.RateBefore == 0:
		r.end(a, record.Kept, false, fmt.Sprintf("It now has %d workers.", len(t.Workers)))
	case rate < (1-harm)*a.RateBefore && (now.Busy || now.Failed > failing*now.Rate):
		r.revert(a, t, live, figures+", and not for lack of input.")
	case !now.Busy:
		r.end(a, record.Kept, false, figures+", and it keeps up with its input.")
	case a.BusyBefore && rate < (1+leastOfGain*a.Gain)*a.RateBefore:
		r.end(a, record.Kept, true, fmt.Sprintf("%s, where %.0f%% more was expected. Going back would gain nothing.", figures, 100*a.Gain))
	default:
		r.end(a, record.Kept, false, figures+".")
	}
}

func (r Round) revert(a *record.Action, t *scheduler.Topology, live []scheduler.Worker, reason string) {
	if !r.mayGoOn(a, t) {
		r.end(a, record.Kept, true, reason+" It does not go back, because the mode is no longer act.")
		return
	}
	if a.Regain {
		a.RegainsUndone++
	}
	a.From, a.To = live, slices.Clone(a.From)
	r.step(a, record.Reverting, reason)
}
