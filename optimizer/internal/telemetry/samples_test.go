package telemetry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/scheduler"
)

func TestASpoutThatIsShortOfCPUIsSaturatedThoughNoTupleWaits(t *testing.T) {
	for name, c := range map[string]struct {
		cores, delay, held, wakeUps float64
		want                        bool
	}{
		"it shares a core with its bolts": {0.42, 0.56, 0.01, 325, true},
		"its window holds it at times":    {0.32, 0.45, 0.31, 731, true},
		"it has a core of its own":        {0.97, 0, 0, 5, true},
		"it sleeps between bursts":        {0.3, 0.2, 0, 600, false},
		"it polls on a full node":         {0.01, 0.85, 0, 900, false},
	} {
		spout := scheduler.ExecutorLoad{Rate: 1000, Cores: &c.cores, RunDelay: &c.delay, AtPendingLimit: &c.held, WakeUpRate: &c.wakeUps}
		o := &scheduler.Observation{Components: []scheduler.ComponentLoad{{Kind: scheduler.Spout, Executors: []scheduler.ExecutorLoad{spout}}}}
		assert.False(t, o.Saturated(), name)
		assert.Equal(t, c.want, spoutNeverIdles(o), name)
	}
}
