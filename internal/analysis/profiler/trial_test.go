package profiler

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// cluster has one trial at a time, and always says the same of it.
type cluster struct {
	api.Measurement
	lostAnswer error
	running    string
}

func (c *cluster) SubmitTrial(_ context.Context, _ *nimbusclient.Draft, t nimbusclient.TrialTopology) error {
	c.running = t.Name
	return c.lostAnswer
}

func (c *cluster) Activate(context.Context, string) error { return nil }

func (c *cluster) Kill(_ context.Context, name string, _ bool) error {
	if name == c.running {
		c.running = ""
	}
	return nil
}

type watcher struct{ *cluster }

func (w watcher) Measurement(_ context.Context, name string) (api.Measurement, error) {
	if name != w.running {
		return api.Measurement{}, api.ErrNotFound
	}
	return w.cluster.Measurement, nil
}

func TestTrialThatFailsSaysWhyAndIsKilled(t *testing.T) {
	for fault, c := range map[string]*cluster{
		"no answer":                          {lostAnswer: errors.New("no answer")},
		"keep crashing: see their logs on h": {Measurement: api.Measurement{CrashLoops: []string{"h"}}},
		"no room for it: Needs 2 slots":      {Measurement: api.Measurement{Waiting: true, Status: "Needs 2 slots"}},
		"in 1ms: its load is too light to say": {
			Measurement: api.Measurement{Observation: &scheduler.Observation{}, Unready: "its load is too light to say"},
		},
	} {
		pace := Pace{Readings: 1, Timeout: time.Millisecond, Poll: time.Microsecond}
		p := Profiler{Nimbus: c, Optimizer: watcher{c}, Pace: pace, Progress: func(string) {}}
		_, err := p.try(t.Context(), Point{1, 1, 1})
		require.ErrorContains(t, err, fault)
		assert.Empty(t, c.running)
	}
}
