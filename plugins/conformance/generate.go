package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// dice draws the parts of one case. Its size runs from 0 to 1.
type dice struct {
	*rand.Rand
	size float64
}

// upTo is from 1 to a bound that grows from 2 to most.
func (d dice) upTo(most int) int { return 1 + d.IntN(2+int(d.size*float64(most-2))) }

func (d dice) sometimes() bool { return d.IntN(8) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// generate makes a cluster whose topologies are new, have lost workers, are being rebalanced, or just run.
func generate(seed uint64, number int, size float64) *scheduler.Snapshot {
	d := dice{rand.New(rand.NewPCG(seed, uint64(number))), size} //nolint:gosec // It must be repeatable.
	s := &scheduler.Snapshot{Settings: scheduler.Settings{
		Packing: oneOf(d, scheduler.PackWorkers, scheduler.PackResources), Seed: d.Uint64N(1000), Evaluations: 200,
	}}
	if d.sometimes() {
		s.Settings.MinWorkerCPUPercent = 35
	}
	for n := range d.upTo(24) {
		s.Supervisors = append(s.Supervisors, d.supervisor(n))
	}
	for n := range d.upTo(4) {
		s.Topologies = append(s.Topologies, d.topology(fmt.Sprint("t", n)))
	}
	// With no strategy, a round places by first fit.
	plan, err := scheduler.Round{}.Run(s)
	for i := 0; err == nil && i < len(s.Topologies); i++ {
		t, workers := &s.Topologies[i], plan.Decisions[i].Start
		switch state := d.IntN(6); {
		case len(workers) == 0:
		case state == 0:
			t.Workers = workers
		case state == 1:
			t.Previous, t.Rebalancing, t.RequestedWorkers = workers, true, d.upTo(6)
		case state == 2:
			t.Previous, t.Workers = workers, workers[1+d.IntN(max(1, len(workers)-1)):]
		}
	}
	for n := range s.Supervisors {
		sup := &s.Supervisors[n]
		sup.Drained, sup.Blacklisted, sup.Greylisted = d.sometimes(), d.sometimes(), d.sometimes()
	}
	if d.sometimes() {
		s.Supervisors = slices.Delete(s.Supervisors, 0, 1)
	}
	return s
}

func (d dice) supervisor(n int) scheduler.Supervisor {
	s := scheduler.Supervisor{
		ID: fmt.Sprint("n", n), Host: fmt.Sprint("n", n), Rack: fmt.Sprint("r", d.IntN(3)),
		CPUPercent: oneOf[float64](d, 400, 400, 100, 1600, 0), MemoryMB: oneOf[float64](d, 4096, 1000, 16000),
		Tags: oneOf(d, nil, []string{"a"}, []string{"b"}, []string{"a", "b"}),
	}
	for port := range oneOf(d, 4, 4, 2, 1, 8, 0) {
		s.Ports = append(s.Ports, 6700+port)
	}
	if n > 0 && d.sometimes() {
		s.Host = fmt.Sprint("n", n-1)
	}
	if d.IntN(3) == 0 {
		s.Generic = map[string]float64{"gpu": 4}
	}
	if d.IntN(3) == 0 {
		s.Measured = &scheduler.MeasuredCPU{CapacityPercent: 200, UsedPercent: oneOf[float64](d, 0, 50, 200)}
	}
	return s
}

func (d dice) topology(name string) scheduler.Topology {
	t := scheduler.Topology{ID: name, Name: name, Priority: d.IntN(3), RequestedWorkers: d.upTo(8), Settings: scheduler.TopologySettings{
		MaxHeapMB: oneOf[float64](d, 768, 2048, 0), Distribution: oneOf(d, "", "", scheduler.Spread, scheduler.Pack),
		MaxWorkersPerHost: oneOf(d, 0, 0, 0, 1, 2), OneExecutorPerWorker: d.sometimes(), OneComponentPerWorker: d.sometimes(),
	}}
	if d.sometimes() {
		t.Settings.FavoredHosts, t.Settings.UnfavoredHosts = []string{"n1"}, []string{"n0"}
	}
	if d.IntN(3) == 0 {
		t.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 5}, "c1": {CPUMicros: 20}}, SendMicros: 3}
	}
	task, components := 1, d.upTo(5)
	for n := range components + 1 {
		c := d.component(n)
		if n == components {
			c = scheduler.Component{ID: scheduler.AckerID, Kind: scheduler.System, Request: plainRequest}
		}
		for left, tasks := oneOf(d, d.upTo(12), d.upTo(4), d.IntN(2)), oneOf(d, 1, 1, 2); left > 0; left-- {
			c.Executors, task = append(c.Executors, scheduler.Executor{FirstTask: task, LastTask: task + tasks - 1}), task+tasks
		}
		t.Components = append(t.Components, c)
	}
	return t
}

// plainRequest is Storm's default.
var plainRequest = scheduler.Request{CPUPercent: 10, OnHeapMB: 128}

func (d dice) component(n int) scheduler.Component {
	c := scheduler.Component{ID: fmt.Sprint("c", n), Kind: scheduler.Spout, Request: plainRequest}
	if n > 0 && !d.sometimes() {
		grouping := oneOf(d, scheduler.Shuffle, scheduler.Shuffle, scheduler.Fields, scheduler.LocalOrShuffle, scheduler.Global, scheduler.All)
		c.Kind, c.Inputs = scheduler.Bolt, []scheduler.Input{{From: fmt.Sprint("c", d.IntN(n)), Grouping: grouping}}
	}
	if d.IntN(3) == 0 {
		c.Request = scheduler.Request{CPUPercent: oneOf(d, 0, 33.3, 100), OnHeapMB: oneOf(d, 0, 300.1, 700), DeclaredCPU: true, DeclaredMemory: true}
	}
	switch d.IntN(20) {
	case 0:
		c.Request.Generic = map[string]float64{"gpu": 1}
	case 1:
		c.Request.Shared = []scheduler.SharedMemory{{Name: "cache", OnHeapMB: 60, OffHeapWorkerMB: 90, OffHeapNodeMB: 400}}
	case 2:
		c.Rules.RequiredTags = []string{"a"}
	case 3:
		c.Rules.ForbiddenTags = []string{"b"}
	case 4:
		c.Rules.Incompatible = []string{oneOf(d, "c0", "c1")}
	case 5:
		c.Rules.MaxPerNode = d.upTo(3)
	}
	return c
}
