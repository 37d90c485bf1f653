//go:build e2e

package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// Each does about a hundred tuples a second, and could do no more.
func TestFullWorkOutsideExecuteIsMeasuredAndNamed(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(1, 4), Conf: quickScaling})
	limited := func(pending int) lab.Conf { return lab.Set(nil, "topology.max.spout.pending", pending) }
	cases := []struct {
		lab.Submission
		cause scheduler.Cause
		name  string
	}{
		{lab.Submission{Workload: "KindPool", Conf: limited(300)}, scheduler.FullPool, "work"},
		{lab.Submission{Workload: "KindPython", Conf: limited(100)}, scheduler.SlowSubprocess, "work"},
		{lab.Submission{Workload: "KindStateful", Conf: limited(400)}, scheduler.TooFewExecutors, "work"},
		{lab.Submission{Workload: "Trident", Rate: 100}, scheduler.TooFewExecutors, "score-count"},
	}
	for _, c := range cases {
		c.Name, c.BlockMillis = c.Workload, map[string]int{"work": 10, "score": 10}
		h.submitWorkload(c.Submission)
	}
	for _, c := range cases {
		e := h.awaitMeasured(c.Workload, scheduler.FromPlugin, func(e api.Explanation) error {
			if e.Scaling == nil || len(e.Scaling.Findings) == 0 || e.Scaling.Findings[0].Cause != c.cause ||
				e.Load.Latency == nil {
				return fmt.Errorf("its scaling is %+v", e.Scaling)
			}
			if e.Load.Bottleneck != c.name {
				return fmt.Errorf("its bottleneck is %s", e.Load.Bottleneck)
			}
			if c.Workload == "KindStateful" {
				// Its spout emits only after each checkpoint, and those lie further apart than the readings.
				return within("the bolt's rate", e.Observation.Component("work").ExecuteRate, 95, 0.2)
			}
			return within("the rate", e.Load.Rate, 95, 0.2)
		})
		assert.Equal(t, c.name, e.Observation.Component(e.Scaling.Findings[0].Component).Name)
		assert.NotContains(t, e.Scaling.Size.Executors, "$checkpointspout")
		if e.Scaling.Wanted.Executors != nil {
			assert.Equal(t, e.Scaling.Size.MaxSpoutPending, e.Scaling.Wanted.MaxSpoutPending,
				"more in flight would only queue")
		}
	}
}
