package metrics

import (
	"github.com/stormvane/stormvane/internal/api"
)

const megabyte, millisecond = 1 << 20, 1e-3

func (s *scrape) optimizer(state *State) {
	status := &state.Status
	s.gauge("build_info", "Always 1, with the optimizer's version.", 1, labels{"version", status.Version})
	s.flag("leader", "Whether this Nimbus has run a round of late.", status.Leading, nil)
	s.flag("store_working", "Whether history and costs are being saved.", state.StoreWorks, nil)
	s.gauge("warnings", "Warnings in the status.", float64(len(status.Warnings)), nil)
	s.counter("fallbacks_total", "Rounds without a valid plan since Nimbus started.", status.Fallbacks, nil)
	if status.LastRound != nil {
		s.gauge("last_round_timestamp_seconds", "When the last round began.",
			float64(status.LastRound.Time.UnixMilli())*millisecond, nil)
	}
	for event, count := range state.Events {
		s.counter("events_total", "Entries of the history.", count, labels{"event", event})
	}
	for result, count := range state.Polls {
		s.counter("nimbus_polls_total", "Requests for a topology's statistics.", count, labels{"result", result})
	}
	for _, p := range status.Plugins {
		l := labels{"plugin", p.Name}
		s.flag("plugin_running", "Whether the plugin can be asked.", p.State == api.PluginRunning, l)
		s.counter("plugin_calls_total", "Calls since the plugin's file last changed.", int64(p.Calls), l)
		s.counter("plugin_failures_total", "Failures since the plugin's file last changed.", int64(p.Failures), l)
	}
	reports := map[string]int64{"accepted": status.Reports.Accepted, "standby": status.Reports.OnStandby}
	for _, cause := range []string{"absurd", "unknown_topology", "unassigned", "foreign", "refused"} {
		reports[cause] = status.Reports.Rejected[cause]
	}
	for result, count := range reports {
		s.counter("reports_total", "Workers' reports.", count, labels{"result", result})
	}
}

func (s *scrape) cluster(status *api.Status) {
	s.gauge("supervisors", "Supervisors in the last round.", float64(status.Supervisors), nil)
	s.gauge("slots", "Slots in the last round.", float64(status.Slots), nil)
	s.gauge("slots_used", "Slots that have a worker.", float64(status.UsedSlots), nil)
	for _, d := range status.Drains {
		s.gauge("drain_workers_left", "Workers on a drained host.",
			float64(len(d.Moves)+len(d.Stuck)+len(d.Pinned)), labels{"host", d.Host})
		s.flag("drain_blocked", "Whether none of them can move.", d.State == api.DrainBlocked, labels{"host", d.Host})
	}
	for _, h := range status.Hosts {
		s.gauge("host_stage", "1 for each host that consolidation has dealt with of late.",
			1, labels{"host", h.Host, "stage", h.Stage})
		s.flag("host_command_failed", "Whether the last command to release or wake it failed.",
			h.Failed, labels{"host", h.Host})
	}
	for _, p := range status.Pauses {
		s.gauge("paused", "1 for each pause. That of all topologies names none.", 1, labels{"topology", p.Topology})
	}
	for _, a := range status.Actions {
		s.gauge("action", "1 for each action that is open or cooling down.",
			1, labels{"topology", a.Topology, "stage", a.Stage})
	}
	for _, n := range status.Nodes {
		l := labels{"supervisor", n.Supervisor, "host", n.Host}
		s.ifKnown("node_cores", "The node's CPU, or its container's limit.", n.Cores, 1, l)
		s.ifKnown("node_cores_used", "Busy cores.", n.UsedCores, 1, l)
		s.gauge("node_cores_polling", "The part of those that is Storm's waiting, and no load.", n.PollingCores, l)
		s.ifKnown("node_memory_bytes", "The node's memory, or its container's limit.", n.MemoryMB, megabyte, l)
		s.ifKnown("node_memory_used_bytes", "Memory in use, caches aside.", n.UsedMemoryMB, megabyte, l)
		s.ifKnown("node_received_bytes_per_second", "Traffic into the busiest interface.",
			n.ReceivedMBPerSec, megabyte, l)
		s.ifKnown("node_sent_bytes_per_second", "Traffic out of the busiest interface.", n.SentMBPerSec, megabyte, l)
		s.ifKnown("node_disk_bytes", "The size of the workers' file system.", n.DiskMB, megabyte, l)
		s.ifKnown("node_disk_used_bytes", "What of it is not free.", n.UsedDiskMB, megabyte, l)
	}
}

func (s *scrape) energy(e *api.Energy) {
	const joulesPerWh = 3600
	s.counter("energy_joules_total", "What the hosts have used.",
		int64(e.Total.MeasuredWh*joulesPerWh), labels{"source", "measured"})
	s.counter("energy_joules_total", "What the hosts have used.",
		int64(e.Total.ModelledWh*joulesPerWh), labels{"source", "modelled"})
	s.counter("energy_saved_joules_total", "What released hosts would have used, by the power curves.",
		int64(e.Total.ModelledSavedWh*joulesPerWh), nil)
	for _, n := range e.Nodes {
		if n.Source != "" {
			s.gauge("host_watts", "What the host draws now.",
				n.Watts, labels{"host", n.Name, "source", string(n.Source)})
		}
	}
}
