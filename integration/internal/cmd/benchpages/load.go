package main

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// interval is a fifth of the default, so the rounds and the control loop take five times their usual share beside the pages.
const interval = 2 * time.Second

// load returns a running optimizer that has placed the cluster, and goes on getting rounds and every simulated worker's reports.
func load(ctx context.Context, s *scheduler.Snapshot, dataDir string, shadow bool) (o *optimizer.Optimizer, stop func(), err error) {
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	o = optimizer.New(optimizer.Options{Round: round, Now: time.Now, Log: slog.Default(), DataDir: dataDir})
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	stop = func() { cancel(); running.Wait() }
	running.Go(func() { o.Run(ctx) })
	plan, err := round.Run(s)
	if err != nil {
		return o, stop, err
	}
	request := exchange.Request{Settings: map[string]string{
		"stormvane.record.enabled": "false", "stormvane.packing": "resources", "stormvane.metrics.interval.secs": "2",
		"stormvane.action.settle.secs": "2", "stormvane.forecast.step.secs": "2",
	}}
	placed := map[string][]scheduler.Worker{}
	for _, d := range plan.Decisions {
		placed[d.Topology] = d.Start
	}
	if shadow {
		request.Shadow = &exchange.Shadow{Class: "TheSamePlan", Workers: placed}
	}
	reports := map[scheduler.Slot]*exchange.Report{}
	step := func() error {
		r := request
		r.Supervisors, r.Topologies, r.Deadline = slices.Clone(s.Supervisors), slices.Clone(s.Topologies), time.Now().Add(time.Minute)
		_, err := o.Plan(&r)
		for i := range s.Topologies {
			if t := &s.Topologies[i]; t.Workers == nil {
				t.Workers = placed[t.ID]
			} else {
				sendReports(o, t, reports, uint64(i))
			}
		}
		return err
	}
	const settling = 12
	ticks := time.Tick(interval)
	for i := 0; i < settling && err == nil; i++ {
		err = errors.Join(step(), ctx.Err())
		<-ticks
	}
	running.Go(func() {
		for ctx.Err() == nil && step() == nil {
			<-ticks
		}
	})
	return o, stop, err
}

// sendReports has each component between 5% and 95% busy.
func sendReports(o *optimizer.Optimizer, t *scheduler.Topology, last map[scheduler.Slot]*exchange.Report, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // It only varies the load.
	load := clustertest.Steady{Rate: 100 * float64(t.ExecutorCount()), Cores: 32}
	for _, c := range t.Components {
		load.CPUMicros = append(load.CPUMicros, (0.05+0.9*random.Float64())*1e6*float64(len(c.Executors))/load.Rate)
	}
	for _, w := range t.Workers {
		last[w.Slot] = load.Advance(t, w, last[w.Slot], interval)
		o.Collect(last[w.Slot])
	}
}
