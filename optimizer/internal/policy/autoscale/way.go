package autoscale

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// way is as much of a size as can be had.
type way struct {
	size   scheduler.Size
	fit    scheduler.Fit
	byCopy bool
}

// findWay chooses between a rebalance and a copy, and makes sure that there is room. It is nil if neither will do.
func (r *review) findWay(wanted scheduler.Size) *way {
	t := r.Topology
	if wanted.MaxSpoutPending != r.size.MaxSpoutPending && t.Settings.Scaling.MaxPending == 0 {
		r.blocked("The limit is changed only if its owner sets topology.stormvane.scale.max.pending.")
		return nil
	}
	within := r.holdInFlight(t.WithinTasks(wanted))
	wanted = r.holdInFlight(wanted)
	r.Size.Wanted = wanted
	if !t.WithinTasks(wanted).Equal(wanted) {
		obstacle := cmp.Or(r.Uncopyable(t, false), &action.Refusal{Text: r.State.Obstacle}).Text
		if obstacle == "" {
			fit, err := r.sizing.Fit(wanted, true)
			if err == nil && fit.Shortage == "" {
				return &way{size: wanted, fit: fit, byCopy: true}
			}
			obstacle = "A copy has no room beside it."
			r.find(scheduler.FullCluster, "", "The cluster has no room for a copy with %s. Add nodes, or free some.",
				wanted.Changes(r.size))
		}
		r.blocked("A rebalance cannot add tasks: submit it again with %s. %s", moreTasks(t, wanted), obstacle)
		if !r.gains(within) {
			return nil
		}
	}
	fit, err := r.sizing.Fit(within, false)
	if err != nil {
		r.blocked("That size cannot be planned: %v.", err)
		return nil
	}
	if fit.Shortage != "" {
		r.obstacle = fmt.Sprintf("In the cluster, %s.", fit.Shortage)
		r.find(scheduler.FullCluster, "", "%s Add nodes, or free some.", r.obstacle)
		within.Workers = max(fit.Workers, r.size.Workers)
	}
	if fit.Workers == 0 || within.Equal(r.size) {
		return nil
	}
	return &way{size: within, fit: fit}
}

func (r *review) blocked(format string, args ...any) {
	r.obstacle = fmt.Sprintf(format, args...)
	r.Reasons = append(r.Reasons, r.obstacle)
}

// gains says whether the busiest executor would be clearly less so. Only then is a part of a change worth a restart.
func (r *review) gains(size scheduler.Size) bool {
	const clearly = 0.9
	var before, after float64
	for _, l := range r.loads {
		before, after = max(before, l.Utilization(len(l.Executors))), max(after, l.Utilization(size.Executors[l.ID]))
	}
	return after <= clearly*before
}

func moreTasks(t *scheduler.Topology, wanted scheduler.Size) string {
	var parts []string
	for i := range t.Components {
		c := &t.Components[i]
		if wanted.Executors[c.ID] > c.Tasks() {
			parts = append(parts, fmt.Sprintf("%d tasks for %s, which has %d", wanted.Executors[c.ID], c.ID, c.Tasks()))
		}
	}
	if wanted.MaxSpoutPending != t.Settings.MaxSpoutPending {
		parts = append(parts, fmt.Sprint("a topology.max.spout.pending of ", wanted.MaxSpoutPending))
	}
	return strings.Join(parts, ", and ")
}

// advise takes a nil way for a size that only its owner can give it.
func (r *review) advise(w *way) {
	size, sustains := r.Size.Wanted, 0.0
	a := policy.Advice{Restarts: len(r.Topology.Workers), Obstacle: cmp.Or(r.obstacle, "A rebalance cannot do it.")}
	if w != nil {
		size, a.Obstacle = w.size, ""
		r.say("A %s makes it %s.", map[bool]string{false: "rebalance", true: "copy"}[w.byCopy], size.Changes(r.size))
		p := w.fit.Prediction
		if p != nil && p.Measured {
			sustains = p.Rate
			r.say("Placed as planned, that should sustain %.0f tuples a second, limited by %s.", p.Rate, p.Limit)
		}
		a.Change = r.resize(w)
	}
	a.Topology, a.Reasons, a.Confirmed = r.Topology.ID, r.Reasons, r.confirmed
	if w != nil && !w.byCopy || w == nil && size.MaxSpoutPending != r.size.MaxSpoutPending {
		a.Command = r.RebalanceCommand(r.Topology, size)
	}
	a.Summary = fmt.Sprintf("Resize it: %s.", size.Changes(r.size))
	a.Benefit = fmt.Sprintf("It would be sized for %.0f tuples a second.", r.Size.Demand)
	change, _ := a.Change.(action.Resize)
	if size.Total() < r.size.Total() {
		a.Benefit += fmt.Sprintf(" That frees %d executors.", r.size.Total()-size.Total())
	} else if change.Saturated && sustains > change.Before.Rate && change.Before.Rate > 0 {
		a.Gain, a.Benefit = gainOf(change.Before.Rate, sustains, r.now.InputRate)
	}
	r.Advice = []policy.Advice{a}
}

// gainOf promises no more than the input allows, and nothing if that is unknown.
func gainOf(rate, sustains float64, input *float64) (gain float64, benefit string) {
	benefit = fmt.Sprintf("It could sustain %.0f tuples a second, and now does %.0f.", sustains, rate)
	if input == nil {
		return 0, benefit + " How much of that its input would use is unknown."
	}
	gain = max(0, min(sustains, *input)/rate-1)
	return gain, fmt.Sprintf("%s With its input of %.0f, it would do %.0f%% more.", benefit, *input, 100*gain)
}

func (r *review) resize(w *way) action.Resize {
	limit, latency := r.sizing.LatencyMillis, r.now.LatencyMillis
	change := action.Resize{
		Resize: state.Resize{From: r.size, To: w.size, LatencyKept: limit > 0 && latency != nil && *latency <= limit},
		Before: scheduler.Trial{Size: r.size, Rate: max(0, r.now.Rate-r.now.FailRate),
			BusyMillis: map[string]float64{}},
		ByCopy: w.byCopy, Saturated: r.now.Saturated || r.now.Behind(), Urgent: r.urgent(w.size),
	}
	if w.byCopy {
		tasks := spoutTasks(r.Topology, r.Observation, w.size)
		change.Copy = state.Copy{Overlap: r.Topology.Settings.Scaling.Overlap, Tasks: tasks}
		change.Interim = r.Interim(r.Topology, w.size)
	}
	for _, l := range r.loads {
		if l.Kind == scheduler.Bolt {
			change.Before.BusyMillis[l.ID] = 1000 * l.BusySecs
		}
	}
	return change
}

// spoutTasks gives a copy no more of them than there are partitions, where the size allows that.
func spoutTasks(t *scheduler.Topology, o *scheduler.Observation, size scheduler.Size) (tasks map[string]int) {
	for i := range o.Components {
		c := &o.Components[i]
		own := t.Component(c.ID)
		if own != nil && c.Partitions > 0 && c.Completeness == 1 &&
			own.Tasks() > max(c.Partitions, size.Executors[c.ID]) {
			if tasks == nil {
				tasks = map[string]int{}
			}
			tasks[c.ID] = max(c.Partitions, size.Executors[c.ID])
		}
	}
	return tasks
}
