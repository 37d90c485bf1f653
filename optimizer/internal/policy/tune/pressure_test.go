package tune_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

// unacked has short queues under stepwise backpressure, and the share of its rate that the function gives.
func unacked(t *testing.T, conf sim.Conf, byWait map[string]float64) *rig {
	topology := cheap()
	topology.NoAckers, topology.Pending = true, 0
	r := newRig(t, topology, conf, func(s knob.Setting) float64 { return byWait[s[knob.QueueWaitMillis]] })
	r.stored = stormsDefaults
	r.running = r.stored
	r.OnReport = func(report *exchange.Report) {
		r.stamp(report)
		for i := range report.Executors {
			if r.running[knob.QueueWaitMillis] != knob.Null {
				*report.Executors[i].QueueFill /= 100
			}
		}
	}
	return r
}

func TestBackpressureIsOfferedOnlyWithoutAckers(t *testing.T) {
	offer := api.Change{Setting: knob.QueueWaitMillis, From: "null", To: "5"}
	r := unacked(t, nil, map[string]float64{"null": 1})
	r.run(time.Hour)
	assert.Contains(t, r.tuning().Next, offer)
	assert.Contains(t, r.tuning().Next, api.Change{Setting: knob.TransferBuffer, From: "1000", To: "8192"})
	assert.Contains(t, strings.Join(r.tuning().Wastes, " "), "nothing limits its queues")

	r = newRig(t, cheap(), nil, sleepAndBatchesPay)
	r.run(time.Hour)
	assert.NotContains(t, r.tuning().Next, offer)
}

func TestNoLaterTrialTakesBackpressureAway(t *testing.T) {
	r := unacked(t, acting, nil)
	r.worth = func(s knob.Setting) float64 {
		if s[knob.QueueWaitMillis] == knob.Null && s[knob.BoltWait] == knob.OurWait {
			return 1.2
		}
		return 1.01
	}
	assert.Contains(t, r.until(api.Tuned).Conf, knob.QueueWaitMillis+": 5")
	assert.NotContains(t, r.Trail(), "millis 5 → unset")
}

func TestBackpressureStaysOnlyIfTheRateHolds(t *testing.T) {
	kept := knob.QueueWaitMillis + ": 5"
	assert.Contains(t, unacked(t, acting, map[string]float64{"null": 1, "5": 1.01, "50": 1.01}).until(api.Tuned).Conf, kept)
	assert.NotContains(t, unacked(t, acting, map[string]float64{"null": 1, "5": 0.8, "50": 0.8}).until(api.Tuned).Conf, kept)
}
