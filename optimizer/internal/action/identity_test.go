package action_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestAGoalReachesNoTopologyWhoseNameOnlyLooksAlike(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 1), 10, sim.Advising)
	first, second := s.Add("shop-sv1", sim.Conf{}), s.Add("shop-sv2", sim.Conf{})
	first.SetRate(260)
	second.SetRate(260)
	s.Run(time.Minute)
	s.Post("topologies/shop-sv1/scale", api.ScaleRequest{Apply: true})
	s.Run(20 * time.Minute)
	assert.Greater(t, first.Current().Executors["work"], 2)
	assert.Equal(t, 2, second.Current().Executors["work"])
}

func TestAGoalEndsWithItsTopology(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 10, sim.Advising)
	s.Run(time.Minute)
	s.Post("topologies/t/scale", api.ScaleRequest{Consent: true, Apply: true})
	s.Run(time.Minute)
	require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
	s.Run(time.Minute)
	s.Add("t", sim.Conf{"topology.stormvane.autoscale": "off"}).SetRate(2000)
	s.Run(20 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.NotContains(t, s.Record(), "goal")
}

func TestTheRecordKeepsNothingOfThreeThousandTopologiesWithGoals(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 1), 10, sim.Advising, func(c *world.Config) { c.Nodes = world.Nodes(10, 4, 11) })
	for wave := range 30 {
		for i := range 100 {
			s.Add(fmt.Sprint("w", wave, "-", i), sim.Conf{})
		}
		s.Step()
		for i := range 100 {
			s.Post(fmt.Sprint("topologies/w", wave, "-", i, "/scale"), api.ScaleRequest{Apply: true})
		}
		s.Run(20 * time.Second)
		require.Equal(t, 100, strings.Count(s.Record(), `"goal"`))
		for i := range 100 {
			require.NoError(t, s.Admin().Kill(t.Context(), fmt.Sprint("w", wave, "-", i), false))
		}
		s.Run(20 * time.Second)
	}
	assert.Regexp(t, `^{"version":4,"actions":0,"taken":"\w{10}"}$`, s.Record())
}

func TestGoalsDoNotComeBackAtAReinstall(t *testing.T) {
	s := sim.Dealt(t, 3)
	code, text := s.Call(http.MethodPost, "topologies/t/scale", `{"apply": true}`)
	require.Equal(t, http.StatusOK, code, text)
	s.Rounds(2)
	s.Crash()
	s.Rounds(2)
	require.Contains(t, s.Record(), "goal")

	mark := filepath.Join(s.Dir, datadir.UninstalledFile)
	require.NoError(t, os.WriteFile(mark, []byte(s.Now().Format(time.RFC3339)), 0o600))
	s.Crash()
	s.Step()
	assert.NotContains(t, s.Record(), "goal")
}
