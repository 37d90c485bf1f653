package clustertest

import (
	"fmt"

	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/scheduler"
)

// GenerateWithRules is Generate with either packing, and with every kind of hard rule now and then.
func GenerateWithRules(t *rapid.T) *scheduler.Snapshot {
	s := Generate(t)
	sometimes := func(label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 5 }
	s.Settings.Packing = rapid.SampledFrom([]scheduler.Packing{scheduler.PackResources, scheduler.PackWorkers}).Draw(t, "packing")
	if sometimes("least worker CPU") {
		s.Settings.MinWorkerCPUPercent = 35
	}
	if sometimes("guarantee") {
		s.Settings.Guarantees = map[string]scheduler.Guarantee{"other": {CPUPercent: 300, MemoryMB: 3000}}
	}
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		sup.Rack = fmt.Sprint("rack", i%2)
		sup.MemoryMB = rapid.SampledFrom([]float64{4096, 1000, 16000}).Draw(t, "memory")
		sup.Generic = map[string]float64{"gpu": float64(rapid.IntRange(0, 4).Draw(t, "gpus"))}
		sup.Tags = rapid.SampledFrom([][]string{nil, {"a"}, {"b"}, {"a", "b"}}).Draw(t, "tags")
		sup.Drained, sup.Unsteady = sometimes("drained"), sometimes("unsteady")
		if i > 0 && sometimes("NUMA zone") {
			sup.Host = s.Supervisors[i-1].Host
		}
	}
	for i := range s.Topologies {
		topology := &s.Topologies[i]
		topology.Priority = rapid.IntRange(0, 2).Draw(t, "priority")
		if sometimes("owner") {
			topology.Owner = "other"
		}
		topology.Settings = scheduler.TopologySettings{
			MaxHeapMB:         rapid.SampledFrom([]float64{768, 2048, 0}).Draw(t, "heap cap"),
			Distribution:      rapid.SampledFrom([]scheduler.Distribution{"", "", scheduler.Spread, scheduler.Pack}).Draw(t, "distribution"),
			MaxWorkersPerHost: rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "workers per host"),
			Pinned:            sometimes("pinned"), PartitionedInput: sometimes("partitioned"),
			OneExecutorPerWorker: sometimes("one executor"), OneComponentPerWorker: sometimes("one component"),
		}
		if sometimes("favoured") {
			topology.Settings.FavoredHosts, topology.Settings.UnfavoredHosts = []string{"n2"}, []string{"n0"}
		}
		if sometimes("costs") {
			topology.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 5}, "c1": {CPUMicros: 20}}, SendMicros: 3}
		}
		for c := range topology.Components {
			generateRules(t, &topology.Components[c], sometimes)
		}
	}
	return s
}

func generateRules(t *rapid.T, c *scheduler.Component, sometimes func(string) bool) {
	c.Request.CPUPercent = rapid.SampledFrom([]float64{10, 10, 0, 33.3, 100}).Draw(t, "cpu")
	c.Request.OnHeapMB = rapid.SampledFrom([]float64{128, 128, 0, 300.1, 700}).Draw(t, "heap")
	c.Request.DeclaredMemory = c.Request.OnHeapMB != 128
	for i := range c.Inputs {
		c.Inputs[i].Grouping = rapid.SampledFrom([]scheduler.Grouping{
			scheduler.Shuffle, scheduler.Fields, scheduler.LocalOrShuffle, scheduler.Global, scheduler.All,
		}).Draw(t, "grouping")
	}
	if sometimes("off heap") {
		c.Request.OffHeapMB = 200
	}
	if sometimes("gpu") {
		c.Request.Generic = map[string]float64{"gpu": 1}
	}
	if sometimes("shared") {
		c.Request.Shared = []scheduler.SharedMemory{{Name: "cache", OnHeapMB: 60, OffHeapWorkerMB: 90, OffHeapNodeMB: 400}}
	}
	if sometimes("required") {
		c.Rules.RequiredTags = []string{"a"}
	}
	if sometimes("forbidden") {
		c.Rules.ForbiddenTags = []string{"b"}
	}
	if sometimes("incompatible") {
		c.Rules.Incompatible = []string{rapid.SampledFrom([]string{"c0", "c1"}).Draw(t, "with")}
	}
	if sometimes("per node") {
		c.Rules.MaxPerNode = rapid.IntRange(1, 3).Draw(t, "most")
	}
}
