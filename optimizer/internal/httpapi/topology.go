package httpapi

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
	"github.com/stormvane/stormvane/scheduler"
)

var noRound = action.Refuse(action.NotFound,
	"The optimizer has seen no round yet, which is normal just after a start and on a standby Nimbus.")

// find gives a topology's position in the last round, however old that is.
func (s *Server) find(nameOrID string) (*history.Round, int, *action.Refusal) {
	r := s.History.Journal.Last()
	if r == nil {
		return nil, 0, noRound
	}
	found := r.Snapshot.Find(nameOrID)
	if found == nil {
		return nil, 0, action.NoTopology(nameOrID)
	}
	return r, slices.IndexFunc(r.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.ID == found.ID }), nil
}

// verdicts is what the policies have made of each topology, by id, with the records that they go on from.
type verdicts struct {
	of          map[string][]policy.Verdict
	stored, rec *state.Record
	// stale says why they are not of the present.
	stale string
}

func (s *Server) verdicts() verdicts {
	all := verdicts{of: map[string][]policy.Verdict{}, stale: staleness(s.Path.View())}
	all.stored, all.rec = s.Path.Records()
	for _, v := range s.Board.Verdicts() {
		if v.Topology != nil {
			all.of[v.Topology.ID] = append(all.of[v.Topology.ID], v)
		}
	}
	return all
}

func summarize(v action.View, r *history.Round, topology int, verdicts verdicts) api.Topology {
	t, d := &r.Snapshot.Topologies[topology], &r.Plan.Decisions[topology]
	measured := v.Measured(t)
	summary := api.Topology{
		ID: t.ID, Name: t.Name, Owner: t.Owner, Executors: t.ExecutorCount(), RequestedWorkers: t.RequestedWorkers,
		Waiting: max(0, t.ExecutorCount()-scheduler.CountExecutors(t.Running())), WorkerCount: len(t.Running()),
		Status: d.Status, Prediction: d.Prediction, Load: describeLoad(v.Measurements, t.ID, v.Now),
		Restarts: measured.Restarts, CrashLoops: measured.CrashLoops,
	}
	switch {
	case v.PlacedBy != "":
		summary.Status = "Placed by " + v.PlacedBy + "."
	case len(d.Start)+len(d.Stop) == 0:
	case r.Request.Shadow != nil:
		summary.Status = "Shadow plan, not applied: " + d.Status
	default:
		summary.Status = "Proposed, not yet read back: " + d.Status
	}
	for _, verdict := range verdicts.of[t.ID] {
		switch {
		case verdict.Size != nil:
			summary.Scaling = describeScaling(verdict)
		case verdict.Tuning != nil:
			summary.Tuning = describeTuning(v, t, verdict, verdicts)
		case summary.Advice == nil || verdict.Advice != nil:
			summary.Advice = describeVerdict(r.Snapshot, verdict)
		}
	}
	for _, d := range verdicts.rec.Dismissals {
		if d.Topology == t.Name {
			summary.Dismissals = append(summary.Dismissals, api.Dismissal{Policy: d.Policy, Until: d.Until})
		}
	}
	if goal := cmp.Or(verdicts.stored.Scaling(t.Name), &state.Scaling{}).Goal; !goal.Since.IsZero() {
		summary.Goal = new(describeGoal(t.Name, goal, false))
	}
	summary.Health = healthOf(&summary, measured, verdicts.rec.LastAction(t.Name), verdicts.stale)
	return summary
}

func describeVerdict(s *scheduler.Snapshot, v policy.Verdict) *api.Advice {
	view := &api.Advice{Policy: v.Policy, Mode: v.Mode, Time: v.Time, Reasons: v.Reasons}
	for _, a := range v.Advice {
		move, _ := a.Change.(action.Move)
		view.From, view.To = api.DescribeWorkers(s, v.Topology, move.From), api.DescribeWorkers(s, v.Topology, move.To)
		view.Gain = a.Gain
	}
	return view
}

func describeScaling(v policy.Verdict) *api.Scaling {
	return &api.Scaling{
		Policy: v.Size.Scaler, Mode: v.Mode, Time: v.Time, Target: v.Topology.Settings.Scaling.Target,
		Demand: v.Size.Demand, Size: v.Topology.Size(), Wanted: v.Size.Wanted, Findings: v.Size.Findings,
		Reasons: v.Reasons,
	}
}

func (s *Server) explain(nameOrID string) (api.Explanation, *action.Refusal) {
	v, _ := s.Path.View()
	r, i, refusal := s.find(nameOrID)
	if refusal != nil {
		return api.Explanation{}, refusal
	}
	t, d := &r.Snapshot.Topologies[i], &r.Plan.Decisions[i]
	workers := func(workers []scheduler.Worker) []api.Worker { return api.DescribeWorkers(r.Snapshot, t, workers) }
	e := api.Explanation{
		Topology: summarize(v, r, i, s.verdicts()), Workers: workers(t.Running()), History: []api.Event{},
		Costs: t.Costs, SpareTasks: autoscale.SpareTasks(t),
		Observation: v.Measurements.ObservationAt(t.ID, v.Now),
		Forecast:    describeForecast(s.History.Outlooks().Inputs[t.ID]),
	}
	if len(d.Start)+len(d.Stop) == 0 {
		e.Reasons = d.Reasons
	}
	for _, event := range s.History.Journal.Events(t.ID) {
		e.History = append(e.History, api.Event{
			Time: event.Time, Round: event.Round, State: api.State(event.State), Reasons: event.Reasons,
			Outcome: event.Decision.Outcome, Strategy: event.Decision.Strategy, Stopped: event.Decision.Stop,
			Started: workers(event.Decision.Start), Theirs: workers(cmp.Or(event.Shadow, &history.Shadow{}).Theirs),
		})
	}
	stored, rec := s.Path.Records()
	if rec.LastAction(t.Name) != nil {
		e.Action = new(describeAction(stored, rec.LastAction(t.Name)))
	}
	return e, nil
}

func describeForecast(o *trends.Outlook) *api.Forecast {
	if o == nil || len(o.Points) == 0 {
		return nil
	}
	f := &api.Forecast{Method: o.Method, StepSecs: o.Step.Seconds(), Error: o.Error, NaiveError: o.NaiveError}
	for i, p := range o.Points {
		at := o.From.Add(time.Duration(i) * o.Step)
		f.Points = append(f.Points, api.ForecastPoint{Time: at, Value: p.Value, Low: p.Low, High: p.High})
	}
	return f
}

// measurement also counts as watching a trial.
func (s *Server) measurement(nameOrID string) (api.Measurement, *action.Refusal) {
	v, t, refusal := s.running(nameOrID)
	if refusal != nil {
		return api.Measurement{}, refusal
	}
	s.Path.Watch(t.ID)
	measured, d := v.Measured(t), v.Decision(t.ID)
	m := api.Measurement{
		Topology: *t, Observation: measured.Observation, CrashLoops: measured.CrashLoops,
		Waiting: d.Waiting > 0, Status: d.Status,
	}
	switch {
	case !t.Complete():
		m.Unready = "not every executor has a worker"
	case m.Observation == nil || m.Observation.Completeness < 1:
		m.Unready = "not every worker has recent figures"
	case !measured.Settled || m.Observation.Warming:
		m.Unready = "its workers are warming up"
	default:
		m.Time, m.Costs = v.Measurements.Time, telemetry.Estimate(t, m.Observation)
		if m.Costs == nil || m.Costs.Validate() != nil {
			m.Costs, m.Unready = nil, "its load is too light to tell what a tuple costs"
		}
	}
	return m, nil
}
