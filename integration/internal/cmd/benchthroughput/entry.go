package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// entry is one placement of a workload. Its workers are stopped except in its turns.
type entry struct {
	contender, name, id string
	placement           string
	counters            string
	pids                []int
	rates               []float64
}

// enter submits the workload and waits for its workers. Killing it any sooner can crash a supervisor that is still fetching it.
func (t *track) enter(ctx context.Context, name string, w workload, contender string) (*entry, error) {
	e := &entry{contender: contender, name: name, counters: filepath.Join(t.dir, "counters", name)}
	if err := os.MkdirAll(e.counters, 0o755); err != nil {
		return nil, err
	}
	conf := lab.Set(lab.Set(nil, "lab.counters", e.counters), "lab.scheduler", lab.SchedulerClass(strings.TrimSuffix(contender, ", no heap cap")))
	lab.Set(lab.Set(lab.Set(conf, "topology.workers", 2), "topology.acker.executors", 2), "topology.max.spout.pending", 1000)
	lab.Set(conf, "topology.stormvane.strategy", contender)
	if components, ok := strings.CutPrefix(contender, writtenOut); ok {
		lab.Set(lab.Set(lab.Set(conf, "lab.scheduler", "io.stormvane.internal.lab.WrittenOut"), "lab.host", lab.Host(0)), "lab.components", components)
	}
	maps.Copy(conf, w.conf)
	if contender == uncappedRAS {
		// Under RAS's own name, Nimbus would work out the second figure.
		lab.Set(lab.Set(conf, "topology.worker.max.heap.size.mb", 4096), "topology.ras.acker.executors.per.worker", 2)
	}
	submit := func() error {
		return t.Submit(lab.Submission{Name: name, Workload: w.name, Executors: w.executors, Rate: w.rate, Conf: conf})
	}
	if err := lab.Await(ctx, "a leader", submit); err != nil {
		return nil, err
	}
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
	if status := topology.SchedulerStatus; err == nil && !t.layout.watched && strings.HasPrefix(status, "Stormvane") &&
		!strings.Contains(status, "Placed by "+e.contender) {
		err = errors.New(status)
	}
	if err != nil {
		return err
	}
	e.id, e.placement = topology.ID, t.describe(topology)
	return lab.Await(ctx, "the workers to start", func() error {
		if e.pids = slices.Collect(maps.Values(t.WorkerPIDs(e.id))); len(e.pids) < len(topology.Workers) {
			return errors.New("not all have")
		}
		return nil
	})
}

// describe is equal for placements that differ only in ports and task numbers.
func (t *track) describe(topology lab.Topology) string {
	var workers []string
	for slot, executors := range topology.Workers {
		counts := map[string]int{}
		for _, component := range executors {
			counts[strings.TrimPrefix(component, "__")]++
		}
		node := 0
		for !strings.HasPrefix(slot, lab.Host(node)+":") {
			node++
		}
		text := fmt.Sprintf("node %d:", node+1)
		for _, component := range slices.Sorted(maps.Keys(counts)) {
			text += fmt.Sprintf(" %s×%d", component, counts[component])
		}
		workers = append(workers, text)
	}
	slices.Sort(workers)
	return strings.Join(workers, " | ")
}

func (t *track) retire(ctx context.Context, e *entry) error {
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
	files, _ := os.ReadDir(e.counters)
	for _, file := range files {
		if content, _ := os.ReadFile(filepath.Join(e.counters, file.Name())); len(content) == 8 {
			sum += binary.BigEndian.Uint64(content)
		}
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
