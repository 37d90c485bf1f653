package main

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/integration/internal/clusterfile"
)

// worker is one of a plan, with figures by component.
type worker struct {
	Node       int            `json:"node"`
	Counts     map[string]int `json:"counts"`
	FirstTasks map[string]int `json:"first_tasks"`
	CPU        float64        `json:"cpu"`
	MemoryMB   float64        `json:"memory"`
}

// quality sums up a plan. Traffic is the mean over the topologies that are placed whole.
type quality struct {
	placed, workers, nodes, overcommitted int
	crossWorker, crossNode, crossRack     float64
}

func assess(cluster *clusterfile.Cluster, plan [][]worker) (q quality) {
	var nodes []clusterfile.NodeGroup
	for _, g := range cluster.NodeGroups {
		nodes = append(nodes, slices.Repeat([]clusterfile.NodeGroup{g}, g.Nodes)...)
	}
	used := map[int]bool{}
	for i, workers := range plan {
		t, executors := &cluster.Topologies[i], 0
		for _, w := range workers {
			used[w.Node] = true
			nodes[w.Node].CPUPercent -= w.CPU
			nodes[w.Node].MemoryMB -= w.MemoryMB
			for _, n := range w.Counts {
				executors += n
			}
		}
		if q.workers += len(workers); executors == t.Executors() {
			q.placed++
			q.crossWorker += leaving(t, workers, func(w int) int { return w })
			q.crossNode += leaving(t, workers, func(w int) int { return workers[w].Node })
			q.crossRack += leaving(t, workers, func(w int) string { return nodes[workers[w].Node].Rack })
		}
	}
	for _, left := range nodes {
		if min(left.CPUPercent, left.MemoryMB) < -1e-6 {
			q.overcommitted++
		}
	}
	placed := float64(max(1, q.placed))
	q.nodes = len(used)
	q.crossWorker, q.crossNode, q.crossRack = q.crossWorker/placed, q.crossNode/placed, q.crossRack/placed
	return q
}

// leaving is the share of tuples that leave their group of workers, if every executor sends one tuple on each of its edges.
// It does not use the performance model, which one of the contenders optimises.
func leaving[Group int | string](t *clusterfile.Topology, workers []worker, groupOf func(worker int) Group) float64 {
	var all, staying float64
	for _, to := range t.Components {
		for _, in := range to.Inputs {
			senders := float64(t.Component(in.From).Executors)
			if senders == 0 || to.Executors == 0 {
				continue
			}
			sent, received := map[Group]float64{}, map[Group]float64{}
			var firstGroup Group
			firstTask := math.MaxInt
			for w := range workers {
				sent[groupOf(w)] += float64(workers[w].Counts[in.From]) / senders
				received[groupOf(w)] += float64(workers[w].Counts[to.Name]) / float64(to.Executors)
				if task, ok := workers[w].FirstTasks[to.Name]; ok && task < firstTask {
					firstGroup, firstTask = groupOf(w), task
				}
			}
			if in.Grouping == "global" {
				received = map[Group]float64{firstGroup: 1}
			}
			local := in.Grouping == "local_or_shuffle" || in.Grouping == "shuffle" && !t.Conf.IsOn("topology.disable.loadaware.messaging")
			for group, share := range received {
				if local {
					staying += senders * min(sent[group], share)
				} else {
					staying += senders * sent[group] * share
				}
			}
			all += senders
		}
	}
	return max(0, all-staying) / max(1, all)
}
