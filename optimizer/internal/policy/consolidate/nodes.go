package consolidate

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
)

// The resources, as in [settings.Resources].
const (
	cpu = iota
	memory
	bandwidth
	disk
)

// amounts are in cores, megabytes, megabytes a second and megabytes.
type amounts [disk + 1]float64

// load has what is expected soon, by which work is moved and hosts are woken, and the most that may come while a host
// stays off.
type load struct{ expected, most amounts }

func (l *load) add(other load, sign float64) {
	for resource := range l.expected {
		l.expected[resource] += sign * other.expected[resource]
		l.most[resource] += sign * other.most[resource]
	}
}

// view picks one of a load's two.
type view func(*load) amounts

func expected(l *load) amounts { return l.expected }
func most(l *load) amounts     { return l.most }

type node struct {
	*scheduler.Supervisor
	// capacity is zero for a resource that is unknown or not judged.
	capacity amounts
	load
	workers []*worker
	// taken counts the slots in use. Closed is for any cause.
	taken  int
	closed bool
	// wasEmpty means that no worker runs there now, whatever is planned.
	wasEmpty bool
	// unknown says why its load is, and brief that it has not been followed for long enough to be given up.
	basis, unknown string
	brief          bool
}

type worker struct {
	scheduler.Worker
	topology *scheduler.Topology
	load
}

func (n *node) share(resource int, v view) float64 {
	if n.capacity[resource] == 0 {
		return 0
	}
	return max(0, v(&n.load)[resource]) / n.capacity[resource]
}

// above is the first resource of which more than the percentage is expected to be in use, or -1.
func (n *node) above(percent float64) int {
	for resource := range n.capacity {
		if n.share(resource, expected) > percent/100 {
			return resource
		}
	}
	return -1
}

func (r *review) isSurplus(n *node) bool {
	for resource, name := range settings.Resources {
		if slices.Contains(r.settings.SurplusBy, name) && n.share(resource, most) >= r.settings.SurplusPercent/100 {
			return false
		}
	}
	return n.unknown == ""
}

func (r *review) describe(n *node) policy.Node {
	described := policy.Node{
		Supervisor: n.ID, Host: n.Host, Workers: n.taken, Class: "normal", Basis: n.basis, Shares: map[string]float64{},
	}
	switch {
	case n.unknown != "":
		described.Class, described.Basis, described.Shares = "unknown", n.unknown, nil
		return described
	case n.above(r.settings.OverloadPercent) >= 0:
		described.Class = "overloaded"
	case r.isSurplus(n):
		described.Class = "surplus"
	}
	for resource, name := range settings.Resources {
		if n.capacity[resource] > 0 {
			described.Shares[name] = n.share(resource, expected)
		}
	}
	return described
}

func (n *node) usage(resource int, v view) string {
	return fmt.Sprintf("%.0f%% of its %s",
		100*n.share(resource, v), []string{"CPU", "memory", "bandwidth", "disk"}[resource])
}
