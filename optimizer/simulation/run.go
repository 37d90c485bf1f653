package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// Report compares the policies, in the scenario's order.
type Report struct {
	Hours float64 `json:"hours"`
	// FixedRate is the load that [Fixed] is sized for, and FixedExecutors what that takes. Savings are against it even if it did not run.
	FixedRate      float64  `json:"fixed_rate"`
	FixedExecutors int      `json:"fixed_executors"`
	Results        []Result `json:"results"`
	// TraceNotes say how the trace was read, if there is one.
	TraceNotes []string `json:"trace_notes,omitempty"`
}

// Result is how one policy did.
type Result struct {
	Policy string `json:"policy"`
	// DemandMetPercent is of the time: the topology was up, with a true capacity of at least the offered load.
	DemandMetPercent float64 `json:"demand_met_percent"`
	// ExecutorHours leaves out the ackers.
	ExecutorHours float64 `json:"executor_hours"`
	SavingPercent float64 `json:"saving_percent"`
	WorkerHours   float64 `json:"worker_hours"`
	// Actions counts rebalances and copies, and Restarts the times that workers were restarted, also to move them.
	Actions  int `json:"actions"`
	Restarts int `json:"restarts"`
	// LargestBacklog and Dropped are in tuples.
	LargestBacklog float64 `json:"largest_backlog"`
	Dropped        float64 `json:"dropped"`
	// FinalExecutors is by component. FinalLatencyMillis is the true complete latency in the last step.
	FinalLatencyMillis float64        `json:"final_latency_millis"`
	FinalExecutors     map[string]int `json:"final_executors"`
	FinalWorkers       int            `json:"final_workers"`
	// Nodes is set for the policies that release nodes, and for the one that they are compared with.
	Nodes *NodeResult `json:"nodes,omitempty"`
	// Findings is what diagnosis named, and Refusals what kept a policy's change from being made.
	Findings []Reason `json:"findings,omitempty"`
	Refusals []Reason `json:"refusals,omitempty"`
	// Warnings are the optimizer's at the end.
	Warnings []string `json:"warnings,omitempty"`
	Checks   []Check  `json:"checks,omitempty"`

	course []moment
}

// Run runs all policies at once, each with its own optimizer, whose options customise may adjust. It may be nil.
func (s *Scenario) Run(ctx context.Context, customise func(*optimizer.Options)) (*Report, error) {
	const fixedQuantile = 0.999
	step, steps := s.cluster.Step, s.steps()
	s.stepsDone.Store(0)
	r := &Report{
		Hours: float64(steps) * step.Hours(), FixedRate: s.load.quantile(fixedQuantile, steps, step), Results: make([]Result, len(s.policies)),
		TraceNotes: s.load.notes,
	}
	sized := s.topology.SizedFor(r.FixedRate, s.utilization, s.cluster.Nodes)
	if err := checkSize(&sized); err != nil && slices.Contains(s.policies, Fixed) {
		return nil, input.Badf("for %.0f tuples/s, the policy %s would need %v: check the load and its scale", r.FixedRate, Fixed, err)
	}
	for _, c := range sized.Components {
		r.FixedExecutors += c.Executors
	}
	failures := make([]error, len(s.policies))
	var running sync.WaitGroup
	for i, policy := range s.policies {
		cluster, topology, result := s.cluster, s.topology, &r.Results[i]
		cluster.Options, cluster.Settings, topology.Conf = customise, maps.Clone(cluster.Settings), maps.Clone(topology.Conf)
		if result.Policy = policy; policy == Fixed {
			cluster.Settings[keyAutoscale], topology = string(scheduler.Off), sized
		} else if slices.Contains(nodePolicies, policy) {
			useNodePolicy(&cluster, policy)
		} else {
			cluster.Settings[keyAutoscale], topology.Conf[keyPolicy] = string(scheduler.Act), policy
		}
		running.Go(func() {
			if err := result.measure(ctx, cluster, topology, s); err != nil {
				failures[i] = fmt.Errorf("policy %s: %w", policy, err)
			}
			result.SavingPercent = 100 * (1 - result.ExecutorHours/(float64(r.FixedExecutors*steps)*step.Hours()))
		})
	}
	running.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	for i, policy := range s.policies {
		for _, check := range s.expected[policy] {
			r.Results[i].Checks = append(r.Results[i].Checks, check(&r.Results[i], r))
		}
	}
	return r, nil
}

// Done is the share of a run that is over. It may be called while [Scenario.Run] works.
func (s *Scenario) Done() float64 {
	return float64(s.stepsDone.Load()) / float64(s.steps()*len(s.policies))
}

func (r *Result) measure(ctx context.Context, cluster world.Config, topology world.Topology, scenario *Scenario) error {
	w, steps := world.New(cluster), scenario.steps()
	job, err := w.Submit(topology)
	if err != nil {
		return err
	}
	job.SetLoad(scenario.load.at)
	met, executors, workers := 0.0, 0, 0
	course := averager{every: (steps + mostMoments - 1) / mostMoments}
	meter := powerMeter{control: settings.Parse(settings.Source{Values: cluster.Settings}).Control}
	said := why{findings: tally{}, refusals: tally{}}
	for i := range steps {
		if err := w.Step(ctx); err != nil {
			return err
		}
		scenario.stepsDone.Add(1)
		s := job.Last()
		met, executors, workers, r.LargestBacklog = met+s.Met, executors+s.Executors, workers+s.Workers, max(r.LargestBacklog, s.Backlog)
		meter.add(w.Nodes())
		said.add(w.Leader().Verdicts(), 100/float64(steps))
		course.add(moment{
			hours: (time.Duration(i) * cluster.Step).Hours(), offered: s.Offered, capacity: s.Capacity,
			executors: float64(s.Executors), nodes: float64(meter.on),
		})
	}
	if slices.Contains(nodePolicies, r.Policy) {
		r.Nodes = meter.result(cluster.Step, w.Commands())
	}
	r.DemandMetPercent, r.course, r.Warnings = 100*met/float64(steps), course.means, w.Warnings()
	r.ExecutorHours, r.WorkerHours = float64(executors)*cluster.Step.Hours(), float64(workers)*cluster.Step.Hours()
	r.FinalExecutors, r.FinalWorkers = job.Current().Executors, len(job.Current().Workers)
	r.Findings, r.Refusals = said.findings.sorted(), said.refusals.sorted()
	r.FinalLatencyMillis = 1000 * job.Last().Latency.Seconds()
	r.Restarts, r.Dropped = job.Last().Restarts, job.Last().Dropped
	for _, write := range w.Writes() {
		if write.Call == world.Rebalance || write.Call == world.Copy {
			r.Actions++
		}
	}
	return nil
}
