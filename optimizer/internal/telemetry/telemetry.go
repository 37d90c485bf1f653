// Package telemetry turns counters, from workers' reports or from Nimbus, into rates and costs.
//
// Everything is joined with the assignment of the last round, so memory is bounded by the cluster and not by what is sent.
package telemetry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// Why a report is not used.
var (
	ErrAbsurd          = errors.New("absurd")
	ErrUnknownTopology = errors.New("unknown topology")
	// ErrUnassigned is normal for a few seconds after a worker was moved.
	ErrUnassigned = errors.New("unassigned worker")
)

// Telemetry is safe for use from several goroutines. Its zero value is ready.
type Telemetry struct {
	latest atomic.Pointer[Measurements]
	intake intake

	mutex   sync.Mutex
	control settings.Control
	// round is when the tracked snapshot was taken.
	round time.Time
	// listensFrom is when reports could come again, after a time in which this Nimbus did not lead.
	listensFrom time.Time
	supervisors map[string]*scheduler.Supervisor
	hosts       map[string]bool
	topologies  map[string]*topology
	// nodes remembers each supervisor's machine, for when it has no worker to report on that.
	nodes map[string]node
	// ownNodes is the same by owner, from that one's workers alone.
	ownNodes map[string]map[string]node
	costs    map[string]Remembered
	// jars is by host.
	jars map[string]jar
}

// topology is one of the tracked snapshot's, with what is known of its workers.
type topology struct {
	*scheduler.Topology
	workers []*worker
	// tasks is by task id.
	tasks    []task
	restarts restarts
	trend    []Steady
	samples  []Sample
	recent   []interval
	// warming is that of the last observation.
	warming bool
	// loaded counts the settled observations in a row that had enough load to tell costs.
	loaded int
	// untracked holds the first tasks of the spout executors that emit without message ids.
	untracked map[int]bool
}

type task struct {
	component int
	// worker is nil while the task has none.
	worker *worker
}

type worker struct {
	scheduler.Worker
	host string
	// position is among the topology's workers.
	position int
	// assigned is a time just before Nimbus gave it its slot, or zero if that is unknown.
	assigned       time.Time
	plugin, nimbus series
	keys           keyReadings
	// youngSince is from when Nimbus has shown it as only just started, or zero. Polled is when Nimbus last showed it.
	youngSince, polled time.Time
}

// Track takes a round's valid snapshot, which it keeps and does not modify.
func (t *Telemetry) Track(s *scheduler.Snapshot, control settings.Control, taken time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.supervisors, t.hosts = make(map[string]*scheduler.Supervisor, len(s.Supervisors)), make(map[string]bool, len(s.Supervisors))
	for i := range s.Supervisors {
		t.supervisors[s.Supervisors[i].ID], t.hosts[s.Supervisors[i].Host] = &s.Supervisors[i], true
	}
	known := t.topologies
	t.topologies = make(map[string]*topology, len(s.Topologies))
	for i := range s.Topologies {
		tracked := cmp.Or(known[s.Topologies[i].ID], &topology{})
		t.follow(tracked, &s.Topologies[i], taken)
		t.topologies[tracked.ID] = tracked
	}
	t.control, t.round = control, taken
}

// follow keeps what is known of the workers that are still the same.
func (t *Telemetry) follow(tracked *topology, now *scheduler.Topology, taken time.Time) {
	old := make(map[scheduler.Slot]*worker, len(tracked.workers))
	for _, w := range tracked.workers {
		old[w.Slot] = w
	}
	running := now.Running()
	changed := tracked.Topology == nil || len(running) != len(old)
	workers := make([]*worker, len(running))
	for i, assigned := range running {
		if w := old[assigned.Slot]; w != nil && (slices.Equal(w.Executors, assigned.Executors) || w.Same(assigned)) {
			workers[i] = w
			delete(old, w.Slot)
		} else {
			changed, workers[i] = true, &worker{Worker: assigned, host: assigned.Supervisor, assigned: t.round}
		}
		if workers[i].position = i; t.supervisors[assigned.Supervisor] != nil {
			workers[i].host = t.supervisors[assigned.Supervisor].Host
		}
	}
	for _, gone := range old {
		// Nimbus hides the port of a worker that it has given up for dead.
		if sup := t.supervisors[gone.Supervisor]; sup != nil && !slices.Contains(sup.Ports, gone.Port) {
			tracked.restarts.add(gone.host, taken)
		}
	}
	if tracked.Topology, tracked.workers = now, workers; changed {
		tracked.tasks, tracked.trend, tracked.samples, tracked.recent = nil, nil, nil, nil
	}
}

