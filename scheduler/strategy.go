package scheduler

import (
	"errors"

	"github.com/stormvane/stormvane/scheduler/model"
)

// Strategy chooses workers for the executors of one topology that have none.
type Strategy interface {
	// Place must depend on the problem alone, leave it unmodified, and call its budget's Spend
	// before each step of a search. The round checks the answer and picks the ports.
	Place(p *Problem) (Placement, error)
}

// Accountable is a Strategy that hears what became of each placement that it returned.
type Accountable interface {
	Strategy
	// Judged gets nil for a placement that was accepted, and otherwise the rule that it broke.
	Judged(refusal error)
}

// ErrNoRoom is a strategy's answer when its way of placing cannot keep the hard rules.
var ErrNoRoom = errors.New("it found no placement that keeps the hard rules")

// Problem is one topology's missing executors and the room that there is for them.
// A [Round] makes it. A [Layout] says what fits where.
type Problem struct {
	Settings Settings
	Topology *Topology
	// Missing counts the executors to place, in the order of Topology.Components.
	Missing []int
	// Workers is the number of new workers: exactly that under PackWorkers, and only a hint under PackResources.
	Workers int
	// Live holds the topology's workers that stay, unless their supervisor has vanished.
	Live []NewWorker
	// Hidden holds the workers that a rebalance hides. One that comes out the same, in node and counts, is not restarted.
	Hidden []NewWorker
	// Feasible is one answer that keeps the hard rules, with no regard for speed.
	Feasible []NewWorker
	// Nodes holds every supervisor, in the snapshot's order.
	Nodes  []Node
	Seed   uint64
	Budget *Budget

	tenant  *tenant
	cluster *cluster
	// hostTiers ranks the hosts that the topology favours or avoids.
	hostTiers map[string]int
	// neighbours stands in for the cluster's slots in a problem that was restored.
	neighbours []Neighbours
	// cached is worked out when it is first asked for.
	cached *summary
}

// Node is a supervisor as it stands after the topologies placed earlier in the round.
type Node struct {
	*Supervisor
	// RackNumber counts racks from 0, in the order in which they first appear.
	RackNumber int
	// FreeSlots is how many new workers may start here.
	FreeSlots int
	// Workers counts the running workers of every topology.
	Workers int
	// Free is what those have not requested. Under PackWorkers it can be negative, and binds nothing.
	Free Amounts

	// flaky is Greylisted or Unsteady, kept where a pass over all nodes finds it in the cache.
	flaky bool
}

// Placement is a strategy's answer.
type Placement struct {
	// Workers receive each component's executors in task order, so the first worker
	// that has a component gets its lowest task.
	Workers []NewWorker
	// InTurn has the executors go round the workers instead, as under Storm's default scheduler.
	// The first few of a component, which may be the only ones with input, are then in different workers.
	InTurn bool
	// Reasons say in plain sentences why the placement is as it is.
	Reasons []string
}

// NewWorker is a worker to start: a position in Problem.Nodes, and a count for each of Topology.Components.
type NewWorker = model.Worker

// MissingCount is the number of executors to place.
func (p *Problem) MissingCount() int { return model.Total(p.Missing) }

// Need is what one executor of the component takes from its node, shared memory aside. Do not modify it.
func (p *Problem) Need(component int) Amounts { return p.tenant.needs[component] }

// The tiers beside the usual one, which is 0.
const favoured, keptForOthers, unfavoured, lastResort = -1, 1, 2, 3

// Tier ranks nodes by the wishes of the owner and of Nimbus, and by whether they have scarce resources
// that the topology does not ask for. Use one only when those of lower tiers are full.
func (p *Problem) Tier(node int) int {
	n := &p.Nodes[node]
	switch {
	case n.flaky:
		return lastResort
	case p.hostTiers != nil && p.hostTiers[n.Host] != 0:
		return p.hostTiers[n.Host]
	case p.wastes(node):
		return keptForOthers
	default:
		return 0
	}
}
