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
	review *scheduler.Review
	// supervisors have only the ports that it can use.
	supervisors []scheduler.Supervisor
	offers      []model.Node
}

// EqualNodes is a cluster that does not exist yet. Its nodes have slots enough for the workers.
func EqualNodes(nodes int, cores float64, workers int) *Cluster {
	const firstPort, memoryMB = 6700, 1 << 30
	var empty scheduler.Snapshot
	for n := range nodes {
		s := scheduler.Supervisor{ID: fmt.Sprintf("node-%d", n+1), CPUPercent: 100 * cores, MemoryMB: memoryMB}
		for slot := range (workers + nodes - 1) / nodes {
			s.Host, s.Ports = s.ID, append(s.Ports, firstPort+slot)
		}
		empty.Supervisors = append(empty.Supervisors, s)
	}
	c, _ := RoomIn(&empty, "") // It fails only for an id.
	return c
}

// RoomIn is what the other topologies of a snapshot leave to the one with the id or, if that is empty, to a new one.
func RoomIn(s *scheduler.Snapshot, id string) (*Cluster, error) {
	review := scheduler.NewReview(s)
	room, offers, err := review.Room(id)
	return &Cluster{review: review, supervisors: room, offers: offers}, err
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
			return cmp.Compare(c.offers[b].Share(1), c.offers[a].Share(1))
		}
		return cmp.Or(len(c.supervisors[b].Ports)-len(c.supervisors[a].Ports), cmp.Compare(c.supervisors[a].ID, c.supervisors[b].ID))
	})
	for turn := 0; len(order) > 0 && len(nodes) < most; turn++ {
		order = slices.DeleteFunc(order, func(n int) bool {
			s := &c.supervisors[n]
			return len(s.Ports) <= turn || s.Drained || s.Blacklisted
		})
		nodes = append(nodes, order...)
	}
	return nodes[:min(most, len(nodes))]
}

func (c *Cluster) node(n int) model.Node { return c.offers[n] }

func (c *Cluster) host(n int) string { return c.supervisors[n].Host }
