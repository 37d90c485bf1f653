package scheduler

// Strategy chooses workers for the executors of one topology that have none.
type Strategy interface {
	// Place must depend on the problem alone, leave it unmodified, and call its budget's Spend
	// before each step of a search. The round checks the answer and picks the ports.
	Place(p *Problem) (Placement, error)
}

// Problem is one topology's missing executors and the room that there is for them.
type Problem struct {
	Topology *Topology
	// Missing counts the executors to place, in the order of Topology.Components.
	Missing []int
	// Workers is the number of new workers to use: at least one, and no more than
	// there are missing executors or free slots.
	Workers int
	// Nodes holds every supervisor, in the snapshot's order.
	Nodes  []Node
	Seed   uint64
	Budget *Budget
}

// Node is a supervisor as it stands after the topologies placed earlier in the round.
type Node struct {
	*Supervisor
	// FreeSlots is how many new workers the topology may start here.
	FreeSlots int
	// Workers counts the running workers of every topology.
	Workers int
}

// Placement is a strategy's answer.
type Placement struct {
	// Workers receive each component's executors in task order, so the first worker
	// that has a component gets its lowest task.
	Workers []NewWorker
	// Reasons say in plain sentences why the placement is as it is.
	Reasons []string
}

// NewWorker is a worker to start.
type NewWorker struct {
	// Node is a position in Problem.Nodes.
	Node int
	// Counts holds the worker's executors of each component, in the order of Topology.Components.
	Counts []int
}

// MissingCount is the number of executors to place.
func (p *Problem) MissingCount() int {
	n := 0
	for _, count := range p.Missing {
		n += count
	}
	return n
}
