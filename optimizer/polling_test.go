package optimizer_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func poll(s *sim.Sim, statistics telemetry.Statistics) error {
	return s.Leader().Telemetry().Poll(s.T.Context(), statistics, s.Now)
}

// heartbeats are those of workers that have run for so long, in which the first heavy executor was timed at 130%.
func heartbeats(s *sim.Sim, uptime time.Duration) telemetry.Statistics {
	return func(context.Context, string) (all []nimbusclient.Counters, _ error) {
		for _, worker := range s.Current().Workers {
			for _, e := range worker.Executors {
				c := nimbusclient.Counters{
					Component: "c1", FirstTask: e.FirstTask, LastTask: e.LastTask,
					Host: worker.Supervisor, Port: worker.Port, Uptime: uptime,
				}
				switch secs := int64(uptime.Seconds()); e.FirstTask {
				case 1, 2:
					c.Component = scheduler.AckerID
				case 3, 4:
					c.Component, c.Emitted = "c0", map[string]int64{"default": 200 * secs, "__ack_init": 200 * secs}
				case 5:
					c.Executed, c.LatencyMillis = 100*secs, 1300*uptime.Seconds()
				default:
					c.Executed, c.LatencyMillis = 100*secs, 100*uptime.Seconds()
				}
				all = append(all, c)
			}
		}
		return all, nil
	}
}

func TestWithoutThePluginNimbusServesAndACapacityAboveOneIsSaturated(t *testing.T) {
	s := sim.Lopsided(t, "advise")
	s.Silence(sim.Ever)
	for minute := range 8 {
		for range 6 {
			s.Step()
			require.NoError(t, poll(s, heartbeats(s, time.Duration(60+minute)*time.Minute)))
		}
	}
	s.Step()
	e := s.Explain()
	assert.InDelta(t, 400, e.Load.Rate, 0.01)
	assert.InDelta(t, 60, e.Load.AgeSecs, 1, "seeing a heartbeat again makes it no younger")
	assert.True(t, e.Load.Saturated)
	assert.Contains(t, e.Load.Notes[0], "less exact")
	assert.True(t, e.Prediction.Rough)
	bolt := e.Observation.Component("c1")
	assert.InDelta(t, 0.4, bolt.MeanCapacity, 0.001)
	assert.InDelta(t, 4, *bolt.LatencyMillis, 0.001)
	assert.Contains(t, s.Metrics(), `stormvane_component_capacity_max{component="c1",topology="t"} 1.3`)
	assert.Contains(t, strings.Join(e.Advice.Reasons, " "), "less exact")
}

func TestSlowNimbusIsAskedOneThingAtATimeAndStaleFiguresTriggerNothing(t *testing.T) {
	s := sim.Lopsided(t, "act")
	s.Silence(sim.Ever)
	s.Step()
	for _, uptime := range []time.Duration{time.Hour, time.Hour + time.Minute} {
		require.NoError(t, poll(s, heartbeats(s, uptime)))
	}
	calls := 0
	err := poll(s, func(context.Context, string) ([]nimbusclient.Counters, error) {
		calls++
		s.Step() // Rounds go on meanwhile.
		s.Skip(5 * time.Minute)
		return nil, errors.New("it did not answer")
	})
	require.Error(t, err)
	assert.Equal(t, 1, calls)
	assert.Empty(t, s.Run(time.Hour))
	assert.Contains(t, s.LastReason(), "load is unknown")
	assert.Contains(t, s.Status().Warnings[0], "are not measured, because it did not answer")
}

func TestWorkerThatNimbusNeverSeesGrowOlderIsInACrashLoop(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Silence(sim.Ever)
	for range 30 {
		s.Step()
		require.NoError(t, poll(s, heartbeats(s, 0)))
	}
	assert.Equal(t, []string{"n0", "n1"}, s.Explain().CrashLoops)
}

func TestPluginSparesNimbusThePolls(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Run(time.Minute)
	assert.NoError(t, poll(s, func(context.Context, string) ([]nimbusclient.Counters, error) {
		return nil, errors.New("asked")
	}))
}
