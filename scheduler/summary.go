package scheduler

import (
	"maps"
	"slices"
)

// summary is what the ranking of nodes needs to know of a problem.
type summary struct {
	// total is what all of the topology's executors request.
	total          Amounts
	declaresMemory bool
	// live counts its live workers on each node.
	live map[int]int
	// wasted marks the nodes with a scarce resource that it does not ask for. It is nil if there is none.
	wasted []bool
}

func (p *Problem) summary() *summary {
	if p.cached != nil {
		return p.cached
	}
	a := &summary{total: p.tenant.total(len(p.cluster.resources)), live: make(map[int]int, len(p.Live))}
	a.declaresMemory = slices.ContainsFunc(p.Topology.Components, func(c Component) bool {
		return c.Kind != System && c.Request.DeclaredMemory
	})
	for _, w := range p.Live {
		a.live[w.Node]++
	}
	if p.Settings.Packing == PackResources {
		a.wasted = p.wastedNodes(a.total)
	}
	p.cached = a
	return a
}

// perWorker is what the topology's average worker requests of the resource.
func (p *Problem) perWorker(resource int) float64 {
	added := p.Workers
	if added == 0 && !p.tenant.complete() {
		added = 1
	}
	return p.summary().total[resource] / float64(max(1, len(p.tenant.workers)+added))
}

func (p *Problem) wastes(node int) bool {
	wasted := p.summary().wasted
	return wasted != nil && wasted[node]
}

// wastedNodes marks the nodes where the topology would use up the CPU and memory that a scarce resource's users need.
func (p *Problem) wastedNodes(requested Amounts) (wasted []bool) {
	if p.cluster.scarce == nil {
		p.cluster.scarce = scarceIn(p.Nodes)
	}
	for name, nodes := range p.cluster.scarce {
		i := slices.Index(p.cluster.resources, name)
		if i >= firstGeneric && requested[i] > 0 {
			continue
		}
		if wasted == nil {
			wasted = make([]bool, len(p.Nodes))
		}
		for _, n := range nodes {
			wasted[n] = true
		}
	}
	return wasted
}

// scarceIn lists the nodes that have each generic resource which others lack.
func scarceIn(nodes []Node) map[string][]int {
	scarce := map[string][]int{}
	if haveTheSame(nodes) {
		return scarce
	}
	for n := range nodes {
		for name, amount := range nodes[n].Generic {
			if amount > 0 {
				scarce[name] = append(scarce[name], n)
			}
		}
	}
	for name, having := range scarce {
		if len(having) == len(nodes) {
			delete(scarce, name)
		}
	}
	return scarce
}

// haveTheSame is a quick answer for most clusters. A plugin asks anew for each topology.
func haveTheSame(nodes []Node) bool {
	if len(nodes) == 0 {
		return true
	}
	first := nodes[0].Generic
	names := slices.Collect(maps.Keys(first))
	return !slices.ContainsFunc(nodes, func(n Node) bool {
		return len(n.Generic) != len(first) || slices.ContainsFunc(names, func(name string) bool { return n.Generic[name] <= 0 })
	})
}
