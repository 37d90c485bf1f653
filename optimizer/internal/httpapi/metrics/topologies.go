package metrics

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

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
	if t.Tuning != nil {
		s.tuning(t.Tuning, l)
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
	s.percentiles("topology", o.Latency, l)
	s.workers(o.Workers, l)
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

func (s *scrape) tuning(t *api.Tuning, l labels) {
	s.flag("topology_tuning_searching", "Whether a search for better settings is under way.",
		t.State == api.Searching, l)
	s.gauge("topology_tuned_settings", "The settings that differ from its owner's.", float64(len(t.Changed)), l)
	if t.Window > 0 {
		s.gauge("topology_pending_window", "The most tuples in flight for each spout executor.", float64(t.Window), l)
	}
	if t.Search != nil {
		s.gauge("topology_tuning_restarts", "How often the latest search has restarted each worker.",
			float64(t.Search.Restarts), l)
		s.gauge("topology_tuning_gain", "How many times the rate, or the rate for each core, that search has reached.",
			t.Search.Gain(), l)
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
	s.percentiles("component", c.Latency, l)
	s.ifKnown("component_process_latency_seconds", "A bolt's time from taking a tuple to acking it.",
		c.ProcessMillis, millisecond, l)
	s.ifKnown("component_held", "The tuples that a bolt has taken, and neither acked nor failed.", c.Held, 1, l)
	s.ifKnown("component_lag", "The records that a spout is behind its source.", c.Lag, 1, l)
	if c.Kind != scheduler.Spout {
		s.gauge("component_executed_per_second", "Tuples executed.", c.ExecuteRate, l)
		s.gauge("component_capacity_mean", "The share of their time that executors, or their helpers, are busy.",
			c.MeanCapacity, l)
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
	var cores, helpers, blocked, fill, pending, backpressured *float64
	for _, e := range c.Executors {
		cores = plus(cores, e.Cores)
		if e.Helpers != nil {
			helpers = plus(helpers, new(e.Helpers.Cores+e.Helpers.SubprocessCores))
		}
		blocked, fill = larger(blocked, e.Blocked), larger(fill, e.QueueFill)
		pending, backpressured = larger(pending, e.AtPendingLimit), larger(backpressured, e.Backpressured)
	}
	s.ifKnown("component_cores", "The CPU of all its executors.", cores, 1, l)
	s.ifKnown("component_helper_cores", "That of its own threads and subprocesses.", helpers, 1, l)
	s.ifKnown("component_blocked_max", "The largest share of time that an executor is blocked inside execute.",
		blocked, 1, l)
	s.ifKnown("component_queue_fill_max", "The fullest receive queue.", fill, 1, l)
	s.ifKnown("component_pending_limit_max", "The largest share of time that a spout is at its pending limit.",
		pending, 1, l)
	s.ifKnown("component_backpressure_max", "The largest share of time that a spout waits under backpressure.",
		backpressured, 1, l)
}

func (s *scrape) percentiles(of string, p *scheduler.Percentiles, l labels) {
	if p != nil {
		s.gauge(of+"_latency_median_seconds", "The median complete latency.", p.MedianMillis*millisecond, l)
		s.gauge(of+"_latency_p99_seconds", "Its 99th percentile.", p.P99Millis*millisecond, l)
	}
}

// workers has no series for each either.
func (s *scrape) workers(workers []scheduler.WorkerLoad, l labels) {
	var live, used, collecting *float64
	for _, w := range workers {
		live, collecting = larger(live, w.LiveHeapMB), larger(collecting, w.Collecting)
		if w.LiveHeapMB != nil && w.MaxHeapMB != nil && *w.MaxHeapMB > 0 {
			used = larger(used, new(*w.LiveHeapMB / *w.MaxHeapMB))
		}
	}
	s.ifKnown("worker_live_heap_bytes_max", "The most heap that may be live in one worker.", live, megabyte, l)
	s.ifKnown("worker_live_heap_share_max", "The largest share of a worker's heap that may be live.", used, 1, l)
	s.ifKnown("worker_collecting_max", "The largest share of time that garbage collection stops a worker.",
		collecting, 1, l)
}

func plus(sum, more *float64) *float64 {
	if sum == nil || more == nil {
		return cmp.Or(sum, more)
	}
	return new(*sum + *more)
}

func larger(a, b *float64) *float64 {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}
