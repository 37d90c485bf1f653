package httpapi

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *Server) cluster() api.Cluster {
	v, notLeading := s.Path.View()
	if v.Snapshot == nil {
		return api.Cluster{Nodes: []api.Node{}}
	}
	rec := s.Path.Record()
	nodes := withClosed(describeNodes(v, s.consolidation().Nodes), rec)
	if notLeading == nil {
		nodes = s.withOutages(nodes, v, s.outages(v, rec))
	} else {
		for i := range nodes {
			nodes[i].Condition, nodes[i].Reason = api.NodeStale, ""
		}
	}
	slices.SortFunc(nodes, func(a, b api.Node) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Supervisor, b.Supervisor))
	})
	return api.Cluster{Nodes: nodes}
}

// withOutages marks the silent hosts, and adds the lost ones with the workers that Nimbus still assigns to them.
func (s *Server) withOutages(nodes []api.Node, v action.View, o outages) []api.Node {
	nodes = slices.DeleteFunc(nodes, func(n api.Node) bool {
		_, isLost := o.lost[n.Host]
		return isLost && n.Supervisor == ""
	})
	for i := range nodes {
		n := &nodes[i]
		if n.Condition == api.NodeUnmeasured && o.silent[n.Host] != nil {
			n.Condition, n.Reason = api.NodeSilent, "Its workers have stopped reporting."
		}
	}
	lost := map[string]*api.Node{}
	for host, since := range o.lost {
		lost[host] = &api.Node{Host: host, Condition: api.NodeLost, Reason: "Nimbus does not list its supervisor."}
		if !since.IsZero() {
			lost[host].Reason = "Nimbus has not listed its supervisor since " + since.UTC().Format(time.RFC3339) + "."
		}
	}
	if len(lost) > 0 {
		addTenants(v.Snapshot, func(supervisor string) *api.Node { return lost[s.History.Journal.HostOf(supervisor)] })
	}
	for _, n := range lost {
		nodes = append(nodes, *n)
	}
	return nodes
}

func (s *Server) consolidation() api.Consolidation {
	view := api.Consolidation{Nodes: []api.NodeState{}}
	for _, v := range s.Board.Verdicts() {
		if v.Policy != consolidate.Name {
			continue
		}
		view.Mode, view.Time, view.Reasons = v.Mode, v.Time, v.Reasons
		view.Advised = v.Mode == scheduler.Advise && len(v.Advice) > 0
		for _, n := range v.Nodes {
			view.Nodes = append(view.Nodes, api.NodeState{
				Supervisor: n.Supervisor, Host: n.Host, Workers: n.Workers,
				Class: api.NodeClass(n.Class), Shares: n.Shares, Basis: n.Basis,
			})
		}
		return view
	}
	v, notLeading := s.Path.View()
	switch {
	case notLeading != nil:
		view.Reasons = []string{"The nodes have not been reviewed, as this Nimbus has run no recent round."}
	case v.Config.Consolidation.Mode == scheduler.Off:
		view.Mode, view.Reasons = scheduler.Off, []string{"stormvane.consolidate is off."}
	default:
		view.Mode, view.Reasons = v.Config.Consolidation.Mode, []string{"The nodes have not been reviewed yet."}
	}
	return view
}

// describeNodes has those that Nimbus lists. There are no classes while consolidation is off.
func describeNodes(v action.View, classes []api.NodeState) []api.Node {
	s := v.Snapshot
	nodes, byID := make([]api.Node, len(s.Supervisors)), make(map[string]*api.Node, len(s.Supervisors))
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		nodes[i] = api.Node{
			Host: cmp.Or(sup.Host, sup.ID), Supervisor: sup.ID, Rack: sup.Rack, Slots: len(sup.Ports),
			Condition: api.NodeIdle,
		}
		byID[sup.ID] = &nodes[i]
	}
	addTenants(s, func(supervisor string) *api.Node { return byID[supervisor] })
	for _, n := range byID {
		if len(n.Tenants) > 0 {
			n.Condition = api.NodeUnmeasured
		}
	}
	for _, m := range v.Measurements.NodesAt(v.Now) {
		n := byID[m.Supervisor]
		if n == nil {
			continue
		}
		n.CPU, n.Memory, n.AgeSecs = share(m.UsedCores, m.Cores), share(m.UsedMemoryMB, m.MemoryMB), &m.AgeSecs
		if m.Busy() > v.Config.Consolidation.OverloadPercent/100 {
			n.Condition = api.NodeHot
		} else if n.CPU != nil && len(n.Tenants) > 0 {
			n.Condition = api.NodeWorking
		}
	}
	for _, c := range classes {
		n := byID[c.Supervisor]
		switch {
		case n == nil || n.Condition != api.NodeWorking:
		case c.Class == api.Overloaded:
			n.Condition, n.Reason = api.NodeHot, "It is overloaded, going by "+c.Basis+"."
		case c.Class == api.Surplus:
			n.Reason = "It is surplus, going by " + c.Basis + "."
		}
	}
	for i := range s.Supervisors {
		if s.Supervisors[i].Blacklisted {
			nodes[i].Condition, nodes[i].Reason = api.NodeBlacklisted,
				"Storm has blacklisted it, so it gets no new worker."
		}
	}
	return nodes
}

func addTenants(s *scheduler.Snapshot, nodeOf func(supervisor string) *api.Node) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		for _, w := range t.Running() {
			n := nodeOf(w.Supervisor)
			if n == nil {
				continue
			}
			if len(n.Tenants) == 0 || n.Tenants[len(n.Tenants)-1].Topology != t.Name {
				n.Tenants = append(n.Tenants, api.Tenant{Topology: t.Name})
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
	return new(min(1, *used / *capacity))
}

// withClosed marks the hosts that the record has closed, and adds those of them that Nimbus does not list.
func withClosed(nodes []api.Node, rec *state.Record) []api.Node {
	conditions := map[state.Stage]api.Condition{
		state.Emptying: api.NodeEmptying, state.Releasing: api.NodeEmptying, state.Released: api.NodeReleased,
		state.Waking: api.NodeWaking,
	}
	closed, listed := map[string]api.Node{}, map[string]bool{}
	for _, h := range rec.Hosts {
		condition, ok := conditions[h.Stage]
		if ok {
			closed[h.Host] = api.Node{Host: h.Host, Condition: condition, Reason: h.Reason}
		}
	}
	for _, d := range rec.Drains {
		n := api.Node{Host: d.Host}
		switch d.Stage {
		case state.Blocked:
			n.Condition, n.Reason = api.NodeBlocked, "The admin drained it, but workers still run there: "+d.Cause+"."
		case state.Empty:
			n.Condition, n.Reason = api.NodeDrained, "The admin drained it, and it is empty."
		default:
			n.Condition, n.Reason = api.NodeEmptying, "The admin drained it, and its workers are moving."
		}
		closed[d.Host] = n
	}
	for i := range nodes {
		c, ok := closed[nodes[i].Host]
		if ok {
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
