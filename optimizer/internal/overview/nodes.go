// Package overview sums the cluster and its topologies up for a glance.
package overview

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Sources is what is known of the nodes.
type Sources struct {
	Snapshot *scheduler.Snapshot
	Record   *record.Record
	Measured []scheduler.NodeLoad
	// Classes is empty while consolidation is off.
	Classes    []api.NodeState
	HotPercent float64
}

// Nodes lists them by host.
func Nodes(from Sources) []api.Node {
	s := from.Snapshot
	nodes, byID := make([]api.Node, len(s.Supervisors)), make(map[string]*api.Node, len(s.Supervisors))
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		nodes[i] = api.Node{Host: cmp.Or(sup.Host, sup.ID), Supervisor: sup.ID, Rack: sup.Rack, Slots: len(sup.Ports), Condition: api.NodeIdle}
		byID[sup.ID] = &nodes[i]
	}
	addTenants(byID, s)
	for _, m := range from.Measured {
		if n := byID[m.Supervisor]; n != nil {
			if n.CPU, n.Memory = share(m.UsedCores, m.Cores), share(m.UsedMemoryMB, m.MemoryMB); n.CPU != nil && *n.CPU > from.HotPercent/100 {
				n.Condition = api.NodeHot
			} else if n.CPU != nil && len(n.Tenants) > 0 {
				n.Condition = api.NodeWorking
			}
		}
	}
	for _, c := range from.Classes {
		switch n := byID[c.Supervisor]; {
		case n == nil || n.Condition != api.NodeWorking:
		case c.Class == api.Overloaded:
			n.Condition, n.Reason = api.NodeHot, "It is overloaded, going by "+c.Basis+"."
		case c.Class == api.Surplus:
			n.Condition, n.Reason = api.NodeIdle, "It is surplus, going by "+c.Basis+"."
		}
	}
	for i := range s.Supervisors {
		if s.Supervisors[i].Blacklisted {
			nodes[i].Condition, nodes[i].Reason = api.NodeBlacklisted, "Storm has blacklisted it, so it gets no new worker."
		}
	}
	nodes = withClosed(nodes, from.Record)
	slices.SortFunc(nodes, func(a, b api.Node) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Supervisor, b.Supervisor))
	})
	return nodes
}

func addTenants(byID map[string]*api.Node, s *scheduler.Snapshot) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		for _, w := range t.Running() {
			n := byID[w.Supervisor]
			if n == nil {
				continue
			}
			if len(n.Tenants) == 0 || n.Tenants[len(n.Tenants)-1].Topology != t.Name {
				n.Tenants, n.Condition = append(n.Tenants, api.Tenant{Topology: t.Name}), api.NodeUnmeasured
			}
			tenant := &n.Tenants[len(n.Tenants)-1]
			tenant.Workers, tenant.Executors = tenant.Workers+1, tenant.Executors+len(w.Executors)
		}
	}
}

func share(used, capacity *float64) *float64 {
	if used == nil || capacity == nil || *capacity <= 0 {
		return nil
	}
	return new(*used / *capacity)
}

// withClosed marks the hosts that the record has closed, and adds those of them that Nimbus does not list.
func withClosed(nodes []api.Node, rec *record.Record) []api.Node {
	conditions := map[record.Stage]api.Condition{
		record.Emptying: api.NodeEmptying, record.Releasing: api.NodeEmptying, record.Released: api.NodeReleased, record.Waking: api.NodeWaking,
	}
	closed, listed := map[string]api.Node{}, map[string]bool{}
	for _, h := range rec.Hosts {
		if condition, ok := conditions[h.Stage]; ok {
			closed[h.Host] = api.Node{Host: h.Host, Condition: condition, Reason: h.Reason}
		}
	}
	for _, d := range rec.Drains {
		closed[d.Host] = api.Node{Host: d.Host, Condition: api.NodeDrained, Reason: "The admin drained it."}
	}
	for i := range nodes {
		if c, ok := closed[nodes[i].Host]; ok {
			nodes[i].Condition, nodes[i].Reason, listed[c.Host] = c.Condition, c.Reason, true
		}
	}
	for host, n := range closed {
		if !listed[host] {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
