package conformance

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// step makes a snapshot simpler in one way.
type step func(*scheduler.Snapshot)

// shrink takes steps for as long as the strategy still fails in the same way.
func shrink(ctx context.Context, strategy scheduler.Strategy, smallest *Failure) *Failure {
	for shrunk := true; shrunk; {
		shrunk = false
		for i, steps := 0, stepsFrom(smallest.Snapshot); i < len(steps) && ctx.Err() == nil; i++ {
			s := clone(smallest.Snapshot)
			if steps[i](s); reflect.DeepEqual(clone(s), clone(smallest.Snapshot)) {
				continue
			}
			if f := try(strategy, s).failure; f != nil && f.kind == smallest.kind {
				// Another step now has this one's place.
				smallest, shrunk, steps, i = f, true, stepsFrom(s), i-1
			}
		}
	}
	return smallest
}

func clone(s *scheduler.Snapshot) (copied *scheduler.Snapshot) {
	// A generated snapshot has only finite numbers.
	content, _ := json.Marshal(s)
	_ = json.Unmarshal(content, &copied)
	return copied
}

// stepsFrom lists the larger steps first.
func stepsFrom(s *scheduler.Snapshot) (steps []step) {
	for t := range s.Topologies {
		steps = append(steps, func(s *scheduler.Snapshot) { s.Topologies = slices.Delete(s.Topologies, t, t+1) })
	}
	for n := range s.Supervisors {
		steps = append(steps, func(s *scheduler.Snapshot) { s.Supervisors = slices.Delete(s.Supervisors, n, n+1) })
	}
	for t := range s.Topologies {
		for _, simplify := range topologySteps(&s.Topologies[t]) {
			steps = append(steps, func(s *scheduler.Snapshot) {
				simplify(&s.Topologies[t])
				dropStrays(&s.Topologies[t])
			})
		}
	}
	for n := range s.Supervisors {
		for _, simplify := range supervisorSteps {
			steps = append(steps, func(s *scheduler.Snapshot) { simplify(&s.Supervisors[n]) })
		}
	}
	return append(steps,
		func(s *scheduler.Snapshot) { s.Settings.Packing = scheduler.PackWorkers },
		func(s *scheduler.Snapshot) { s.Settings.MinWorkerCPUPercent = 0 })
}

var supervisorSteps = []func(*scheduler.Supervisor){
	func(s *scheduler.Supervisor) { s.Ports = s.Ports[:max(0, len(s.Ports)-1)] },
	func(s *scheduler.Supervisor) { s.Drained, s.Blacklisted, s.Greylisted = false, false, false },
	func(s *scheduler.Supervisor) { s.Host, s.Rack, s.Measured = s.ID, "", nil },
	func(s *scheduler.Supervisor) { s.Tags = nil },
	func(s *scheduler.Supervisor) { s.Generic = nil },
	func(s *scheduler.Supervisor) { s.CPUPercent, s.MemoryMB = scheduler.StormDefaultCPUPercent, 4096 },
}

func topologySteps(t *scheduler.Topology) []func(*scheduler.Topology) {
	steps := []func(*scheduler.Topology){
		func(t *scheduler.Topology) { t.Workers, t.Previous, t.Rebalancing = nil, nil, false },
		func(t *scheduler.Topology) { t.Settings = scheduler.TopologySettings{} },
		func(t *scheduler.Topology) {
			t.Settings.FavoredHosts, t.Settings.UnfavoredHosts, t.Settings.Distribution = nil, nil, ""
		},
		func(t *scheduler.Topology) {
			t.Settings.OneExecutorPerWorker, t.Settings.OneComponentPerWorker = false, false
		},
		func(t *scheduler.Topology) { t.Settings.MaxHeapMB = 0 },
		func(t *scheduler.Topology) { t.Settings.MaxWorkersPerHost = 0 },
		func(t *scheduler.Topology) { t.Costs = nil },
		func(t *scheduler.Topology) { t.RequestedWorkers = max(1, t.RequestedWorkers-1) },
	}
	for c := range t.Components {
		steps = append(steps, func(t *scheduler.Topology) { t.Components = slices.Delete(t.Components, c, c+1) })
	}
	for c := range t.Components {
		for _, simplify := range componentSteps {
			steps = append(steps, func(t *scheduler.Topology) { simplify(&t.Components[c]) })
		}
	}
	return steps
}

var componentSteps = []func(*scheduler.Component){
	func(c *scheduler.Component) { c.Executors = c.Executors[:len(c.Executors)/2] },
	func(c *scheduler.Component) { c.Executors = c.Executors[:max(0, len(c.Executors)-1)] },
	func(c *scheduler.Component) { c.Request = plainRequest },
	func(c *scheduler.Component) { c.Rules = scheduler.Rules{} },
	func(c *scheduler.Component) { c.Inputs = nil },
}

// dropStrays removes what refers to components and executors that are gone.
func dropStrays(t *scheduler.Topology) {
	known := t.ComponentIndex()
	for _, workers := range []*[]scheduler.Worker{&t.Workers, &t.Previous} {
		for i := range *workers {
			w := &(*workers)[i]
			w.Executors = slices.DeleteFunc(w.Executors, func(e scheduler.Executor) bool { _, ok := known[e]; return !ok })
		}
		*workers = slices.DeleteFunc(*workers, func(w scheduler.Worker) bool { return len(w.Executors) == 0 })
	}
	for c := range t.Components {
		t.Components[c].Inputs = slices.DeleteFunc(t.Components[c].Inputs, func(in scheduler.Input) bool {
			return t.Component(in.From) == nil
		})
	}
}
