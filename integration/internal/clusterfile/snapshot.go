package clusterfile

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	keyCPU     = "topology.component.cpu.pcore.percent"
	keyOnHeap  = "topology.component.resources.onheap.memory.mb"
	keyOffHeap = "topology.component.resources.offheap.memory.mb"
	// Storm's defaults.
	defaultCPU, defaultOnHeapMB, defaultMaxHeapMB, defaultPriority = 10, 128, 768, 29
)

// Snapshot is the cluster with nothing placed, under resources packing. Each call makes all of it anew, as each round does.
func (c *Cluster) Snapshot() *scheduler.Snapshot {
	s := &scheduler.Snapshot{Settings: scheduler.Settings{Packing: scheduler.PackResources}}
	for _, g := range c.NodeGroups {
		for range g.Nodes {
			id := fmt.Sprintf("%06d", len(s.Supervisors))
			sup := scheduler.Supervisor{ID: id, Host: id, Rack: g.Rack, CPUPercent: g.CPUPercent, MemoryMB: g.MemoryMB, Generic: maps.Clone(g.Resources)}
			for port := range g.Slots {
				sup.Ports = append(sup.Ports, port+1)
			}
			s.Supervisors = append(s.Supervisors, sup)
		}
	}
	for i := range c.Topologies {
		s.Topologies = append(s.Topologies, c.Topologies[i].plain(i))
	}
	return s
}

func (t *Topology) plain(launch int) scheduler.Topology {
	plain := scheduler.Topology{
		ID: t.Name, Name: t.Name, Owner: "owner", LaunchTimeSecs: int64(launch),
		Priority: int(t.Conf.amount("topology.priority", defaultPriority)), RequestedWorkers: int(t.Conf.amount(keyWorkers, 1)),
		Settings: scheduler.TopologySettings{
			MaxHeapMB:             t.Conf.amount("topology.worker.max.heap.size.mb", defaultMaxHeapMB),
			UniformShuffle:        t.Conf.IsOn("topology.disable.loadaware.messaging"),
			OneExecutorPerWorker:  t.Conf.IsOn("topology.ras.one.executor.per.worker"),
			OneComponentPerWorker: t.Conf.IsOn("topology.ras.one.component.per.worker"),
		},
	}
	add := func(c scheduler.Component, executors int) {
		for task := plain.ExecutorCount() + 1; len(c.Executors) < executors; task++ {
			c.Executors = append(c.Executors, scheduler.Executor{FirstTask: task, LastTask: task})
		}
		c.Request.DeclaredCPU, c.Request.DeclaredMemory = c.Request.CPUPercent != defaultCPU, c.Request.OnHeapMB != defaultOnHeapMB
		plain.Components = append(plain.Components, c)
	}
	usual := t.Conf.request(scheduler.Request{CPUPercent: defaultCPU, OnHeapMB: defaultOnHeapMB})
	acker := usual
	acker.CPUPercent = t.Conf.amount("topology.acker.cpu.pcore.percent", usual.CPUPercent)
	acker.OnHeapMB = t.Conf.amount("topology.acker.resources.onheap.memory.mb", usual.OnHeapMB)
	add(scheduler.Component{ID: scheduler.AckerID, Kind: scheduler.System, Request: acker}, t.Ackers)
	for _, c := range t.Components {
		component := scheduler.Component{ID: c.Name, Kind: scheduler.Kind(c.Kind), Request: c.Conf.request(usual)}
		for _, in := range c.Inputs {
			component.Inputs = append(component.Inputs, scheduler.Input{From: in.From, Stream: in.Stream, Grouping: scheduler.Grouping(in.Grouping)})
		}
		add(component, c.Executors)
	}
	return plain
}

func (c Conf) request(usual scheduler.Request) scheduler.Request {
	amounts := map[string]float64{
		keyCPU: c.amount(keyCPU, usual.CPUPercent), keyOnHeap: c.amount(keyOnHeap, usual.OnHeapMB), keyOffHeap: c.amount(keyOffHeap, usual.OffHeapMB),
	}
	maps.Copy(amounts, usual.Generic)
	_ = json.Unmarshal(c["topology.component.resources.map"], &amounts)
	r := scheduler.Request{CPUPercent: amounts[keyCPU], OnHeapMB: amounts[keyOnHeap], OffHeapMB: amounts[keyOffHeap], Generic: amounts}
	maps.DeleteFunc(r.Generic, func(key string, _ float64) bool { return key == keyCPU || key == keyOnHeap || key == keyOffHeap })
	return r
}

func (c Conf) amount(key string, otherwise float64) float64 {
	_ = json.Unmarshal(c[key], &otherwise)
	return otherwise
}
