package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/api"
)

// growthConf leaves all of Stormvane's timers at their defaults too.
const growthConf = stormsTimers + "executor.metrics.frequency.secs: 60\nstormvane.autoscale: act\n"

// At the lower rate, the bolt's two executors are 60% busy.
const lowRate, highRate, workMillis = 100, 400, 12

func growBySpareTasks(ctx context.Context, l *lab.Lab, targets *report.Targets) error {
	return grow(ctx, l, targets, "by spare tasks", 60, lab.Submission{})
}

func growByCopy(ctx context.Context, l *lab.Lab, targets *report.Targets) error {
	return grow(ctx, l, targets, "by a copy", 120, lab.Submission{
		Tasks: map[string]int{"work": 2}, Conf: lab.Set(nil, "topology.stormvane.replace.consent", true),
	})
}

func grow(ctx context.Context, l *lab.Lab, targets *report.Targets, way string, allowedSecs float64, s lab.Submission) error {
	// The validator knows the mode from the first round on.
	err := lab.Await(ctx, "a round", func() error {
		status, err := l.Status(ctx)
		if status.LastRound == nil {
			return errors.Join(errors.New("there was none"), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.Executors, s.BlockMillis = map[string]int{"work": 2}, map[string]int{"work": workMillis}
	sink, err := readKafka(ctx, l, lowRate, s)
	if err == nil {
		err = awaitSized(ctx, l)
	}
	if err != nil {
		return err
	}
	step := time.Now()
	l.Produce(highRate)
	err = awaitGrown(ctx, l)
	if err != nil {
		return err
	}
	time.Sleep(watched)
	// The rest of the backlog is only looked through for missing records.
	end := time.Now()
	l.Produce(lowRate)
	records, err := awaitCaughtUp(ctx, l, sink)
	if err != nil {
		return err
	}
	cluster, err := l.Cluster()
	if err == nil && !slices.Equal(cluster.Topologies, []string{gapTopology}) {
		err = fmt.Errorf("it ends as %v", cluster.Topologies)
	}
	history, _ := l.Stormvane(ctx, "history")
	gap, repeated := lab.Continuity(records, step)
	fmt.Printf("%s\nThe input rose at %s. No record is missing, %d were repeated, and the longest gap was %.1f s.\n",
		history, step.Format(time.TimeOnly), repeated, gap.Seconds())
	targets.AtMost(way+": seconds until the output keeps up", keptUpAfter(records, step, end).Seconds(), allowedSecs)
	return err
}

// awaitSized returns once the autoscaler has found that the topology keeps up.
func awaitSized(ctx context.Context, l *lab.Lab) error {
	const mostOfTheSettling = time.Minute
	time.Sleep(mostOfTheSettling)
	return awaitExplained(ctx, l, func(e api.Explanation) bool { return e.Scaling != nil && e.Scaling.Demand > 0 })
}

// watched is how long the input stays high after the growth.
const watched = time.Minute

func awaitGrown(ctx context.Context, l *lab.Lab) (err error) {
	for _, stages := range [][]string{{"retiring", "checking"}, {"checking"}} {
		if err == nil {
			err = awaitExplained(ctx, l, func(e api.Explanation) bool {
				return e.Action != nil && slices.Contains(stages, e.Action.Stage)
			})
		}
	}
	return err
}

func awaitExplained(ctx context.Context, l *lab.Lab, done func(api.Explanation) bool) error {
	return lab.Await(ctx, "the autoscaler", func() error {
		time.Sleep(time.Second)
		e, err := l.Explain(ctx, gapTopology)
		if err == nil && !done(e) {
			err = fmt.Errorf("it is at %+v, with %+v", e.Scaling, e.Action)
		}
		return err
	})
}

// keptUpAfter is the time from the step until the backlog is at its largest, and five seconds in which to see it fall.
func keptUpAfter(records []lab.Processed, step, end time.Time) time.Duration {
	const window = 5
	// backlog is by second since the step.
	backlog, seen := []int{0}, map[int64]bool{}
	for _, r := range records {
		if !seen[r.Number] && r.Time.After(step) && r.Time.Before(end) {
			for len(backlog) < int(r.Time.Sub(step).Seconds())+2 {
				backlog = append(backlog, backlog[len(backlog)-1]+highRate)
			}
			backlog[len(backlog)-1]--
		}
		seen[r.Number] = true
	}
	// The last second is not whole.
	backlog = backlog[:len(backlog)-1]
	return time.Duration(slices.Index(backlog, slices.Max(backlog))+window) * time.Second
}
