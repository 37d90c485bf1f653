package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestFourfoldInputIsMetAtOnceAndInOneStep(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 40), 120)
	s.Run(10 * time.Minute)
	for i, rate := range []float64{480, 1920} {
		s.SetRate(rate)
		s.Run(30 * time.Second)
		require.Len(t, s.Writes(), i+1, "the second waits for no quiet time:\n%s", s.Advice())
		s.Until("kept")
		assert.Greater(t, 100*float64(s.Work()), rate)
	}
}

func TestOneIntervalOfHighInputIsNoOverload(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 40), 120)
	s.Run(10 * time.Minute)
	s.SetRate(400)
	s.Step()
	s.SetRate(120)
	s.Run(10 * time.Minute)
	assert.Empty(t, s.Writes(), s.Trail())
}

func TestAdviceComesWithStormsCommand(t *testing.T) {
	for want, noAckers := range map[string]bool{
		`storm rebalance 'my orders' -w 0 -e work=3`: false, `storm rebalance 'my orders' -e work=`: true,
	} {
		topology := sim.Pipeline(2, 8)
		topology.Name, topology.NoAckers = "my orders", noAckers
		s := sim.New(t, topology, 205, sim.Advising)
		s.Run(5 * time.Minute)
		assert.Contains(t, sim.Get[api.Proposals](s, "advice").Proposals[0].Command, want)
	}
}

func TestExplainSaysWhichBoltsGotSpareTasks(t *testing.T) {
	for conf, want := range map[string]string{
		`{"work": "added"}`: "work got spare tasks at submission, so a rebalance can take it from 2 executors to 8.",
		`{"work": "alone"}`: "No spare tasks for work: a bolt with one task may count on being alone.",
		`[`:                 "It got no spare tasks",
	} {
		topology := sim.Pipeline(2, 8)
		topology.Conf["topology.stormvane.spare.tasks"] = conf
		s := sim.New(t, topology, 10)
		s.Step()
		assert.Contains(t, s.Explain().SpareTasks[0], want)
	}
}
