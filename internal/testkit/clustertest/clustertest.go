// Package clustertest builds snapshots for tests and benchmarks.
package clustertest

import (
	"fmt"

	"github.com/stormvane/stormvane/scheduler"
)

// FirstPort is every supervisor's lowest port.
const FirstPort = 6700

// Cluster has supervisors n0, n1, … with Storm's default capacity, and no topology.
func Cluster(supervisors, slots int) *scheduler.Snapshot {
	s := &scheduler.Snapshot{}
	for i := range supervisors {
		id := fmt.Sprint("n", i)
		sup := scheduler.Supervisor{ID: id, Host: id, Rack: "rack", CPUPercent: 400, MemoryMB: 4096}
		for p := range slots {
			sup.Ports = append(sup.Ports, FirstPort+p)
		}
		s.Supervisors = append(s.Supervisors, sup)
	}
	return s
}

// Chain is a spout c0 and bolts c1, … joined by shuffles, with the given executors and Storm's default requests.
func Chain(name string, workers int, executors ...int) scheduler.Topology {
	t := scheduler.Topology{ID: name, Name: name, Owner: "owner", Priority: 29, RequestedWorkers: workers}
	for i, n := range executors {
		if i == 0 {
			AddComponent(&t, "c0", scheduler.Spout, n)
		} else {
			AddComponent(&t, fmt.Sprint("c", i), scheduler.Bolt, n, scheduler.Input{From: fmt.Sprint("c", i-1), Grouping: scheduler.Shuffle})
		}
	}
	return t
}

// AddComponent appends a component with one task per executor and Storm's default requests.
func AddComponent(t *scheduler.Topology, id string, kind scheduler.Kind, executors int, inputs ...scheduler.Input) {
	c := scheduler.Component{ID: id, Kind: kind, Inputs: inputs, Request: scheduler.Request{CPUPercent: 10, OnHeapMB: 128}}
	for task := t.ExecutorCount() + 1; len(c.Executors) < executors; task++ {
		c.Executors = append(c.Executors, scheduler.Executor{FirstTask: task, LastTask: task})
	}
	t.Components = append(t.Components, c)
}

// Worker runs the given one-task executors in the supervisor's slot number slot.
func Worker(supervisor string, slot int, tasks ...int) scheduler.Worker {
	w := scheduler.Worker{Slot: scheduler.Slot{Supervisor: supervisor, Port: FirstPort + slot}}
	for _, task := range tasks {
		w.Executors = append(w.Executors, scheduler.Executor{FirstTask: task, LastTask: task})
	}
	return w
}

// WorkersOn counts the workers on each supervisor.
func WorkersOn(workers []scheduler.Worker) map[string]int {
	counts := map[string]int{}
	for _, w := range workers {
		counts[w.Supervisor]++
	}
	return counts
}
