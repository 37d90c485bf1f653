package action

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Move has a round put other workers in the place of some. Its stages are ordered, checking, and then kept or
// reverting and reverted. With more workers than before it is a regain, which takes no measurements.
type Move struct {
	scheduler.Rearrangement
	// Gain is the rise in the sustainable rate that is expected, as a fraction.
	Gain float64
	// ForNodes means that it is for their sake: it needs no input, and counts against the disruption budget.
	// An Urgent one waits only briefly after another action.
	ForNodes, Urgent bool
	// Evens means that it gives a host its share back. That is urgent, and needs no input either.
	Evens bool
	// SlowHost, if set, is the one that the workers leave, and that the topology then avoids.
	SlowHost string
}

const (
	// mostRegainsUndone allows a second try, because one fall in the rate may have had another cause.
	mostRegainsUndone = 2
	// leastOfGain is how much of the expected gain must show for a move to count as a success.
	leastOfGain = 0.25
	// avoided is how long a host is taken to stay slow.
	avoided = 24 * time.Hour
)

// Added counts the workers that the topology gains.
func (m Move) Added() int { return max(0, len(m.To)-len(m.From)) }

func (m Move) refusal(r request) *Refusal {
	used, most := r.rec.RestartsInHour(r.Now), r.Config.Consolidation.MostRestarts
	own := r.unmeasured(r.t)
	if m.Added() > 0 {
		own = RegainGivenUp(r.rec, r.t)
	} else if (m.ForNodes || m.Evens) && own != nil && own.Code == Idle {
		own = nil
	}
	return cmp.Or(
		r.placedByAnother(),
		r.outdated(r.t.Runs(m.From) && m.Added() <= r.t.LackingWorkers(r.Snapshot.Settings)),
		r.onlyAdvice(""),
		refuseIf(m.ForNodes && used+len(m.From) > most, Waiting,
			"It waits for the disruption budget, of which %d of %d restarts an hour are used.", used, most),
		r.delay(m.patience),
		r.Untouchable(r.rec, r.t), r.Crashing(r.t), own,
	)
}

func (m Move) patience(last *state.Action) patience {
	if (m.Urgent || m.Evens) && last.Setbacks == 0 {
		return quietTime
	}
	return wholeCooldown
}

func (m Move) apply(r request) {
	a, kind := state.Action{Rearrangement: m.Rearrangement, Gain: m.Gain, Regain: m.Added() > 0}, r.Policy
	if a.Regain {
		kind = "regain"
	}
	// Without a rate to compare with, only crashing workers send it back.
	before := r.Measured(r.t).Steady
	if before != nil {
		a.RateBefore, a.BusyBefore = before.Goodput(), before.Busy && m.Gain > 0
	}
	if m.ForNodes {
		r.rec.Restarts = append(r.rec.Restarts, state.Restarts{Time: r.Now.UTC(), Workers: len(m.From)})
	}
	if m.SlowHost != "" {
		r.rec.SlowHosts = append(r.rec.SlowHosts,
			state.SlowHost{Topology: r.t.ID, Host: m.SlowHost, Until: r.after(avoided)})
	}
	a.ActionID = r.rec.NewActionID(kind)
	r.open(a)
}

func (r round) advanceMove(a *state.Action, t *scheduler.Topology) {
	switch {
	case t.Rebalancing:
		r.end(a, state.Abandoned, rebalancedMeanwhile)
	case a.Last().Stage == state.Checking:
		r.checkMove(a, t)
	default:
		r.carryOutMove(a, t)
	}
}

// carryOutMove serves both ways: in reverting, From and To have changed places.
func (r round) carryOutMove(a *state.Action, t *scheduler.Topology) {
	ordered, arrived := a.Last().Stage == state.Ordered, successors(t, a.To)
	moved := slices.EqualFunc(arrived, a.To, func(x, y scheduler.Worker) bool { return x.Supervisor == y.Supervisor })
	tooMany := len(a.To)-len(a.From) > t.LackingWorkers(r.Snapshot.Settings)
	objection, failure := r.objection(a, t), cmp.Or(r.lastRefusal(a), r.queuesUnseen(a))
	switch {
	case moved && r.rec.SpoutStop(t.ID) != nil:
		// The time to settle counts from when the spouts go on.
	case moved && ordered:
		a.To = arrived
		r.step(a, state.Checking, "Nimbus shows the new workers. They are judged once they have settled.")
	case moved:
		a.To = arrived
		r.setBack(a, state.Reverted, "Nimbus shows the earlier placement again.")
	case objection != "":
		r.abandon(a, objection)
	case ordered && (!t.Runs(a.From) || tooMany):
		r.abandon(a, "The topology's workers changed before it began.")
	case failure != "":
		r.setBack(a, state.Abandoned, failure)
	case r.rec.Paused(a.Name) || !t.Complete():
	case !t.Runs(a.From):
		// A repair has moved them meanwhile. They go back from where they are now, once the record says where that is.
		a.From = successors(t, a.From)
		if a.From == nil {
			r.abandon(a, "Its workers were placed anew before they could go back.")
		}
	case r.mayStopWorkers(t):
		r.Snapshot.Rearrangements = append(r.Snapshot.Rearrangements, a.Rearrangement)
	}
}

