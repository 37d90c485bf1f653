package optimizer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

func TestDiagnosisTellsThrottlingFromOverloadAndFromASlowStore(t *testing.T) {
	for want, bolt := range map[scheduler.Cause]func(millis int64) exchange.RuntimeCounts{
		scheduler.Throttled: func(millis int64) exchange.RuntimeCounts { return exchange.RuntimeCounts{LoadedMillis: millis} },
		scheduler.SlowSink: func(millis int64) exchange.RuntimeCounts {
			return exchange.RuntimeCounts{LoadedMillis: millis, StoreWaitMillis: millis, Unstored: 100, Lost: 3}
		},
	} {
		w := newWorld(t, "off")
		w.settings["stormvane.autoscale"], w.input, w.silent = "advise", 500, true
		for range 60 {
			w.step()
			for _, p := range w.processes {
				millis := int64(p.report.Uptime / time.Millisecond / 2)
				for i := range p.report.Executors {
					if p.report.Executors[i].Runtime = new(bolt(millis)); i == 0 {
						p.report.Executors[i].Runtime = &exchange.RuntimeCounts{ThrottledMillis: millis}
					}
				}
				w.Collect(p.report)
			}
		}
		e, texts := w.explain(), map[scheduler.Cause]string{}
		require.NotNil(t, e.Scaling)
		for _, f := range e.Scaling.Findings {
			texts[f.Cause] = f.Text
		}
		assert.Contains(t, texts, want)
		assert.Equal(t, "c0 is throttled, not overloaded: stepwise backpressure slows it for the sake of c1.", texts[scheduler.Throttled])
		assert.Contains(t, e.Load.Notes, "Stepwise backpressure slows c0 for 50% of the time.")
		assert.True(t, e.Observation.Saturated(), "its input is unknown")
	}
}
