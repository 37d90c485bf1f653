package telemetry

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// nodeFigures is what some workers say of the nodes.
type nodeFigures struct {
	loads []scheduler.NodeLoad
	cpu   map[string]*scheduler.MeasuredCPU
}

// sumsByOwner is nil while there is only one.
func (t *Telemetry) sumsByOwner() map[string]nodeSums {
	sums := map[string]nodeSums{}
	for _, tracked := range t.topologies {
		sums[tracked.Owner] = nodeSums{}
	}
	if len(sums) < 2 {
		return nil
	}
	return sums
}

func (t *Telemetry) describeByOwner(sums map[string]nodeSums, now time.Time) (byOwner map[string]nodeFigures) {
	known := t.ownNodes
	t.ownNodes = map[string]map[string]node{}
	if sums == nil {
		return nil
	}
	// What the others' workers use is in the node's total, and so they are no neighbours of unknown load.
	for id, tracked := range t.topologies {
		for owner, own := range sums {
			for i := 0; i < len(tracked.workers) && owner != tracked.Owner; i++ {
				if sum := own[tracked.workers[i].Supervisor]; sum != nil {
					sum.percent[id] = 0
				}
			}
		}
	}
	byOwner = map[string]nodeFigures{}
	for owner, own := range sums {
		memory := known[owner]
		loads, cpu := t.describeNodes(&memory, own, now)
		byOwner[owner], t.ownNodes[owner] = nodeFigures{loads, cpu}, memory
	}
	return byOwner
}

// SeenBy has only the node figures that the owner's own workers report, since any tenant's code can make those up.
// While all topologies have one owner, it is p itself.
func (p *Measurements) SeenBy(owner string) *Measurements {
	if p == nil || p.byOwner == nil {
		return p
	}
	own := *p
	own.Nodes, own.CPU, own.byOwner = p.byOwner[owner].loads, p.byOwner[owner].cpu, nil
	return &own
}
