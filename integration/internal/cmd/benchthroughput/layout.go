package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// layout is the nodes of a lab, and what runs on them besides Storm.
type layout struct {
	// cpuPercent has each node's cap. Those of a race add up to 1.8 cores, so that on two the machine is not the limit.
	cpuPercent []int
	// undeclared has the nodes declare Storm's default in place of their caps.
	undeclared bool
	// watched means that workers have the metrics plugin, and that Stormvane sees every topology.
	watched bool
	// live means that Stormvane itself places them, with no contenders.
	live bool
	// conf is for storm.yaml.
	conf string
}

// describe is equal for placements that differ only in ports, in task numbers, or by a swap of nodes of one size.
// Task numbers do not matter, because every workload spreads its keys evenly.
func (l layout) describe(topology lab.Topology) string {
	var nodes []string
	for node, cpu := range l.cpuPercent {
		var workers []string
		for slot, executors := range topology.Workers {
			if strings.HasPrefix(slot, lab.Host(node)+":") {
				workers = append(workers, describeWorker(executors))
			}
		}
		if workers != nil {
			slices.Sort(workers)
			nodes = append(nodes, fmt.Sprintf("%.2f cores: %s", float64(cpu)/100, strings.Join(workers, " ")))
		}
	}
	slices.Sort(nodes)
	return strings.Join(nodes, " | ")
}

func describeWorker(executors map[int]string) string {
	counts := map[string]int{}
	for _, component := range executors {
		counts[strings.TrimPrefix(component, "__")]++
	}
	var shares []string
	for _, component := range slices.Sorted(maps.Keys(counts)) {
		shares = append(shares, fmt.Sprintf("%s×%d", component, counts[component]))
	}
	return "[" + strings.Join(shares, " ") + "]"
}
