package clusterfile

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Generate makes a cluster of production size: 1,280 nodes of three sizes in 16 racks, and
// topologies from a dozen executors to thousands that between them ask for 70% of its CPU.
func Generate(seed uint64) *Cluster {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It must be repeatable.
	c := &Cluster{Name: fmt.Sprint("generated from seed ", seed)}
	var cpu float64
	for rack := range 16 {
		for _, g := range []NodeGroup{{Nodes: 50, CPUPercent: 3200}, {Nodes: 20, CPUPercent: 1600}, {Nodes: 10, CPUPercent: 800}} {
			g.Rack, g.Slots, g.MemoryMB = fmt.Sprint("rack-", rack), 32, g.CPUPercent*40
			c.NodeGroups, cpu = append(c.NodeGroups, g), cpu+float64(g.Nodes)*g.CPUPercent
		}
	}
	for left := 0.7 * cpu; left > 0; {
		t, asked := generateTopology(fmt.Sprint("topology-", len(c.Topologies)), random)
		c.Topologies, left = append(c.Topologies, t), left-asked
	}
	return c
}

func generateTopology(name string, random *rand.Rand) (t Topology, cpu float64) {
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	size := 3 * math.Pow(200, random.Float64())
	t = Topology{Name: name, Ackers: 1 + int(size/4)}
	t.Conf = Conf{keyWorkers: number(t.Ackers), keyAckers: number(t.Ackers), "topology.worker.max.heap.size.mb": number(pick(4096, 8192, 16384))}
	for i := range 3 + random.IntN(6) {
		each := pick(10, 25, 50, 100, 200)
		c := Component{Name: fmt.Sprint("c", i), Kind: "spout", Executors: 1 + int(size*(0.2+1.6*random.Float64())), Conf: Conf{
			"topology.component.cpu.pcore.percent": number(each), "topology.component.resources.onheap.memory.mb": number(pick(256, 512, 1024, 2048)),
		}}
		if i > 0 {
			grouping := []string{"shuffle", "shuffle", "local_or_shuffle", "fields", "fields"}[random.IntN(5)]
			c.Kind, c.Inputs = "bolt", []Input{{From: fmt.Sprint("c", max(0, i-pick(1, 1, 2))), Stream: "default", Grouping: grouping}}
		}
		t.Components, cpu = append(t.Components, c), cpu+float64(each*c.Executors)
	}
	return t, cpu
}
