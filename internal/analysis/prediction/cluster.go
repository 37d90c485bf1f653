package prediction

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// Cluster is the room that a topology has.
type Cluster struct {
	settings    scheduler.Settings
	supervisors []scheduler.Supervisor
	// cores is what each supervisor has left.
	cores []float64
}

// EqualNodes is a cluster that does not exist yet. Its nodes have slots enough for the workers.
func EqualNodes(nodes int, cores float64, workers int) *Cluster {
	const firstPort, memoryMB = 6700, 1 << 30
	c := &Cluster{}
	for n := range nodes {
		s := scheduler.Supervisor{ID: fmt.Sprintf("node-%d", n+1), CPUPercent: 100 * cores, MemoryMB: memoryMB}
		for slot := range (workers + nodes - 1) / nodes {
			s.Host, s.Ports = s.ID, append(s.Ports, firstPort+slot)
		}
		c.supervisors, c.cores = append(c.supervisors, s), append(c.cores, cores)
	}
	return c
}

// RoomIn is what the other topologies of a snapshot leave to the one with the id or, if that is empty, to a new one.
func RoomIn(s *scheduler.Snapshot, id string) (*Cluster, error) {
	if id == "" {
		// A topology without executors runs whole.
		id = "predicted"
		s = &scheduler.Snapshot{
			Settings: s.Settings, Supervisors: s.Supervisors, Topologies: append(slices.Clip(s.Topologies), scheduler.Topology{ID: id, Name: id}),
		}
	}
	neighbours := map[string]int{}
	for i := range s.Topologies {
		for w := 0; w < len(s.Topologies[i].Workers) && s.Topologies[i].ID != id; w++ {
			neighbours[s.Topologies[i].Workers[w].Supervisor]++
		}
	}
	room, err := scheduler.NewReview(s).Room(id)
	c := &Cluster{settings: s.Settings}
	for _, node := range room {
		if len(node.Ports) == 0 || node.Drained || node.Blacklisted {
			continue
		}
		percent := node.CPUPercent
		if cpu := node.Measured; cpu != nil {
			percent = cpu.Left(max(0, cpu.UsedPercent-cpu.Topologies[id]), neighbours[node.ID])
		}
		c.supervisors, c.cores = append(c.supervisors, node), append(c.cores, max(0, percent)/100)
	}
	return c, err
}

// slots lists the node of each, in the order of use: one from every node in turn. Storm starts with the node that has the most, and
// flow with the one that has the most CPU.
func (c *Cluster) slots(byCPU bool, most int) (nodes []int) {
	order := make([]int, len(c.supervisors))
	for n := range order {
		order[n] = n
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if byCPU {
			return cmp.Compare(c.cores[b], c.cores[a])
		}
		return cmp.Or(len(c.supervisors[b].Ports)-len(c.supervisors[a].Ports), cmp.Compare(c.supervisors[a].ID, c.supervisors[b].ID))
	})
	for turn := 0; len(order) > 0 && len(nodes) < most; turn++ {
		order = slices.DeleteFunc(order, func(n int) bool { return len(c.supervisors[n].Ports) <= turn })
		nodes = append(nodes, order...)
	}
	return nodes[:min(most, len(nodes))]
}

func (c *Cluster) node(n int) model.Node {
	return model.Node{Rack: c.supervisors[n].Rack, Cores: c.cores[n], LinkBytesPerSec: c.supervisors[n].LinkMBPerSec * 1e6}
}