// mostTasks keeps a mistaken snapshot from taking all memory. Nimbus would not survive a topology of that size.
const mostTasks = 1 << 22

// index is built when first needed, because without reports it never is.
func (t *topology) index() []task {
	if t.tasks != nil {
		return t.tasks
	}
	t.tasks = []task{{component: -1}}
	for c := range t.Components {
		for _, e := range t.Components[c].Executors {
			for id := max(1, e.FirstTask); id <= min(e.LastTask, mostTasks); id++ {
				for len(t.tasks) <= id {
					t.tasks = append(t.tasks, task{component: -1})
				}
				t.tasks[id].component = c
			}
		}
	}
	for _, w := range t.workers {
		for _, e := range w.Executors {
			for id := max(1, e.FirstTask); id <= min(e.LastTask, len(t.tasks)-1); id++ {
				t.tasks[id].worker = w
			}
		}
	}
	return t.tasks
}

// Collect takes a worker's report, which it keeps, or says why not.
func (t *Telemetry) Collect(r *exchange.Report, now time.Time) error {
	lastTask, err := check(r)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrAbsurd, err)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tracked, w, err := t.sender(r)
	if err != nil {
		return err
	}
	foreign := func(s exchange.StreamCounts) bool { return tracked.component(s.Component) < 0 }
	if lastTask >= len(tracked.index()) || slices.ContainsFunc(r.Streams, foreign) {
		return fmt.Errorf("%w: it names a task or component that %s does not have", ErrAbsurd, r.Topology)
	}
	t.noteJar(w.host, r, now)
	retuned := w.plugin.last != nil && stampOf(w.plugin.last) != stampOf(r)
	restarted := w.plugin.add(r, now, t.control.Interval/2, t.staleAfter(scheduler.FromPlugin))
	if restarted && !retuned {
		tracked.restarts.add(w.host, now)
	}
	if restarted {
		w.keys = nil
	}
	w.keys = w.keys.with(r, t.control.Interval)
	if r.Uptime >= young {
		w.youngSince = time.Time{}
	}
	return nil
}

// sender finds the worker whose port and executors a report has. It puts the report's executors in task order.
func (t *Telemetry) sender(r *exchange.Report) (*topology, *worker, error) {
	tracked := t.topologies[r.Topology]
	if tracked == nil {
		return nil, nil, fmt.Errorf("%w: %q", ErrUnknownTopology, r.Topology)
	}
	slices.SortFunc(r.Executors, func(a, b exchange.ExecutorCounts) int { return a.FirstTask - b.FirstTask })
	reported := scheduler.Worker{Executors: make([]scheduler.Executor, len(r.Executors))}
	for i := range r.Executors {
		reported.Executors[i] = r.Executors[i].Executor
	}
	if tasks := tracked.index(); len(r.Executors) > 0 && r.Executors[0].FirstTask > 0 && r.Executors[0].FirstTask < len(tasks) {
		// A worker in a container may go by another name than its supervisor, but not by that of another supervisor.
		if w := tasks[r.Executors[0].FirstTask].worker; w != nil && (r.Host == w.host || !t.hosts[r.Host]) {
			if reported.Slot = (scheduler.Slot{Supervisor: w.Supervisor, Port: r.Port}); reported.Same(w.Worker) {
				return tracked, w, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("%w: %s:%d of %s", ErrUnassigned, r.Host, r.Port, r.Topology)
}

func (t *topology) component(id string) int {
	return slices.IndexFunc(t.Components, func(c scheduler.Component) bool { return c.ID == id })
}

// staleAfter allows for two lost reports, or for one lost heartbeat at Storm's default of a minute.
func (t *Telemetry) staleAfter(source scheduler.Source) time.Duration {
	const leastSlack, heartbeats = 2 * time.Second, 130 * time.Second
	if source == scheduler.FromNimbus {
		return heartbeats + 2*t.control.Interval
	}
	return 3*t.control.Interval + leastSlack
}

// Unreported lists the ids of the topologies that have a worker without a recent report.
func (t *Telemetry) Unreported(now time.Time) (ids []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	silent := func(w *worker) bool {
		return w.plugin.last == nil || now.Sub(w.plugin.arrived) > t.staleAfter(scheduler.FromPlugin)
	}
	for _, id := range slices.Sorted(maps.Keys(t.topologies)) {
		if slices.ContainsFunc(t.topologies[id].workers, silent) {
			ids = append(ids, id)
		}
	}
	return ids
}
