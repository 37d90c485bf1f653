package telemetry

import (
	"cmp"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *componentSums) addRuntime(w *window, from, to *exchange.RuntimeCounts) {
	if to == nil {
		return
	}
	// A wrapper's gauges appear when its task is prepared, and start from zero.
	if from == nil {
		from = &exchange.RuntimeCounts{}
	}
	if s.Runtime == nil {
		s.Runtime = &scheduler.RuntimeLoad{}
	}
	r, share := s.Runtime, func(from, to int64) float64 { return min(1, w.rate(from, to)/millis) }
	r.Throttled, r.Loaded = max(r.Throttled, share(from.ThrottledMillis, to.ThrottledMillis)), max(r.Loaded, share(from.LoadedMillis, to.LoadedMillis))
	r.StoreWait = max(r.StoreWait, share(from.StoreWaitMillis, to.StoreWaitMillis))
	r.StoreFailRate += w.rate(from.StoreFailures, to.StoreFailures)
	r.Replayed, r.DeadLetters, r.Unsent = r.Replayed+to.Replayed, r.DeadLetters+to.DeadLetters, r.Unsent+to.Unsent
	r.Unstored, r.Lost, r.LossAlarms = r.Unstored+to.Unstored, r.Lost+to.Lost, r.LossAlarms+to.LossAlarms
}

// findThrottled takes a bolt whose queue is full to hold back all that feed it. Storm does that, and does not time it for a bolt.
func (t *topology) findThrottled(o *scheduler.Observation) {
	for i := range o.Components {
		loaded := o.Components[i].Runtime
		if loaded == nil {
			continue
		}
		for _, in := range t.Component(o.Components[i].ID).Inputs {
			if sender := o.Component(in.From); sender != nil && sender.Kind != scheduler.System {
				sender.Runtime = cmp.Or(sender.Runtime, &scheduler.RuntimeLoad{})
				sender.Runtime.Throttled = max(sender.Runtime.Throttled, loaded.Loaded)
			}
		}
	}
}
