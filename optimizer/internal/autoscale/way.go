package autoscale

import (
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// findWay chooses between a rebalance and a copy, and makes sure that there is room.
func (r *review) findWay(wanted scheduler.Size) {
	t, own := r.Topology, &r.Topology.Settings.Scaling
	if wanted.MaxSpoutPending != r.size.MaxSpoutPending && own.MaxPending == 0 {
		r.say("The limit is changed only if its owner sets topology.stormvane.scale.max.pending.")
		return
	}
	within := t.WithinTasks(wanted)
	if !within.Equal(wanted) {
		obstacle := r.obstacleToCopy()
		if obstacle == "" {
			fit, err := r.sizing.Fit(wanted, true)
			if err == nil && fit.Shortage == "" {
				r.propose(wanted, fit, true)
				return
			}
			obstacle = "A copy has no room beside it."
			r.find(api.FullCluster, "", "The cluster has no room for a copy with %s. Add nodes, or free some.", wanted.Changes(r.size))
		}
		r.say("A rebalance cannot add tasks: submit it again with %s. %s", moreTasks(t, wanted), obstacle)
		if !r.gains(within) {
			return
		}
	}
	fit, err := r.sizing.Fit(within, false)
	if err != nil {
		r.say("That size cannot be planned: %v.", err)
		return
	}
	if fit.Shortage != "" {
		r.find(api.FullCluster, "", "In the cluster, %s. Add nodes, or free some.", fit.Shortage)
		within.Workers = max(fit.Workers, r.size.Workers)
	}
	if fit.Workers > 0 && !within.Equal(r.size) {
		r.propose(within, fit, false)
	}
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

func (r *review) obstacleToCopy() string {
	if !r.Topology.Settings.Scaling.Consent {
		return "With its owner's word in topology.stormvane.replace.consent, a copy would take over instead."
	}
	if change := OwnerChange(r.Topology, r.NimbusUser); change != "" {
		return "It cannot be copied, because " + change + "."
	}
	return r.State.Obstacle
}

// OwnerChange is a clause that says how a copy's owner would differ, or is empty.
func OwnerChange(t *scheduler.Topology, nimbusUser string) string {
	if nimbusUser == "" || t.Owner == nimbusUser {
		return ""
	}
	return fmt.Sprintf("it belongs to %s, and a copy would belong to %s", t.Owner, nimbusUser)
}

func moreTasks(t *scheduler.Topology, wanted scheduler.Size) string {
	var parts []string
	for i := range t.Components {
		if c := &t.Components[i]; wanted.Executors[c.ID] > c.Tasks() {
			parts = append(parts, fmt.Sprintf("%d tasks for %s, which has %d", wanted.Executors[c.ID], c.ID, c.Tasks()))
		}
	}
	return strings.Join(parts, ", and ")
}

func (r *review) propose(size scheduler.Size, planned scheduler.Fit, byCopy bool) {
	how := "A rebalance"
	if byCopy {
		how = "A copy"
	}
	if r.say("%s makes it %s.", how, size.Changes(r.size)); planned.Prediction != nil && planned.Prediction.Measured {
		r.Sustains = planned.Prediction.Rate
		r.say("Placed as planned, that should sustain %.0f tuples a second, limited by %s.", planned.Prediction.Rate, planned.Prediction.Limit)
	}
	limit := r.sizing.LatencyMillis
	r.Change = &actions.Resizing{
		Topology: r.Topology.ID, ByCopy: byCopy, Reasons: r.Reasons, Saturated: r.now.Saturated || r.now.Behind(),
		Resize: record.Resize{From: r.size, To: size, LatencyKept: limit > 0 && r.now.LatencyMillis != nil && *r.now.LatencyMillis <= limit},
		Before: scheduler.Trial{Size: r.size, Rate: max(0, r.now.Rate-r.now.FailRate), BusyMillis: map[string]float64{}},
	}
	if byCopy {
		r.Change.Copy = record.Copy{Overlap: r.Topology.Settings.Scaling.Overlap, Tasks: SpoutTasks(r.Topology, r.Observation, size)}
	}
	for _, l := range r.loads {
		if l.Kind == scheduler.Bolt {
			r.Change.Before.BusyMillis[l.ID] = 1000 * l.BusySecs
		}
	}
}

// SpoutTasks gives a copy no more of them than there are partitions, where the size allows that.
func SpoutTasks(t *scheduler.Topology, o *scheduler.Observation, size scheduler.Size) (tasks map[string]int) {
	for i := range o.Components {
		c := &o.Components[i]
		if own := t.Component(c.ID); own != nil && c.Partitions > 0 && c.Completeness == 1 && own.Tasks() > max(c.Partitions, size.Executors[c.ID]) {
			if tasks == nil {
				tasks = map[string]int{}
			}
			tasks[c.ID] = max(c.Partitions, size.Executors[c.ID])
		}
	}
	return tasks
}
