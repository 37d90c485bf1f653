package optimizer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// unwatchedFor is how long a trial outlives the `stormvane profile` that started it, which asks about it every second.
const unwatchedFor = time.Minute

// trials holds, by topology id, when each was first seen or last asked about.
type trials struct {
	mutex   sync.Mutex
	watched map[string]time.Time
}

// measurement also counts as watching.
func (o *Optimizer) measurement(nameOrID string) (api.Measurement, error) {
	now := o.options.Now()
	round := o.leading(now)
	if round == nil {
		return api.Measurement{}, errNoRecentRound
	}
	t := round.snapshot.Find(nameOrID)
	if t == nil {
		return api.Measurement{}, errNoTopology(nameOrID)
	}
	o.trials.mutex.Lock()
	if _, known := o.trials.watched[t.ID]; known {
		o.trials.watched[t.ID] = now
	}
	o.trials.mutex.Unlock()

	picture := o.picture.Load()
	measured := picture.Of(t.ID, now)
	m := api.Measurement{Topology: *t, Observation: measured.Observation, CrashLoops: measured.CrashLoops}
	for _, d := range round.plan.Decisions {
		if d.Topology == t.ID {
			m.Waiting, m.Status = d.Waiting > 0, d.Status
		}
	}
	switch {
	case !t.Complete():
		m.Unready = "not every executor has a worker"
	case t.Unmeasurable() != "":
		m.Unready = "it is a Trident topology, whose tuples are not counted"
	case m.Observation == nil || m.Observation.Completeness < 1:
		m.Unready = "not every worker has recent figures"
	case !measured.Settled:
		m.Unready = "its workers are warming up"
	default:
		if m.Time, m.Costs = picture.Time, telemetry.Estimate(t, m.Observation); m.Costs == nil || m.Costs.Validate() != nil {
			m.Costs, m.Unready = nil, "its load is too light to tell what a tuple costs"
		}
	}
	return m, nil
}

// killUnwatchedTrials cleans up after a profiler that could not.
func (o *Optimizer) killUnwatchedTrials(ctx context.Context) {
	now := o.options.Now()
	round := o.leading(now)
	for _, t := range o.trials.overdue(round, now) {
		nimbus, err := o.connect(round)
		if err == nil {
			err = nimbus.Kill(ctx, t.Name, false)
		}
		if err == nil {
			const event = "killed"
			o.remember(api.Entry{
				Key: journal.Key(event, t.ID, now), Time: now, Topology: t.Name, TopologyID: t.ID, Event: event,
				Reasons: []string{fmt.Sprintf("It is a trial of `stormvane profile`, which has not asked about it for %s.", unwatchedFor)},
			})
		} else if !errors.Is(err, nimbusclient.ErrNoTopology) {
			o.options.Log.Warn("a forgotten trial was not killed", "topology", t.Name, "cause", err)
		}
	}
}

// overdue starts the time anew for those that it returns. Without a round, it forgets them all.
func (t *trials) overdue(round *lastRound, now time.Time) (due []*scheduler.Topology) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	known := t.watched
	t.watched = nil
	for i := 0; round != nil && i < len(round.snapshot.Topologies); i++ {
		topology := &round.snapshot.Topologies[i]
		if !topology.IsTrial() {
			continue
		}
		if t.watched == nil {
			t.watched = map[string]time.Time{}
		}
		since, seen := known[topology.ID]
		if seen && now.Sub(since) > unwatchedFor {
			due, since = append(due, topology), now
		} else if !seen {
			since = now
		}
		t.watched[topology.ID] = since
	}
	return due
}
