package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// entry is one placement of a workload. Its workers are stopped except in its turns.
type entry struct {
	contender, name, id string
	placement           string
	counters            string
	// count, if set, takes the place of the counters.
	count func() uint64
	pids  []int
	rates []float64
}

// enter submits the workload and waits for its workers. Killing it any sooner can crash a supervisor that is still fetching it.
func (t *track) enter(ctx context.Context, name string, w workload, contender string) (*entry, error) {
	e := &entry{contender: contender, name: name, counters: t.Path("counters/" + name)}
	if err := os.MkdirAll(e.counters, 0o755); err != nil {
		return nil, err
	}
	err := t.submit(ctx, name, w, contender, lab.Set(nil, "lab.counters", e.counters))
	if err != nil {
		return nil, err
	}
	t.entered = append(t.entered, e)
	return e, t.locate(ctx, e)
}

// locate waits until the entry has workers, and notes where and which they are.
func (t *track) locate(ctx context.Context, e *entry) error {
	var topology lab.Topology
	err := lab.Await(ctx, "a placement", func() (err error) {
		if topology, err = t.Topology(e.name); err == nil && len(topology.Workers) == 0 {
			err = fmt.Errorf("its status is %q", topology.SchedulerStatus)
		}
		return err
	})
	if err == nil && !t.layout.watched {
		err = checkPlacer(topology, e.contender)
	}
	if err != nil {
		return err
	}
	e.id, e.placement = topology.ID, t.layout.describe(topology)
	return lab.Await(ctx, "the workers to start", func() error {
		e.pids = t.workerPIDs(e.id)
		if len(e.pids) < len(topology.Workers) {
			return errors.New("not all have")
		}
		return nil
	})
}

func (t *track) workerPIDs(topologyID string) []int {
	return slices.Collect(maps.Values(t.WorkerPIDs(topologyID)))
}

func (t *track) retire(ctx context.Context, e *entry) error {
	t.entered = slices.DeleteFunc(t.entered, func(other *entry) bool { return other == e })
	if err := t.Kill(e.name); err != nil {
		return err
	}
	return lab.Await(ctx, e.name+" to end", func() error {
		pids := t.WorkerPIDs(e.id)
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if cluster, err := t.Cluster(); err != nil || len(pids) > 0 || slices.Contains(cluster.Topologies, e.name) {
			return errors.Join(errors.New("it still runs"), err)
		}
		return nil
	})
}

func (e *entry) signal(signal syscall.Signal) (err error) {
	for _, pid := range e.pids {
		if failure := syscall.Kill(pid, signal); failure != nil {
			err = fmt.Errorf("a worker has died: %w", failure)
		}
	}
	return err
}

func (e *entry) acked() (sum uint64) {
	if e.count != nil {
		return e.count()
	}
	for _, count := range lab.SumCounts(e.counters) {
		sum += uint64(count)
	}
	return sum
}

// measure is the acked tuples a second over the duration.
func (e *entry) measure(duration time.Duration) float64 {
	began, before := time.Now(), e.acked()
	time.Sleep(duration)
	return float64(e.acked()-before) / time.Since(began).Seconds()
}

// takeTurn ignores the start, when all the timers fire that fell due while the workers were stopped.
func (e *entry) takeTurn(ignored, measured time.Duration) (float64, error) {
	if err := e.signal(syscall.SIGCONT); err != nil {
		return 0, err
	}
	time.Sleep(ignored)
	rate := e.measure(measured)
	if rate == 0 {
		return 0, errors.New("nothing was acked in a turn")
	}
	return rate, e.signal(syscall.SIGSTOP)
}
