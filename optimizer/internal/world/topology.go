package world

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// topology is one that Nimbus has. Its Components end with the acker, if it has one.
type topology struct {
	Topology
	job *Job
	// view is what rounds see. Optimizers keep its slices, so they are replaced and never changed.
	view   scheduler.Topology
	status string
	// resize waits for the next round. Until then the status shows as rebalancing.
	resize *nimbusclient.Resize
	// removal is when a killed topology goes.
	removal time.Time
	// opened is set by the first activation, which a broken spout does not survive.
	opened, broken bool
	// warm means that its next workers are up at once.
	warm   bool
	offset float64
	// executors is by position in Components.
	executors [][]scheduler.Executor
	processes []*process
	profile   profile
	// cores is what it used of each node in the last step.
	cores map[*node]float64
}

func (w *World) launch(job *Job, spec Topology) *topology {
	w.submitted++
	t := &topology{Topology: spec.withDefaults(), job: job, status: nimbusclient.Inactive, cores: map[*node]float64{}}
	if !t.NoAckers {
		t.Components = append(t.Components, Component{ID: scheduler.AckerID, Executors: t.Workers, Tasks: t.Workers, CPU: ackerCPU})
	}
	const defaultPriority = 29
	t.view = scheduler.Topology{
		ID: fmt.Sprintf("%s-%d-%d", t.Name, w.submitted, w.now.Unix()), Name: t.Name, Owner: Owner,
		Priority: defaultPriority, LaunchTimeSecs: w.now.Unix(),
	}
	t.Conf = merged(t.Conf, map[string]string{
		"topology.workers": strconv.Itoa(t.Workers), "topology.message.timeout.secs": strconv.Itoa(int(t.MessageTimeout / time.Second)),
	})
	t.describe()
	w.topologies = append(w.topologies, t)
	return t
}

func merged(base, over map[string]string) map[string]string {
	all := make(map[string]string, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// own leaves out the acker.
func (t *topology) own() []Component {
	if t.NoAckers {
		return t.Components
	}
	return t.Components[:len(t.Components)-1]
}

// describe numbers the tasks as Storm does, over the components in the order of their names, and renews the view.
func (t *topology) describe() {
	if t.Pending > 0 {
		t.Conf["topology.max.spout.pending"] = strconv.Itoa(t.Pending)
	}
	t.view.RequestedWorkers, t.view.Settings = t.Workers, settings.ParseTopology(t.Conf, t.Source.Partitions > 0)
	// The shim reads this one. Without it there is no cap.
	t.view.Settings.MaxHeapMB, _ = strconv.ParseFloat(t.Conf["topology.worker.max.heap.size.mb"], 64)
	t.view.Components, t.executors = nil, make([][]scheduler.Executor, len(t.Components))
	firstTask := 1
	for _, c := range slices.SortedFunc(slices.Values(t.Components), func(a, b Component) int { return strings.Compare(a.ID, b.ID) }) {
		seen := scheduler.Component{
			ID: c.ID, Kind: scheduler.Bolt, Executors: split(firstTask, c.Tasks, c.Executors), Request: scheduler.Request{CPUPercent: 10, OnHeapMB: 128},
		}
		for _, in := range c.Inputs {
			grouping := scheduler.Shuffle
			if in.Keyed {
				grouping = scheduler.Fields
			}
			seen.Inputs = append(seen.Inputs, scheduler.Input{From: in.From, Stream: stream, Grouping: grouping})
		}
		switch c.ID {
		case scheduler.AckerID:
			seen.Kind = scheduler.System
		case t.Components[0].ID:
			seen.Kind = scheduler.Spout
		}
		t.executors[t.position(c.ID)], t.view.Components, firstTask = seen.Executors, append(t.view.Components, seen), firstTask+c.Tasks
	}
}

func (t *topology) shownStatus() string {
	if t.resize != nil {
		return nimbusclient.Rebalancing
	}
	return t.status
}

func (t *topology) state() State {
	s := State{
		ID: t.view.ID, Name: t.Name, Status: t.shownStatus(), Pending: t.Pending, Workers: slices.Clone(t.view.Workers),
		Executors: map[string]int{}, Tasks: map[string]int{},
	}
	for _, c := range t.own() {
		s.Executors[c.ID], s.Tasks[c.ID] = c.Executors, c.Tasks
	}
	return s
}
