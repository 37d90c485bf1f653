package optimizer_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// submit adds a topology that has too few executors, once it has input.
func (s *sim) submit(name string, own conf) *world.Job {
	topology := pipeline(2, 8)
	topology.Name, topology.Conf = name, own
	job, err := s.Submit(topology)
	require.NoError(s.t, err)
	return job
}

func TestAGoalReachesNoTopologyWhoseNameOnlyLooksAlike(t *testing.T) {
	s := newSim(t, pipeline(1, 1), 10, advising)
	first, second := s.submit("shop-sv1", conf{}), s.submit("shop-sv2", conf{})
	first.SetRate(260)
	second.SetRate(260)
	s.run(time.Minute)
	s.post("topologies/shop-sv1/scale", api.ScaleRequest{Apply: true})
	s.run(20 * time.Minute)
	assert.Greater(t, first.Current().Executors["work"], 2)
	assert.Equal(t, 2, second.Current().Executors["work"])
}

func TestAGoalEndsWithItsTopology(t *testing.T) {
	s := newSim(t, pipeline(2, 8), 10, advising)
	s.run(time.Minute)
	s.post("topologies/t/scale", api.ScaleRequest{Consent: true, Apply: true})
	s.run(time.Minute)
	require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
	s.run(time.Minute)
	s.submit("t", conf{"topology.stormvane.autoscale": "off"}).SetRate(2000)
	s.run(20 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.NotContains(t, s.Record(), "goal")
}

func TestTheRecordKeepsNothingOfThreeThousandTopologiesWithGoals(t *testing.T) {
	s := newSim(t, pipeline(1, 1), 10, advising, func(c *world.Config) { c.Nodes = world.Nodes(10, 4, 11) })
	for wave := range 30 {
		for i := range 100 {
			s.submit(fmt.Sprint("w", wave, "-", i), conf{})
		}
		s.step()
		for i := range 100 {
			s.post(fmt.Sprint("topologies/w", wave, "-", i, "/scale"), api.ScaleRequest{Apply: true})
		}
		s.run(20 * time.Second)
		require.Equal(t, 100, strings.Count(s.Record(), `"goal"`))
		for i := range 100 {
			require.NoError(t, s.Admin().Kill(t.Context(), fmt.Sprint("w", wave, "-", i), false))
		}
		s.run(20 * time.Second)
	}
	assert.Regexp(t, `^{"version":4,"actions":0,"taken":"\w{10}"}$`, s.Record())
}

func TestAUsersTopologyIsNoTrialForItsName(t *testing.T) {
	s := newSim(t, pipeline(1, 1), 10, advising)
	s.submit(scheduler.TrialPrefix+"mine", conf{})
	s.run(5 * time.Minute)
	assert.Empty(t, s.Writes())
}

func TestSubmittingTheFirstNameBesideACopyHoldsAllActions(t *testing.T) {
	s := atItsCeiling(t, "handover")
	s.until("kept")
	s.requireOnly("t-sv1", nimbusclient.Active)
	writes := len(s.Writes())
	s.submit("t", conf{}).SetRate(600)
	s.SetRate(900)
	s.run(time.Hour)
	assert.Len(t, s.Writes(), writes)
	assert.Contains(t, strings.Join(s.Warnings(), " "), "Both t and t-sv1 run")
	code, text := s.call(http.MethodPost, "topologies/t/scale", api.ScaleRequest{Apply: true})
	assert.NotEqual(t, http.StatusOK, code, text)

	require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
	s.run(time.Hour)
	s.requireOnly("t-sv2", nimbusclient.Active)
}

func TestPendingLimitIsNotRaisedTowardsTheMessageTimeout(t *testing.T) {
	topology := pipeline(2, 2)
	topology.Pending, topology.Delay, topology.Conf["topology.stormvane.scale.max.pending"] = 100, 7*time.Second, "100000"
	s := newSim(t, topology, 1e6)
	s.run(time.Hour)
	assert.Empty(t, s.Writes(), s.trail())
	assert.Contains(t, s.advice(), "Where they wait is unknown")
}
