package actions

import (
	"fmt"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// A step up has helped if the rate rose by a tenth of the growth, within these bounds.
	leastHelp, mostHelp = 0.03, 0.1
	// A climb ends after so many steps that did not help, or once it has grown by so much in vain.
	mostFruitless, mostVainGrowth = 4, 0.5
)

// checkResize judges a size once its workers have settled. Unknown figures never send it back.
func (r Round) checkResize(a *record.Action, t *scheduler.Topology, rec *record.Record) {
	measured, waited := r.Picture.Of(t.ID, r.Now), r.Now.Sub(a.Last().Time)
	switch {
	case len(measured.CrashLoops) > 0:
		r.revertResize(a, t, rec, a.Resize.From, fmt.Sprintf("Workers keep crashing on %s.", strings.Join(measured.CrashLoops, ", ")))
	case len(t.Workers) == 0 && waited > r.Control.Scaling.Patience, !t.Complete() && waited > r.Control.Settle+r.Control.Scaling.Patience:
		r.revertResize(a, t, rec, a.Resize.From, "Not all its executors found room.")
	case measured.Steady != nil && waited >= r.Control.Settle && r.Picture.Time.After(a.Last().Time):
		r.judgeResize(a, t, rec, measured.Steady)
	case waited > r.Control.Settle+patience:
		r.end(a, record.Kept, true, "Its outcome is unknown, as complete measurements never came.")
	}
}

func (r Round) judgeResize(a *record.Action, t *scheduler.Topology, rec *record.Record, now *telemetry.Steady) {
	rate, goal, state := max(0, now.Rate-now.Failed), t.Settings.Scaling, rec.Scaling(t.Name)
	figures := fmt.Sprintf("The rate went from %.0f to %.0f tuples a second", a.RateBefore, rate)
	onTarget := goal.Target > 0 && rate >= goal.Target
	short := !onTarget && (now.Saturated || now.Failed > failing*now.Rate)
	climbing := state != nil && state.Climb.Best.Rate > 0
	switch {
	case short && rate < (1-harm)*a.RateBefore:
		back := a.Resize.From
		if climbing {
			back = state.Climb.Best.Size
		}
		r.revertResize(a, t, rec, back, figures+", and not for lack of input.")
	case a.Resize.LatencyKept && now.LatencyMillis > goal.LatencyMillis && goal.LatencyMillis > 0 && !short:
		r.revertResize(a, t, rec, a.Resize.From,
			fmt.Sprintf("Its latency rose to %.0f ms, above the limit of %.0f.", now.LatencyMillis, goal.LatencyMillis))
	case short && climbing:
		r.judgeClimb(a, t, rec, rate, figures)
	default:
		if state != nil {
			state.Climb.Best, state.Climb.Fruitless = scheduler.Trial{}, 0
		}
		if onTarget {
			figures += ", which meets its target"
		} else if !short {
			figures += ", and it keeps up with its input"
		}
		r.end(a, record.Kept, false, figures+".")
	}
}

// judgeClimb ends a chase of a goal that is out of reach at the best size that was seen.
func (r Round) judgeClimb(a *record.Action, t *scheduler.Topology, rec *record.Record, rate float64, figures string) {
	climb := &rec.Scaling(t.Name).Climb
	growth := a.Resize.To.Growth(climb.Best.Size)
	if rate >= (1+min(max(growth/10, leastHelp), mostHelp))*climb.Best.Rate {
		climb.Best, climb.Fruitless = scheduler.Trial{Size: a.Resize.To, Rate: rate}, 0
		r.end(a, record.Kept, false, figures+", and it is still saturated.")
		return
	}
	// One more worker, or executor, is a large share of few.
	few := a.Resize.To.Total()-climb.Best.Size.Total() <= 1 && a.Resize.To.MaxSpoutPending == climb.Best.Size.MaxSpoutPending
	var sinks []string
	for _, c := range r.Picture.Of(t.ID, r.Now).Observation.Components {
		if n := len(c.Executors); c.LatencyMillis != nil && scheduler.Contention(climb.Trials, c.ID, n, *c.LatencyMillis/1000) >= scheduler.SinkBound {
			sinks = append(sinks, c.ID)
		}
	}
	if climb.Fruitless++; sinks == nil && climb.Fruitless < mostFruitless && (growth < mostVainGrowth || few) {
		r.end(a, record.Kept, false, figures+", which is no clear gain.")
		return
	}
	r.revertResize(a, t, rec, climb.Best.Size, fmt.Sprintf(
		"Its goal is out of reach: the change %s took the rate only from %.0f to %.0f tuples a second, so more executors are not what it lacks.",
		a.Resize.To.Changes(climb.Best.Size), climb.Best.Rate, rate))
	rec.Scaling(t.Name).Limit.SlowSinks = sinks
}

// revertResize also keeps the autoscaler from trying the same again soon.
func (r Round) revertResize(a *record.Action, t *scheduler.Topology, rec *record.Record, back scheduler.Size, reason string) {
	if !r.mayGoOn(a, t) {
		r.end(a, record.Kept, true, reason+" It does not go back, because the topology's mode is no longer act.")
		return
	}
	until := r.Now.Add(lengthened(r.Control.Cooldown, a.Setbacks+1)).UTC().Truncate(time.Second)
	state := rec.EnsureScaling(t.Name)
	state.Limit = record.Limit{Size: back, Floor: a.Resize.To.Growth(back) == 0, Until: until, Reason: reason}
	state.Climb.Best, state.Climb.Fruitless = scheduler.Trial{}, 0
	a.Resize.From, a.Resize.To = a.Resize.To, t.WithinTasks(back)
	r.step(a, record.Reverting, reason)
}
