package httpapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

// staleness says why the view is not of the present, and is empty if it is.
func staleness(v action.View, notLeading *action.Refusal) string {
	switch {
	case notLeading == nil:
		return ""
	case v.Leader != "":
		return fmt.Sprintf("This Nimbus is a standby, and knows nothing of the cluster as it is now. The leader is %s: "+
			"use the dashboard and the commands on that host.", v.Leader)
	case v.Snapshot == nil:
		return noRound.Text + " If it lasts, check that this Nimbus runs and leads."
	default:
		return fmt.Sprintf("Nimbus has run no round since %s, so nothing newer is known. "+
			"Check that it runs, and whether another has taken the lead.", v.Began.UTC().Format(time.RFC3339))
	}
}

// healthOf takes the gravest thing first. The summary lacks only this.
func healthOf(t *api.Topology, measured *telemetry.Measured, last *state.Action, stale string) api.Health {
	whole := t.Waiting == 0 && t.Load != nil && t.Load.Completeness == 1
	lost := slices.ContainsFunc(measured.Silences, func(s telemetry.Silence) bool { return s.Orphaned })
	switch {
	case stale != "":
		return api.Health{State: api.TopologyStale, Problem: stale}
	case len(t.CrashLoops) > 0:
		return api.Health{
			State: api.TopologyCrashing, Problem: fmt.Sprintf("Its workers keep crashing on %s.", some(t.CrashLoops)),
			Remedy: "See their logs under workers-artifacts there.",
		}
	case !whole && !lost && last != nil && last.Open():
		return api.Health{State: api.TopologyChanging, Problem: "Its workers are restarting for action " + last.ActionID + "."}
	case len(measured.Silences) > 0:
		return silentHealth(t, measured.Silences)
	case t.Waiting > 0:
		return api.Health{
			State:   api.TopologyWaiting,
			Problem: fmt.Sprintf("%d of its %d executors have no worker. %s", t.Waiting, t.Executors, t.Status),
			Remedy:  fmt.Sprintf("If that lasts, `stormvane explain %s` says what is missing.", t.Name),
		}
	case !whole:
		return api.Health{State: api.TopologyUnmeasured, Problem: "Not every worker has recent figures. That is normal for " +
			"a few minutes after one starts."}
	default:
		return loadedHealth(t, measured)
	}
}

func silentHealth(t *api.Topology, silences []telemetry.Silence) api.Health {
	var all, lost []string
	for _, s := range silences {
		all = append(all, s.Host)
		if s.Orphaned {
			lost = append(lost, s.Host)
		}
	}
	health := api.Health{
		State:   api.TopologySilent,
		Problem: fmt.Sprintf("No figures come from %d of its %s, on %s.", len(all), countWorkers(t.WorkerCount), some(all)),
		Remedy:  "Check that the machines and the workers are up, and that they reach Nimbus's host.",
	}
	if lost == nil {
		return health
	}
	health.State = api.TopologyPartlyDown
	if len(all) == t.WorkerCount {
		health.State = api.TopologyDown
	}
	health.Problem += fmt.Sprintf(" Nimbus no longer lists the supervisor of %s.", some(lost))
	health.Remedy = "Bring that back. Once Nimbus has timed the workers out, their executors go where there is room."
	return health
}

// loadedHealth is for a topology of which every worker has recent figures.
func loadedHealth(t *api.Topology, measured *telemetry.Measured) api.Health {
	const failing = 0.05
	health, load := api.Health{State: api.TopologyRunning}, t.Load
	switch {
	case measured.Observation.Inactive:
		return api.Health{State: api.TopologyInactive, Problem: "It is deactivated."}
	case load.FailRate > failing*load.Rate:
		health.State = api.TopologyFailing
		health.Problem = fmt.Sprintf("%.0f tuples a second fail, of %.0f.", load.FailRate, load.Rate)
	case load.Saturated:
		health.State = api.TopologySaturated
		health.Problem = fmt.Sprintf("It can do no more than %.0f tuples a second, limited by %s.", load.Rate, load.Bottleneck)
	case measured.Steady != nil && measured.Steady.Saturated:
		health.State, health.Problem = api.TopologyHeldBack, "Tuples wait, though no executor and no node is fully busy."
	}
	scaling := cmp.Or(t.Scaling, &api.Scaling{})
	if len(scaling.Findings) > 0 {
		health.Problem = strings.TrimSpace(health.Problem + " " + scaling.Findings[0].Text)
	}
	if health.Problem != "" && scaling.Wanted.Executors != nil && !t.IsDismissed(autoscale.Name) {
		health.Remedy = fmt.Sprintf("The autoscaler proposes %s.", scaling.Wanted.Changes(scaling.Size))
	}
	return health
}

// some names a few, each once.
func some(names []string) string {
	const most = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