// lastRefusal is why the last round did not carry the move out, or is empty.
func (r round) lastRefusal(a *state.Action) string {
	last := r.path.last
	asked := func(other scheduler.Rearrangement) bool { return other.ActionID == a.ActionID }
	if last == nil || !slices.ContainsFunc(last.Snapshot.Rearrangements, asked) {
		return ""
	}
	return last.Decision(a.Topology).Refusal
}

// successors finds, for each of the workers, the live one with the same executors. It is nil if one has none.
func successors(t *scheduler.Topology, workers []scheduler.Worker) (live []scheduler.Worker) {
	for _, w := range workers {
		i := slices.IndexFunc(t.Workers, func(other scheduler.Worker) bool {
			w.Slot = other.Slot
			return w.Same(other)
		})
		if i < 0 {
			return nil
		}
		live = append(live, t.Workers[i])
	}
	return live
}

// checkMove never sends workers back for unknown figures.
func (r round) checkMove(a *state.Action, t *scheduler.Topology) {
	live, now := successors(t, a.To), r.settled(a, t)
	switch {
	case live == nil && t.Complete():
		r.setBack(a, state.Abandoned, "Its workers were placed anew before they could be judged.")
	case live != nil && r.crashes(t) != "":
		r.revertMove(a, t, r.crashes(t))
	case live != nil && now != nil:
		r.judgeMove(a, t, now)
	case r.Now.Sub(a.Last().Time) <= r.Config.Settle+checkTimeout:
	case a.Regain:
		// It promised workers and no rate, and it has brought them.
		r.end(a, state.Kept, outcomeUnknown)
	default:
		r.setBack(a, state.Kept, outcomeUnknown)
	}
}

func (r round) judgeMove(a *state.Action, t *scheduler.Topology, now *telemetry.Steady) {
	if now.Failed > 0 && harmed(a, now) {
		now = r.Measured(t).SteadySince(lossesEnd(a, t))
	}
	if now == nil {
		return
	}
	switch figures := rateChange(a, now); {
	case a.Regain && a.RateBefore == 0:
		r.end(a, state.Kept, fmt.Sprintf("It now has %d workers.", len(t.Workers)))
	case harmed(a, now):
		r.revertMove(a, t, figures+", and not for lack of input.")
	case !now.Busy:
		r.end(a, state.Kept, figures+", and it keeps up with its input.")
	case a.BusyBefore && now.Goodput() < (1+leastOfGain*a.Gain)*a.RateBefore:
		r.setBack(a, state.Kept,
			fmt.Sprintf("%s, where %.0f%% more was expected. Going back would gain nothing.", figures, 100*a.Gain))
	default:
		r.end(a, state.Kept, figures+".")
	}
}

func harmed(a *state.Action, now *telemetry.Steady) bool {
	return now.Goodput() < (1-harm)*a.RateBefore && (now.Busy || now.Failed > failing*now.Rate)
}

// lossesEnd is when the last tuple that a move has lost will have failed, which is no fault of the new placement.
// Tuples are lost until the new workers run and the others have found them, and fail up to two message timeouts later.
func lossesEnd(a *state.Action, t *scheduler.Topology) time.Time {
	const reconnected = 30 * time.Second
	return a.Last().Time.Add(reconnected + 2*time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second)
}

func (r round) revertMove(a *state.Action, t *scheduler.Topology, reason string) {
	if !r.mayGoOn(a, t) {
		r.setBack(a, state.Kept, reason+staysForMode)
		return
	}
	if a.Regain {
		a.RegainsUndone++
	}
	a.From, a.To = successors(t, a.To), slices.Clone(a.From)
	r.step(a, state.Reverting, reason)
}

// RegainGivenUp says why the topology is no longer offered the workers that it lacks.
func RegainGivenUp(rec *state.Record, t *scheduler.Topology) *Refusal {
	last := cmp.Or(rec.LastAction(t.Name), &state.Action{})
	return refuseIf(last.Topology == t.ID && last.RegainsUndone >= mostRegainsUndone, Unhealthy,
		"Regaining its workers was undone %d times, and is not tried again. `storm rebalance %s` still does it.",
		last.RegainsUndone, t.Name)
}

// forgetUndoneRegains ends the count once the topology is gone, or has all its workers by whatever means.
func (r round) forgetUndoneRegains(a *state.Action) {
	if a.RegainsUndone == 0 || a.Open() {
		return
	}
	t := r.topology(a.Topology)
	if t == nil || t.Complete() && t.LackingWorkers(r.Snapshot.Settings) == 0 {
		a.RegainsUndone = 0
	}
}

// avoidSlowHosts puts them among each topology's unfavoured ones.
func (r round) avoidSlowHosts() {
	r.rec.SlowHosts = slices.DeleteFunc(r.rec.SlowHosts, func(h state.SlowHost) bool { return r.Now.After(h.Until) })
	for _, h := range r.rec.SlowHosts {
		for i := range r.Snapshot.Topologies {
			if t := &r.Snapshot.Topologies[i]; t.ID == h.Topology || t.Replaces == h.Topology {
				t.Settings.UnfavoredHosts = append(slices.Clip(t.Settings.UnfavoredHosts), h.Host)
			}
		}
	}
}
