package autoscale

import (
	"cmp"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// diagnoseWrappers goes by what the runtime library reports. It says whether that explains the component's load.
func (r *review) diagnoseWrappers(l *scheduler.Load, observed *scheduler.ComponentLoad) bool {
	own := observed.Runtime
	switch {
	case own.WaitsForStore():
		r.sizing.Most.Executors[l.ID] = len(l.Executors)
		r.find(scheduler.SlowSink, l.ID,
			"The store of %s fails or does not keep up, and %d results wait for it. More executors would not help.",
			l.ID, own.Unstored)
		return true
	case own.IsThrottled():
		var overloaded []string
		for i := range r.Observation.Components {
			c := &r.Observation.Components[i]
			if c.Runtime.IsOverloaded() {
				overloaded = append(overloaded, c.ID)
			}
		}
		r.find(scheduler.Throttled, l.ID,
			"%s is throttled, not overloaded: stepwise backpressure slows it for the sake of %s.",
			l.ID, cmp.Or(strings.Join(overloaded, ", "), "a bolt that it feeds"))
	}
	return false
}
