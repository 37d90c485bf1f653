package httpapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/version"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history/energy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *Server) status() api.Status {
	v, notLeading := s.Path.View()
	plugins := s.plugins(false)
	status := api.Status{
		Version: version.Version, Started: s.started, Topologies: []api.Topology{},
		Nodes: v.Measurements.NodesAt(v.Now), Stale: staleness(v, notLeading),
		Choice: plugins.Strategy, Plugins: plugins.Plugins,
	}
	if notLeading == nil {
		status.Leading, status.Nimbus, status.Relayed = true, v.Nimbus, v.Relay != nil
	}
	s.addRound(&status, v)
	status.Warnings = s.Warnings(status.Warnings)
	s.addIntake(&status)
	for _, t := range status.Topologies {
		if o := v.Measurements.Of(t.ID, v.Now).Observation; o != nil && o.Source == scheduler.FromPlugin && v.ReportSecrets[t.ID] == "" {
			status.Reports.SharedToken = append(status.Reports.SharedToken, t.Name)
		}
	}
	stored, rec := s.Path.Records()
	if status.Leading {
		status.Warnings = append(s.outages(v, rec).warnings(), status.Warnings...)
	}
	status.ConsolidationAdvised = s.consolidation().Advised && rec.Dismissal(consolidate.Name, "") == nil
	status.Drains, status.Pauses = describeDrains(v, stored, rec), describePauses(stored, rec)
	status.Goals, status.Actions = describeGoals(stored, rec), describeActions(stored, rec, v.Now)
	for _, h := range rec.Hosts {
		status.Hosts = append(status.Hosts, api.HostPower{
			Host: h.Host, ActionID: h.ActionID, Stage: string(h.Stage), Since: h.Since, Reason: h.Reason,
			Failed: h.Failed,
		})
	}
	return status
}

func (s *Server) addRound(status *api.Status, v action.View) {
	r := s.History.Journal.Last()
	if r == nil {
		return
	}
	status.LastRound = &api.Round{
		Number: r.Number, Time: r.Began, Millis: float64(r.Took.Microseconds()) / 1000, AgeSecs: v.Now.Sub(r.Began).Seconds(),
	}
	status.ShimVersion, status.Fallbacks, status.Warnings = r.Request.ShimVersion, r.Request.Fallbacks, r.Warnings
	status.Strategy, status.Packing = r.Snapshot.Settings.Strategy, r.Snapshot.Settings.Packing
	if status.PlacedBy = v.PlacedBy; r.Request.Shadow != nil && v.PlacedBy == "" {
		status.ShadowOf = r.Request.Shadow.Class
	}
	ports := make(map[string][]int, len(r.Snapshot.Supervisors))
	for i := range r.Snapshot.Supervisors {
		sup := &r.Snapshot.Supervisors[i]
		ports[sup.ID] = sup.Ports
		status.Supervisors, status.Slots = status.Supervisors+1, status.Slots+len(sup.Ports)
		if sup.CPUPercent == scheduler.StormDefaultCPUPercent {
			status.DefaultCPUHosts = append(status.DefaultCPUHosts, sup.Host)
		}
	}
	verdicts := s.verdicts()
	for i := range r.Snapshot.Topologies {
		status.Topologies = append(status.Topologies, summarize(v, r, i, verdicts))
		for _, w := range r.Snapshot.Topologies[i].Running() {
			if slices.Contains(ports[w.Supervisor], w.Port) {
				status.UsedSlots++
			}
		}
	}
	slices.SortFunc(status.Topologies, func(a, b api.Topology) int { return strings.Compare(a.Name, b.Name) })
}

func (s *Server) addIntake(status *api.Status) {
	intake := s.Telemetry.Intake()
	status.Reports = api.Reports{
		Accepted: intake.Reports[telemetry.Accepted], OnStandby: intake.Reports[telemetry.OnStandby],
		Rejected: intake.Reports, LastRejection: intake.LastRejection,
	}
	delete(intake.Reports, telemetry.Accepted)
	delete(intake.Reports, telemetry.OnStandby)
	if intake.PollFailure != nil {
		status.Warnings = append(status.Warnings,
			fmt.Sprintf("Topologies without the metrics plugin are not measured, because %v.", intake.PollFailure))
	}
}

func describeActions(stored, rec *state.Record, now time.Time) (views []api.Action) {
	for i := range rec.Actions {
		a := &rec.Actions[i]
		if a.Open() || now.Before(a.Until) || now.Sub(a.Last().Time) < action.Shown {
			views = append(views, describeAction(stored, a))
		}
	}
	for _, s := range rec.SpoutStops {
		views = append(views, api.Action{
			ID: s.ActionID, Topology: s.Name, Stage: string(s.Stage), Since: s.Since, Reasons: []string{s.Reason},
		})
	}
	return views
}

func describeAction(stored *state.Record, a *state.Action) api.Action {
	last := a.Last()
	view := api.Action{
		ID: a.ActionID, Topology: a.Name, Stage: string(last.Stage), Since: last.Time, Reasons: last.Reasons,
		CooldownUntil: a.Until, Pending: cmp.Or(stored.LastAction(a.Name), &state.Action{}).ActionID != a.ActionID,
	}
	if len(a.Steps) > 0 {
		view.Began = a.Steps[0].Time
	}
	return view
}

// energy leaves out the power of the moment where that is not of the moment.
func (s *Server) energy() api.Energy {
	_, notLeading := s.Path.View()
	l := s.History.Meter.Ledger()
	describe := func(name string, e energy.Entry) api.EnergyUse {
		use := api.EnergyUse{
			Name: name, MeasuredWh: e.MeasuredWh, ModelledWh: e.ModelledWh, ModelledSavedWh: e.ModelledSavedWh,
		}
		if notLeading == nil && e.Seen.Equal(l.Last) {
			use.Watts, use.Source = e.Watts, api.EnergySource(e.Source)
		}
		return use
	}
	list := func(entries map[string]energy.Entry) []api.EnergyUse {
		uses := make([]api.EnergyUse, 0, len(entries))
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			uses = append(uses, describe(name, entries[name]))
		}
		return uses
	}
	return api.Energy{
		Since: l.Since, Until: l.Last, Hours: l.Hours, Total: describe("", l.Total), Nodes: list(l.Hosts),
		Topologies: list(l.Topologies),
	}
}
