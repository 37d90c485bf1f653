package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// unwatchedFor is how long a trial outlives the `stormvane profile` that started it, which asks about it every second.
const unwatchedFor = time.Minute

// Watch keeps the trial with that id from being killed for now.
func (p *Path) Watch(id string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.trials[id].IsZero() {
		p.trials[id] = p.options.Now()
	}
}

func (r round) noteTrials() {
	known := r.path.trials
	r.path.trials = map[string]time.Time{}
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if t.IsTrial() {
			r.path.trials[t.ID] = cmp.Or(known[t.ID], r.Now)
		}
	}
}

// trialTasks clean up after a profiler that could not.
func (p *Path) trialTasks(v View) (tasks []task) {
	for id, watched := range p.trials {
		t := v.topology(id)
		if t == nil || v.Now.Sub(watched) <= unwatchedFor {
			continue
		}
		kill := func(ctx context.Context, j *job) error {
			err := j.nimbus.Kill(ctx, t.Name, false)
			if err == nil {
				p.options.Remember(history.About(t, "killed", id, j.Now,
					fmt.Sprintf("It is a trial of `stormvane profile`, which has not asked about it for %s.",
						unwatchedFor)))
			} else if !errors.Is(err, nimbusclient.ErrNoTopology) {
				return err
			}
			p.Watch(id)
			return nil
		}
		tasks = append(tasks, task{id: id, stage: state.Retiring, run: kill})
	}
	return tasks
}
