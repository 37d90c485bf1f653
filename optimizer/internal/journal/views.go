package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/version"
	"github.com/stormvane/stormvane/scheduler"
)

var errNoRound = errors.New("the optimizer has seen no round yet, which is normal just after a start and on a standby Nimbus")

// Status sums up the last round.
func (j *Journal) Status() api.Status {
	j.mutex.Lock()
	r := j.last
	j.mutex.Unlock()
	status := api.Status{Version: version.Version, Started: j.started, Topologies: []api.Topology{}}
	if r == nil {
		return status
	}
	s := r.Snapshot
	status.LastRound = &api.Round{Number: r.number, Time: r.Began, Millis: float64(r.Took.Microseconds()) / 1000}
	status.ShimVersion, status.Fallbacks, status.Warnings = r.Request.ShimVersion, r.Request.Fallbacks, r.Warnings
	status.Strategy, status.Packing, status.Supervisors = s.Settings.Strategy, s.Settings.Packing, len(s.Supervisors)
	if r.Request.Shadow != nil {
		status.ShadowOf = r.Request.Shadow.Class
	}
	for i := range s.Supervisors {
		status.Slots += len(s.Supervisors[i].Ports)
		if s.Supervisors[i].CPUPercent == scheduler.StormDefaultCPUPercent {
			status.DefaultCPUHosts = append(status.DefaultCPUHosts, s.Supervisors[i].Host)
		}
	}
	for i := range s.Topologies {
		status.Topologies = append(status.Topologies, r.summary(i))
		status.UsedSlots += status.Topologies[i].WorkerCount
	}
	slices.SortFunc(status.Topologies, func(a, b api.Topology) int { return strings.Compare(a.Name, b.Name) })
	return status
}

func (r *Round) summary(topology int) api.Topology {
	t, d := &r.Snapshot.Topologies[topology], &r.Plan.Decisions[topology]
	summary := api.Topology{
		ID: t.ID, Name: t.Name, Executors: t.ExecutorCount(), RequestedWorkers: t.RequestedWorkers,
		Waiting: max(0, t.ExecutorCount()-scheduler.CountExecutors(t.Running())), WorkerCount: len(t.Running()), Status: d.Status,
		Prediction: d.Prediction,
	}
	switch {
	case len(d.Start)+len(d.Stop) == 0:
	case r.Request.Shadow != nil:
		summary.Status = "Shadow plan, not applied: " + d.Status
	default:
		summary.Status = "Proposed, not yet read back: " + d.Status
	}
	return summary
}

func (r *Round) find(nameOrID string) (topology int, err error) {
	if r == nil {
		return 0, errNoRound
	}
	found := r.Snapshot.Find(nameOrID)
	if topology = slices.IndexFunc(r.Snapshot.Topologies, func(t scheduler.Topology) bool { return found != nil && t.ID == found.ID }); topology < 0 {
		err = fmt.Errorf("round %d had no topology %q: `stormvane status` lists them", r.number, nameOrID)
	}
	return topology, err
}

// Summary is a topology's line in the status, with the topology itself.
func (j *Journal) Summary(nameOrID string) (api.Topology, *scheduler.Topology, error) {
	j.mutex.Lock()
	r := j.last
	j.mutex.Unlock()
	i, err := r.find(nameOrID)
	if err != nil {
		return api.Topology{}, nil, err
	}
	return r.summary(i), &r.Snapshot.Topologies[i], nil
}

// Explain describes a topology, given by name or id.
func (j *Journal) Explain(nameOrID string) (api.Explanation, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	r := j.last
	i, err := r.find(nameOrID)
	if err != nil {
		return api.Explanation{}, err
	}
	s, t, d := r.Snapshot, &r.Snapshot.Topologies[i], &r.Plan.Decisions[i]
	explanation := api.Explanation{Topology: r.summary(i), Workers: api.DescribeWorkers(s, t, t.Running()), History: []api.Event{}, Costs: t.Costs}
	if len(d.Start)+len(d.Stop) == 0 {
		explanation.Reasons = d.Reasons
	}
	for _, e := range j.events[t.ID] {
		e.view.Started, e.view.Theirs = api.DescribeWorkers(s, t, e.start), api.DescribeWorkers(s, t, e.theirs)
		explanation.History = append(explanation.History, e.view)
	}
	return explanation, nil
}

// Snapshot returns the last round's snapshot for number 0, else that of a recent round that changed something.
func (j *Journal) Snapshot(number int) (*scheduler.Snapshot, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.last == nil {
		return nil, errNoRound
	}
	if number == 0 || number == j.last.number {
		return j.last.Snapshot, nil
	}
	var kept []int
	for _, r := range j.changing {
		if r.number == number {
			return r.Snapshot, nil
		}
		kept = append(kept, r.number)
	}
	return nil, fmt.Errorf("round %d is not kept: only the latest (%d) and recent ones with a change %v are", number, j.last.number, kept)
}
