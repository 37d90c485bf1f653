package telemetry

import (
	"fmt"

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

// runtimeNotes has what an admin should know of a topology's wrappers even with the autoscaler off.
func runtimeNotes(o *scheduler.Observation) (notes []string) {
	for i := range o.Components {
		c := &o.Components[i]
		note := func(applies bool, format string, figure int64) {
			if applies {
				notes = append(notes, fmt.Sprintf(format, c.ID, figure))
			}
		}
		if r := c.Runtime; r != nil {
			note(r.IsThrottled(), "Stepwise backpressure slows %s for %d%% of the time.", int64(100*r.Throttled))
			note(r.WaitsForStore(), "In %s, %d results wait for the store.", r.Unstored)
			note(r.DeadLetters > 0, "Since its workers started, %s has put %d tuples into its dead-letter topic.", r.DeadLetters)
			note(r.Lost > 0, "Since its workers started, %s has lost %d results: see its errors in Storm's UI.", r.Lost)
			note(r.LossAlarms > 0, "%s may have lost results from Memcached, on %d occasions: see its errors in Storm's UI.", r.LossAlarms)
		}
	}
	return notes
}
