package model

// places numbers the nodes and racks that workers have named, so that sums over them are slices.
type places struct {
	workers []Worker
	// nodeOf and rackOf give a worker's numbers.
	nodeOf, rackOf []int
	nodes          []knownNode
	nodeNumbers    map[int]int
	rackNumbers    map[string]int
}

type knownNode struct {
	Node
	position, rack, workers, executors int
}

// arrange takes the live workers and those of the given ones that are not empty.
func (p *places) arrange(m *Model, workers []Worker) {
	p.workers = append(p.workers[:0], m.live...)
	for _, w := range workers {
		if Total(w.Counts) > 0 {
			p.workers = append(p.workers, w)
		}
	}
	for i := range p.nodes {
		p.nodes[i].workers, p.nodes[i].executors = 0, 0
	}
	p.nodeOf, p.rackOf = p.nodeOf[:0], p.rackOf[:0]
	for _, w := range p.workers {
		n := p.number(m, w.Node)
		p.nodes[n].workers++
		if m.graph.ExecutorCPU > 0 {
			p.nodes[n].executors += Total(w.Counts)
		}
		p.nodeOf, p.rackOf = append(p.nodeOf, n), append(p.rackOf, p.nodes[n].rack)
	}
}

func (p *places) number(m *Model, position int) int {
	if n, ok := p.nodeNumbers[position]; ok {
		return n
	}
	if p.nodeNumbers == nil {
		p.nodeNumbers, p.rackNumbers = map[int]int{}, map[string]int{}
	}
	node := m.node(position)
	if _, ok := p.rackNumbers[node.Rack]; !ok {
		p.rackNumbers[node.Rack] = len(p.rackNumbers)
	}
	p.nodeNumbers[position] = len(p.nodes)
	p.nodes = append(p.nodes, knownNode{Node: node, position: position, rack: p.rackNumbers[node.Rack]})
	return len(p.nodes) - 1
}

// leastCores stands in for a node that offers nothing, so that placements there can still be compared.
const leastCores = 0.01

func (n *knownNode) coresLeft(g *Graph) float64 {
	// The fuller a node, the less its executors find their queues empty, so polling never takes all of it.
	const mostPolling = 0.6
	own := float64(n.workers)
	cores := max(leastCores, n.Share(n.workers)-own*g.WorkerCPU)
	return cores - min(mostPolling*cores, float64(n.executors)*g.ExecutorCPU)
}
