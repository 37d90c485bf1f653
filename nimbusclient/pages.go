package nimbusclient

import (
	"net"
	"slices"
	"strconv"
	"strings"
)

// summaries takes the UI's three lists, each from a reply of its own.
type summaries struct {
	Nimbuses []struct {
		Host, Status, Version string
		Port                  figure
	}
	Supervisors []struct {
		ID, Host              string
		SlotsTotal, SlotsUsed figure
	}
	Topologies []struct {
		ID, Name, Status, SchedulerInfo string
		WorkersTotal, ExecutorsTotal    figure
	}
}

func (s *summaries) cluster() (c Cluster) {
	for _, n := range s.Nimbuses {
		if n.Status == "Leader" {
			c.Leader, c.StormVersion = net.JoinHostPort(n.Host, strconv.Itoa(int(n.Port))), n.Version
		}
	}
	for _, n := range s.Supervisors {
		c.Supervisors = append(c.Supervisors, Supervisor{ID: n.ID, Host: n.Host, Slots: int(n.SlotsTotal), UsedSlots: int(n.SlotsUsed)})
	}
	for _, t := range s.Topologies {
		c.Topologies = append(c.Topologies, Topology{
			ID: t.ID, Name: t.Name, Status: t.Status, SchedulerStatus: t.SchedulerInfo, Workers: int(t.WorkersTotal), Executors: int(t.ExecutorsTotal),
		})
	}
	return c
}

type topologyPage struct {
	Window        string
	UptimeSeconds figure
	// TopologyStats has an entry for each window, once any worker has reported.
	TopologyStats []struct{}
	Spouts, Bolts []componentRow
	// Workers is absent before Storm 1.1.
	Workers []struct {
		UptimeSeconds     figure
		ComponentNumTasks map[string]figure
	}
}

type componentRow struct {
	SpoutID, BoltID                                          string
	Executors, Emitted, Transferred, Executed, Acked, Failed figure
	CompleteLatency, ExecuteLatency, Capacity                figure
}

func (p *topologyPage) components() (components []Component) {
	for i, row := range slices.Concat(p.Spouts, p.Bolts) {
		c := Component{ID: row.SpoutID + row.BoltID, Executors: int(row.Executors)}
		if secs, partial := p.countedSecs(c.ID); secs > 0 && len(p.TopologyStats) > 0 {
			c.Activity = &Activity{
				Spout: i < len(p.Spouts), Partial: partial,
				EmitRate: row.Emitted.per(secs), TransferRate: row.Transferred.per(secs), ExecuteRate: row.Executed.per(secs),
				AckRate: row.Acked.per(secs), FailRate: row.Failed.per(secs),
				LatencyMillis: float64(row.CompleteLatency + row.ExecuteLatency), MaxCapacity: float64(row.Capacity),
			}
		}
		if !isSystem(c.ID) {
			components = append(components, c)
		}
	}
	slices.SortFunc(components, func(a, b Component) int { return strings.Compare(a.ID, b.ID) })
	return components
}

// countedSecs is how long the component's reporting tasks have counted, on average. The UI gives only their sum of tuples.
func (p *topologyPage) countedSecs(component string) (secs float64, partial bool) {
	inWindow := func(uptime figure) float64 {
		if window, err := strconv.ParseUint(p.Window, 10, 32); err == nil {
			return min(float64(uptime), float64(window))
		}
		return float64(uptime)
	}
	if p.Workers == nil {
		return inWindow(p.UptimeSeconds), false
	}
	var tasks float64
	for _, w := range p.Workers {
		if here := float64(w.ComponentNumTasks[component]); w.UptimeSeconds > 0 {
			tasks, secs = tasks+here, secs+here*inWindow(w.UptimeSeconds)
		} else if here > 0 {
			partial = true
		}
	}
	return secs / max(1, tasks), partial
}

// componentPage has a capacity of its own too, but that is always zero.
type componentPage struct {
	ExecutorStats []struct {
		Host     string
		Capacity figure
	}
}

func (p *componentPage) busiestHost() (host string) {
	var most figure
	for _, e := range p.ExecutorStats {
		if e.Capacity > most {
			host, most = e.Host, e.Capacity
		}
	}
	return host
}
