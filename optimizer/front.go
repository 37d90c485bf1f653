package optimizer

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// fronts are worked out one at a time, and only while somebody asks, so that they never take more than a core from the rounds.
type fronts struct {
	mutex sync.Mutex
	busy  bool
	// known is by topology id.
	known map[string]api.Front
}

func (o *Optimizer) describeFront(nameOrID string) (api.Front, error) {
	round, now := o.last.Load(), o.options.Now()
	if round == nil || round.snapshot.Find(nameOrID) == nil {
		return api.Front{}, errNoTopology(nameOrID)
	}
	t, f := round.snapshot.Find(nameOrID), &o.fronts
	f.mutex.Lock()
	defer f.mutex.Unlock()
	front, keeps := f.known[t.ID], 2*time.Minute
	if front.Present == nil || !front.Present.Equal(t.Size()) {
		keeps = round.config.Interval
	}
	if front.Pending = now.Sub(front.Time) > keeps; front.Pending && !f.busy {
		f.busy = true
		go o.renewFront(round, t)
	}
	return front, nil
}

func (o *Optimizer) renewFront(round *lastRound, t *scheduler.Topology) {
	front := api.Front{Notes: []string{"The prediction failed: see the optimizer's log."}}
	o.guarded(func() { front = o.predictFront(round, t) })
	front.Time = o.options.Now()
	f := &o.fronts
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.busy = false; f.known == nil {
		f.known = map[string]api.Front{}
	}
	maps.DeleteFunc(f.known, func(id string, _ api.Front) bool { return round.snapshot.Find(id) == nil })
	f.known[t.ID] = front
}

func (o *Optimizer) predictFront(round *lastRound, t *scheduler.Topology) (front api.Front) {
	// Beyond these, a search takes many seconds, which is for a process of its own.
	const mostWorkers, mostExecutors, million = 64, 1000, 1e6
	if len(t.Workers) > mostWorkers || t.ExecutorCount() > mostExecutors {
		return api.Front{Notes: []string{fmt.Sprintf("It is too large to be searched beside the rounds: run `stormvane predict %s`.", t.Name)}}
	}
	var library profiles.Library
	if o.options.DataDir != "" {
		library = profiles.Library(filepath.Join(o.options.DataDir, profiles.FolderName))
	}
	rec := o.orders.current()
	state := rec.Scaling(t.Name)
	q := prediction.Question{
		Terms:   o.termsFor(round, t, state != nil && state.Goal.Consent),
		Subject: prediction.Running(t, classesOf(round, t, library)), Library: library,
		Placement: prediction.Flow, Seed: 1, Limits: prediction.Limits{DataSize: million, Price: 1},
	}
	var answer *prediction.Answer
	var err error
	if q.Cluster, err = prediction.RoomIn(round.snapshot, t.ID); err == nil {
		answer, err = prediction.Predict(q)
	}
	if err != nil {
		return api.Front{Notes: []string{fmt.Sprintf("There is no prediction: %v.", err)}}
	}
	for i := range answer.Front {
		front.Sizes = append(front.Sizes, *frontSize(&answer.Front[i]))
	}
	front.Present, front.Notes = frontSize(answer.Present), answer.Notes
	return front
}

// classesOf spares Nimbus the call where there is no profile. Without classes, the topology's own measurements are used.
func classesOf(round *lastRound, t *scheduler.Topology, library profiles.Library) map[string]string {
	if profiled, _ := library.Classes(); len(profiled) == 0 {
		return nil
	}
	nimbus, err := nimbusclient.NewController(round.nimbus, nimbusTimeout)
	if err != nil {
		return nil
	}
	draft, err := nimbus.Draft(context.Background(), t.ID)
	if err != nil {
		return nil
	}
	return draft.Classes()
}

func frontSize(o *prediction.Option) *api.FrontSize {
	if o == nil {
		return nil
	}
	return &api.FrontSize{
		Size: o.Size, Rate: o.Rate, Low: o.Low, High: o.High, WorkerHours: o.Money, LimitedBy: o.LimitedBy, Extrapolates: len(o.Extrapolates) > 0,
	}
}
