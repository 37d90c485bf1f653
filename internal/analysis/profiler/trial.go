package profiler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Pace is how long a trial takes.
type Pace struct {
	// Readings of settled workers make one row. Timeout limits the whole trial.
	Readings int
	Timeout  time.Duration
	// Poll is between looks at the trial. Grace is the longest wait for its workers before it is killed, and then for it to be gone.
	Poll, Grace time.Duration
}

// DefaultPace allows for the optimizer's longest warm-up.
var DefaultPace = Pace{Readings: 3, Timeout: 20 * time.Minute, Poll: time.Second, Grace: time.Minute}

// ErrNoRoom means that the cluster cannot run this point, though it may run others.
var ErrNoRoom = errors.New("the cluster has no room for it")

func (p *Profiler) try(ctx context.Context, point Point) (rows map[string]profiles.Row, err error) {
	trial := p.Trial
	trial.Name = scheduler.TrialPrefix + strings.ToLower(rand.Text()[:8])
	trial.Workers, trial.SpoutExecutors, trial.BoltExecutors = point.Workers, point.SpoutExecutors, point.BoltExecutors
	trial.Conf = map[string]string{
		"topology.stormvane.autoscale": string(scheduler.Off), "topology.stormvane.relocate": string(scheduler.Off),
		"topology.stormvane.trial": "true",
	}
	p.Progress("submitting " + trial.Name)
	submitted := false
	// A submission whose answer was lost may have got through.
	defer func() { err = errors.Join(err, p.kill(context.WithoutCancel(ctx), trial.Name, submitted)) }()
	if err := p.Nimbus.SubmitTrial(ctx, p.Draft, trial); err != nil {
		return nil, err
	}
	submitted = true
	if err := p.Nimbus.Activate(ctx, trial.Name); err != nil {
		return nil, err
	}
	readings, err := p.watch(ctx, trial.Name)
	rows = map[string]profiles.Row{}
	for id, several := range readings {
		rows[id] = profiles.Typical(several)
	}
	return rows, err
}

// watch returns each component's readings. It waits out an optimizer that restarts.
func (p *Profiler) watch(ctx context.Context, name string) (map[string][]profiles.Row, error) {
	readings, taken, began, seen := map[string][]profiles.Row{}, 0, time.Now(), false
	var last time.Time
	for doing := ""; taken < p.Pace.Readings; {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(p.Pace.Poll):
		}
		m, err := p.Optimizer.Measurement(ctx, name)
		seen, doing = seen || err == nil, m.Unready
		switch {
		case errors.Is(err, api.ErrNotFound) && seen:
			return nil, fmt.Errorf("somebody killed %s", name)
		case errors.Is(err, api.ErrNotFound):
			doing = "Nimbus has not scheduled it yet"
		case err != nil:
			doing = err.Error()
		case len(m.CrashLoops) > 0:
			return nil, fmt.Errorf("the workers of %s keep crashing: see their logs on %s", m.Topology.ID, strings.Join(m.CrashLoops, ", "))
		case m.Waiting && time.Since(began) > p.Pace.Grace:
			return nil, fmt.Errorf("%w: %s", ErrNoRoom, m.Status)
		case m.Costs != nil && m.Time.After(last):
			for id, row := range profiles.Measured(&m.Topology, m.Costs, m.Observation) {
				readings[id] = append(readings[id], row)
			}
			last, taken = m.Time, taken+1
		}
		if doing == "" {
			doing = fmt.Sprintf("%d of %d readings", taken, p.Pace.Readings)
		}
		if p.Progress(doing); time.Since(began) > p.Pace.Timeout && taken < p.Pace.Readings {
			return nil, fmt.Errorf("%s was not measured in %s: %s", name, p.Pace.Timeout, doing)
		}
	}
	return readings, nil
}

// kill first lets the workers start, because a supervisor can crash if a topology goes while it is fetching it.
func (p *Profiler) kill(ctx context.Context, name string, submitted bool) error {
	p.Progress("killing " + name)
	if submitted {
		p.await(ctx, name, func(m api.Measurement, err error) bool {
			return err == nil && (m.Observation != nil || len(m.CrashLoops) > 0 || m.Waiting)
		})
	}
	if err := p.Nimbus.Kill(ctx, name, false); err != nil && !errors.Is(err, nimbusclient.ErrNoTopology) {
		if !submitted {
			return nil
		}
		return fmt.Errorf("%w. The optimizer kills it within two minutes of reaching Nimbus again", err)
	}
	// The next trial needs its slots.
	p.await(ctx, name, func(_ api.Measurement, err error) bool { return err != nil })
	return nil
}

func (p *Profiler) await(ctx context.Context, name string, done func(api.Measurement, error) bool) {
	for began := time.Now(); time.Since(began) < p.Pace.Grace && !done(p.Optimizer.Measurement(ctx, name)); {
		time.Sleep(p.Pace.Poll)
	}
}
