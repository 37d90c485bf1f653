package action

import (
	"strings"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// processed needs a whole tuple tree, where there are ackers to tell.
func processed(t *scheduler.Topology, counters []nimbusclient.Counters) bool {
	var acked, failed, emitted, executed, tracked int64
	for _, c := range counters {
		component := t.Component(c.Component)
		switch {
		case component == nil:
		case component.Kind == scheduler.Spout:
			acked, failed, tracked = acked+c.Acked, failed+c.Failed, tracked+c.Emitted["__ack_init"]
			for stream, count := range c.Emitted {
				if !strings.HasPrefix(stream, "__") {
					emitted += count
				}
			}
		case component.Kind == scheduler.Bolt:
			executed += c.Executed
		}
	}
	return acked > 0 || tracked+failed == 0 && emitted > 0 && executed > 0
}

// caughtUp means that the copy is no further behind the source than the original.
func caughtUp(copied, original *scheduler.Observation) bool {
	if copied == nil || copied.Completeness < 1 || copied.Rate == 0 {
		return false
	}
	for i := range copied.Components {
		c := &copied.Components[i]
		if c.Kind != scheduler.Spout {
			continue
		}
		// What arrives between two readings of the lag is no backlog.
		allowed := c.EmitRate / 2
		if original != nil && original.Component(c.ID) != nil && original.Component(c.ID).Lag != nil {
			allowed = max(allowed, *original.Component(c.ID).Lag)
		}
		if c.Lag == nil && copied.Saturated() || c.Lag != nil && *c.Lag > allowed {
			return false
		}
	}
	return true
}
