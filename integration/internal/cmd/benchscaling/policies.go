package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// policiesConf shortens the waits alike for both policies. Without the limit, rules would start ten workers on this one machine.
const policiesConf = `stormvane.metrics.interval.secs: 2
stormvane.action.settle.secs: 4
stormvane.scale.quiet.secs: 0
stormvane.scale.down.delay.secs: 20
stormvane.scale.max.workers: 2
stormvane.relocate: "off"
`

const (
	tasks, utilization = 60, 0.7
	// lowInput is what the source offers at the end.
	unlimited, lowInput = 100_000, 120
	// A rate counts once it has held for window, and a size once no action has come for still.
	window, still = 5 * time.Second, 40 * time.Second
)

var (
	blockMillis = map[string]int{"a": 10, "b": 20, "c": 5}
	goals       = []int{250, 500}
)

// fewestExecutors is known, because each bolt takes a set time and its keys fall evenly on its tasks.
func fewestExecutors(rate int) (total int) {
	for _, millis := range blockMillis {
		n := 1
		for float64(rate*millis*((tasks+n-1)/n))/tasks/1000 > utilization {
			n++
		}
		total += n
	}
	return total
}

// leg is the way to one goal.
type leg struct {
	took               time.Duration
	actions, executors int
}

// run is one policy on a topology of its own.
type run struct {
	*lab.Lab
	name, policy, sink, rateFile string
	// actions counts those of the earlier legs.
	actions int
}

func newRun(l *lab.Lab, name string) *run {
	return &run{Lab: l, name: name, policy: name, sink: l.Path(name), rateFile: l.Path(name + ".rate")}
}

func comparePolicies(ctx context.Context, l *lab.Lab, targets *report.Targets) error {
	legs := map[string][]leg{}
	for _, policy := range []string{"rate", "rules"} {
		r := newRun(l, policy)
		if err := r.submit(ctx); err != nil {
			return err
		}
		for _, goal := range goals {
			one, err := r.reach(ctx, goal, "scale", r.name)
			if err != nil {
				return fmt.Errorf("%s, for %d tuples a second: %w", policy, goal, err)
			}
			legs[policy] = append(legs[policy], one)
			fmt.Printf("%-5s reached %d tuples/s in %.0f s, and stayed after %d actions with %d executors in its bolts; the fewest at %.0f%% are %d\n",
				policy, goal, one.took.Seconds(), one.actions, one.executors, 100*utilization, fewestExecutors(goal))
		}
		if policy == "rate" {
			down, err := r.followDown(ctx)
			if err != nil {
				return err
			}
			fmt.Printf("rate  followed the input down to %d tuples/s in %d actions, to %d executors; the fewest are %d\n",
				lowInput, down.actions, down.executors, fewestExecutors(lowInput))
			targets.AtMost("rate's executors after the fall ÷ the fewest", float64(down.executors)/float64(fewestExecutors(lowInput)), 1.15)
		}
		if err := l.Kill(r.name); err != nil {
			return err
		}
	}
	for i, goal := range goals {
		rate, rules := legs["rate"][i], legs["rules"][i]
		targets.AtMost(fmt.Sprint("rate's actions for ", goal), float64(rate.actions), 3)
		targets.AtMost(fmt.Sprint("rate's time ÷ rules' for ", goal), rate.took.Seconds()/rules.took.Seconds(), 1.0/3)
		targets.AtMost(fmt.Sprint("rate's executors ÷ the fewest for ", goal), float64(rate.executors)/float64(fewestExecutors(goal)), 1.15)
	}
	return nil
}

func (r *run) offer(rate int) error { return os.WriteFile(r.rateFile, fmt.Append(nil, rate), 0o644) }

func (r *run) submit(ctx context.Context) error {
	conf := lab.Set(lab.Set(lab.Set(nil, "lab.sink", r.sink), "lab.rate.file", r.rateFile), "topology.max.spout.pending", 100)
	lab.Set(conf, "topology.stormvane.scale.policy", r.policy)
	lab.Set(conf, "topology.stormvane.scale.max.workers", 2)
	s := lab.Submission{
		Name: r.name, Workload: "Blocking", Tasks: map[string]int{"a": tasks, "b": tasks, "c": tasks}, BlockMillis: blockMillis, Conf: conf,
	}
	if err := errors.Join(r.offer(unlimited), os.Mkdir(r.sink, 0o755), lab.Await(ctx, "a leader", func() error { return r.Submit(s) })); err != nil {
		return err
	}
	return lab.Await(ctx, r.name+" to be measured", func() error {
		e, err := r.Explain(ctx, r.name)
		if err == nil && (e.Scaling == nil || e.Scaling.Demand == 0) {
			err = fmt.Errorf("the advice is %+v", e.Scaling)
		}
		return err
	})
}

// reach goes by what the last bolt writes, and not by the optimizer's own figures.
func (r *run) reach(ctx context.Context, goal int, command ...string) (leg, error) {
	const patience = 15 * time.Minute
	began := time.Now()
	if _, err := r.Stormvane(ctx, append(command, "--target", fmt.Sprint(goal), "--apply")...); err != nil {
		return leg{}, err
	}
	for ; time.Since(began) < patience; time.Sleep(time.Second) {
		now, count := time.Now(), 0
		records, err := lab.ReadSink(r.sink)
		if err != nil {
			return leg{}, err
		}
		for _, record := range records {
			if age := now.Sub(record.Time); age >= 0 && age < window {
				count++
			}
		}
		if float64(count) >= float64(goal)*window.Seconds() {
			one, err := r.awaitStill(ctx)
			one.took = now.Sub(began)
			return one, err
		}
	}
	return leg{}, fmt.Errorf("it was not reached in %s", patience)
}

func (r *run) followDown(ctx context.Context) (leg, error) {
	err := r.offer(lowInput)
	if err == nil {
		_, err = r.Stormvane(ctx, "scale", r.name, "--apply")
	}
	if err != nil {
		return leg{}, err
	}
	return r.awaitStill(ctx)
}

// awaitStill counts the leg's actions, and its executors as Nimbus has them, once the last action is well past.
func (r *run) awaitStill(ctx context.Context) (one leg, err error) {
	began := time.Now()
	err = lab.Await(ctx, r.name+" to stay still", func() error {
		history, err := r.History(ctx, r.name, "--limit", "1000")
		last := began
		one.actions = -r.actions
		for _, e := range history.Entries {
			if e.Event == "ordered" || e.Event == "reverting" {
				one.actions++
			}
			if e.ActionID != "" && e.Time.After(last) {
				last = e.Time
			}
		}
		if err == nil && time.Since(last) < still {
			time.Sleep(time.Second)
			err = errors.New("it keeps changing")
		}
		return err
	})
	t, errTopology := r.Topology(r.name)
	for id := range blockMillis {
		one.executors += t.Executors()[id]
	}
	r.actions += one.actions
	return one, errors.Join(err, errTopology)
}
