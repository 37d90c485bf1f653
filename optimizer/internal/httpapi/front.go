package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// fronts are worked out one at a time, and only while somebody asks, so that they never take more than a core from the
// rounds.
type fronts struct {
	mutex sync.Mutex
	busy  bool
	// known is by topology id.
	known map[string]api.Front
}

func (s *Server) front(nameOrID string) (api.Front, *action.Refusal) {
	v, _ := s.Path.View()
	if v.Snapshot == nil {
		return api.Front{}, noRound
	}
	t := v.Snapshot.Find(nameOrID)
	if t == nil {
		return api.Front{}, action.NoTopology(nameOrID)
	}
	s.fronts.mutex.Lock()
	defer s.fronts.mutex.Unlock()
	front, keeps := s.fronts.known[t.ID], 2*time.Minute
	if front.Present == nil || !front.Present.Equal(t.Size()) {
		keeps = v.Config.Interval
	}
	front.Pending = v.Now.Sub(front.Time) > keeps
	if front.Pending && !s.fronts.busy {
		s.fronts.busy = true
		go s.renewFront(v, t, s.Path.Record())
	}
	return front, nil
}

func (s *Server) renewFront(v action.View, t *scheduler.Topology, rec *state.Record) {
	front := api.Front{Notes: []string{"The prediction failed: see the optimizer's log."}}
	s.Guarded(func() { front = s.predictFront(v, t, rec) })
	front.Time = s.Now()
	s.fronts.mutex.Lock()
	defer s.fronts.mutex.Unlock()
	maps.DeleteFunc(s.fronts.known, func(id string, _ api.Front) bool { return v.Snapshot.Find(id) == nil })
	s.fronts.known[t.ID], s.fronts.busy = front, false
}

func (s *Server) predictFront(v action.View, t *scheduler.Topology, rec *state.Record) (front api.Front) {
	// Beyond these, a search takes many seconds, which is for a process of its own.
	const mostWorkers, mostExecutors, million = 64, 1000, 1e6
	if len(t.Workers) > mostWorkers || t.ExecutorCount() > mostExecutors {
		return api.Front{Notes: []string{fmt.Sprintf("It is too large to be searched beside the rounds: run "+
			"`stormvane predict %s`.", t.Name)}}
	}
	var library profiles.Library
	if s.DataDir != "" {
		library = profiles.Library(filepath.Join(s.DataDir, profiles.FolderName))
	}
	q := prediction.Question{
		Terms:   v.Terms(t, cmp.Or(rec.Scaling(t.Name), &state.Scaling{}).Goal.Consent),
		Subject: prediction.Running(t, classesOf(v, t, library)), Library: library,
		Placement: prediction.Flow, Seed: 1, Limits: prediction.Limits{DataSize: million, Price: 1},
	}
	var answer *prediction.Answer
	var err error
	q.Cluster, err = prediction.RoomIn(v.Snapshot, t.ID)
	if err == nil {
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

// classesOf spares Nimbus the call where there is no profile.
// Without classes, the topology's own measurements are used.
func classesOf(v action.View, t *scheduler.Topology, library profiles.Library) map[string]string {
	profiled, _ := library.Classes()
	if len(profiled) == 0 {
		return nil
	}
	nimbus, err := v.Controller()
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
		Size: o.Size, Rate: o.Rate, Low: o.Low, High: o.High, WorkerHours: o.Money, LimitedBy: o.LimitedBy,
		Extrapolates: len(o.Extrapolates) > 0,
	}
}
