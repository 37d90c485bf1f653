package action

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

func (c Resize) noteClimb(climb *state.Climb) {
	const mostTrials = 3
	switch {
	case c.To.Growth(c.From) == 0:
		*climb = state.Climb{}
	case c.Saturated:
		climb.Trials = append(slices.Clip(climb.Trials[max(0, len(climb.Trials)+1-mostTrials):]), c.Before)
		if climb.Best.Rate == 0 {
			climb.Best = scheduler.Trial{Size: c.Before.Size, Rate: c.Before.Rate}
		}
	}
}

// judgeClimb ends a chase of a goal that is out of reach at the best size that was seen.
func (r round) judgeClimb(a *state.Action, t *scheduler.Topology, climb *state.Climb, now *telemetry.Steady) {
	const (
		// A step up has helped if the rate rose by a tenth of the growth, within these bounds.
		leastHelp, mostHelp = 0.03, 0.1
		// A climb ends after so many steps that did not help, or once it has grown by so much in vain.
		mostFruitless, mostVainGrowth = 4, 0.5
	)
	size, best := a.Resize.To, climb.Best
	growth := size.Growth(best.Size)
	if now.Goodput() >= (1+min(max(growth/10, leastHelp), mostHelp))*best.Rate {
		r.keepGain(a, t, climb, now)
		return
	}
	// One more worker, or executor, is a large share of few.
	few := size.Total()-best.Size.Total() <= 1 && size.MaxSpoutPending == best.Size.MaxSpoutPending
	sinks := r.slowSinks(t, climb.Trials)
	climb.Fruitless++
	if sinks == nil && climb.Fruitless < mostFruitless && (growth < mostVainGrowth || few) {
		r.end(a, state.Kept, rateChange(a, now)+", which is no clear gain.")
		return
	}
	back := r.trimmed(t, best.Size, climb.Trials, sinks)
	r.revertResize(a, t, back, fmt.Sprintf("Its goal is out of reach: the change %s took the rate only from %.0f "+
		"to %.0f tuples a second, so more executors are not what it lacks.",
		size.Changes(best.Size), best.Rate, now.Goodput()))
	r.rec.Scaling(t.Name).Limit.SlowSinks = sinks
}

// slowSinks names the components whose tuples got slower about as fast as their executors grew in number.
func (r round) slowSinks(t *scheduler.Topology, trials []scheduler.Trial) (sinks []string) {
	for _, c := range r.Measured(t).Observation.Components {
		if c.Kind != scheduler.Bolt || c.ExecuteRate == 0 {
			continue
		}
		busySecs := c.MeanCapacity * float64(len(c.Executors)) / c.ExecuteRate
		if scheduler.Contention(trials, c.ID, len(c.Executors), busySecs) >= scheduler.SinkBound {
			sinks = append(sinks, c.ID)
		}
	}
	return sinks
}

// trimmed leaves each of the sinks the executors that its present rate takes at the best pace that it has had.
// Those that wait for a full node's CPU are left as they are, since another worker may help them.
func (r round) trimmed(t *scheduler.Topology, size scheduler.Size, trials []scheduler.Trial, sinks []string) scheduler.Size {
	// Less than a quarter is not worth a restart.
	const worthIt = 0.75
	size, utilization := size.Clone(), r.Config.Scaling.Tuning(t.Settings.Scaling.Utilization).Utilization
	for i := 0; i < len(sinks) && r.Measurements.SeenBy(t.Owner).BusyNode(t) == nil; i++ {
		id := sinks[i]
		best := slices.MinFunc(trials,
			func(a, b scheduler.Trial) int { return cmp.Compare(a.BusyMillis[id], b.BusyMillis[id]) })
		busy := r.Measured(t).Observation.Component(id).ExecuteRate * best.BusyMillis[id] / 1000
		enough := max(best.Size.Executors[id], int(math.Ceil(busy/utilization)))
		if float64(enough) <= worthIt*float64(size.Executors[id]) {
			size.Executors[id] = enough
		}
	}
	return size
}

// keepGain ends a step that helped, but takes back the executors that only queue for a sink that is now full,
// and the tuples in flight that break the latency limit.
func (r round) keepGain(a *state.Action, t *scheduler.Topology, climb *state.Climb, now *telemetry.Steady) {
	sinks := r.slowSinks(t, climb.Trials)
	size := r.trimmed(t, a.Resize.To, climb.Trials, sinks)
	const margin = 0.9
	limit := t.Settings.Scaling.LatencyMillis
	if limit > 0 && now.LatencyMillis > limit && size.MaxSpoutPending < a.Resize.From.MaxSpoutPending {
		size.MaxSpoutPending = max(1, int(float64(size.MaxSpoutPending)*margin*limit/now.LatencyMillis))
	}
	if size.Equal(a.Resize.To) {
		climb.Best, climb.Fruitless = scheduler.Trial{Size: size, Rate: now.Goodput()}, 0
		r.end(a, state.Kept, rateChange(a, now)+", and it is still saturated.")
		return
	}
	r.revertResize(a, t, size, fmt.Sprintf("%s, and it can do no more. That takes less: %s.",
		rateChange(a, now), size.Changes(a.Resize.To)))
	r.rec.Scaling(t.Name).Limit.SlowSinks = sinks
}
