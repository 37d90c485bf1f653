package metrics

import (
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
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
	for _, cause := range []string{"absurd", "unknown_topology", "unassigned", "refused"} {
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

func (s *scrape) topology(t *api.Topology, o *scheduler.Observation) {
	l := labels{"topology", t.Name}
	s.gauge("topology_workers", "Live workers.", float64(t.WorkerCount), l)
	s.gauge("topology_executors", "Executors.", float64(t.Executors), l)
	s.gauge("topology_executors_waiting", "Executors without a worker.", float64(t.Waiting), l)
	for host, count := range t.Restarts {
		s.counter("worker_restarts_total", "Workers that started again unbidden.",
			int64(count), labels{"topology", t.Name, "host", host})
	}
	for _, host := range t.CrashLoops {
		s.gauge("worker_crash_loop", "1 for each host where a topology's workers keep crashing.",
			1, labels{"topology", t.Name, "host", host})
	}
	if t.Prediction != nil && t.Prediction.Measured {
		s.gauge("topology_predicted_tuples_per_second", "The rate that the model expects it to sustain.",
			t.Prediction.Rate, l)
	}
	sc := t.Scaling
	if sc != nil && sc.Demand > 0 {
		s.gauge("topology_demand_per_second", "The rate that the autoscaler sizes for.", sc.Demand, l)
		if sc.Wanted.Executors != nil {
			s.gauge("topology_advised_executors", "The user's executors that the autoscaler proposes.",
				float64(sc.Wanted.Total()), l)
		}
	}
	if t.Advice != nil && len(t.Advice.From) > 0 {
		s.gauge("topology_advised_gain", "What the advised change should bring, as a fraction.", t.Advice.Gain, l)
	}
	if t.Load == nil || o == nil {
		return
	}
	s.gauge("topology_metrics_completeness", "The share of executors with recent figures.", o.Completeness,
		labels{"topology", t.Name, "source", string(o.Source)})
	s.gauge("topology_metrics_age_seconds", "The age of the oldest of those.", o.AgeSecs, l)
	s.gauge("topology_tuples_per_second", "What the spouts emit.", o.Rate, l)
	s.gauge("topology_failed_per_second", "What fails of that.", o.FailRate, l)
	s.gauge("topology_utilization", "The bottleneck's share of busy time.", t.Load.Utilization, l)
	s.flag("topology_saturated", "Whether the bottleneck has no time to spare.", t.Load.Saturated, l)
	s.ifKnown("topology_headroom", "How much more input it could take, as a fraction.", t.Load.Headroom, 1, l)
	for i := range o.Components {
		s.component(&o.Components[i], labels{"topology", t.Name, "component", o.Components[i].ID})
	}
	for _, stream := range o.Streams {
		l := labels{"topology", t.Name, "from", stream.From, "to", stream.To, "stream", stream.Stream}
		s.gauge("stream_tuples_per_second", "Tuples between two components.", stream.Rate, l)
		s.ifKnown("stream_remote_tuples_per_second", "Those that leave their worker.", stream.RemoteRate, 1, l)
		s.ifKnown("stream_tuple_bytes", "Their mean serialized size.", stream.Bytes, 1, l)
		if len(stream.TaskShares) > 0 {
			s.gauge("stream_hottest_task_share", "The largest share that one task has of a keyed stream.",
				slices.Max(stream.TaskShares), l)
		}
	}
}

// component has no series for each executor, of which a cluster has tens of thousands. The API has those.
func (s *scrape) component(c *scheduler.ComponentLoad, l labels) {
	s.gauge("component_emitted_per_second", "Tuples emitted.", c.EmitRate, l)
	s.gauge("component_transferred_per_second", "Tuples delivered to tasks.", c.TransferRate, l)
	s.gauge("component_acked_per_second", "Tuples acked.", c.AckRate, l)
	s.gauge("component_failed_per_second", "Tuples failed.", c.FailRate, l)
	s.ifKnown("component_latency_seconds", "A bolt's execute latency, or a spout's complete latency.",
		c.LatencyMillis, millisecond, l)
	s.ifKnown("component_lag", "The records that a spout is behind its source.", c.Lag, 1, l)
	if c.Kind != scheduler.Spout {
		s.gauge("component_executed_per_second", "Tuples executed.", c.ExecuteRate, l)
		s.gauge("component_capacity_mean", "The share of their time that executors spend executing.", c.MeanCapacity, l)
		s.gauge("component_capacity_max", "That of the busiest executor. Sampling can take it above 1.",
			c.MaxCapacity, l)
	}
	r := c.Runtime
	if r != nil {
		s.gauge("component_throttled_max",
			"The largest share of time that stepwise backpressure holds an executor back.", r.Throttled, l)
		s.gauge("component_loaded_max", "The largest share of time that an executor asks that of others.", r.Loaded, l)
		s.counter("component_replayed_total", "Tuples emitted from the replay topic.", r.Replayed, l)
		s.counter("component_dead_letters_total", "Tuples written to the dead-letter topic.", r.DeadLetters, l)
		s.gauge("component_unsent", "Failed tuples that Kafka does not have yet.", float64(r.Unsent), l)
		s.gauge("component_unstored", "Results that the store does not have yet.", float64(r.Unstored), l)
		s.gauge("component_store_wait_max", "The largest share of time that an executor waits for room in that queue.",
			r.StoreWait, l)
		s.gauge("component_store_failures_per_second", "Writes to the store that fail.", r.StoreFailRate, l)
		s.gauge("component_lost", "Results known to be lost since its workers started.", float64(r.Lost), l)
		s.gauge("component_loss_alarms", "Occasions since then on which some may have been.", float64(r.LossAlarms), l)
	}
	var cores, blocked, fill, pending, backpressured *float64
	for _, e := range c.Executors {
		if e.Cores != nil && cores != nil {
			cores = new(*cores + *e.Cores)
		} else if e.Cores != nil {
			cores = e.Cores
		}
		blocked, fill = larger(blocked, e.Blocked), larger(fill, e.QueueFill)
		pending, backpressured = larger(pending, e.AtPendingLimit), larger(backpressured, e.Backpressured)
	}
	s.ifKnown("component_cores", "The CPU of all its executors.", cores, 1, l)
	s.ifKnown("component_blocked_max", "The largest share of time that an executor is blocked inside execute.",
		blocked, 1, l)
	s.ifKnown("component_queue_fill_max", "The fullest receive queue.", fill, 1, l)
	s.ifKnown("component_pending_limit_max", "The largest share of time that a spout is at its pending limit.",
		pending, 1, l)
	s.ifKnown("component_backpressure_max", "The largest share of time that a spout waits under backpressure.",
		backpressured, 1, l)
}

func larger(a, b *float64) *float64 {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}
