package action_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestTrialIsKilledOnceNobodyWatchesIt(t *testing.T) {
	trial := sim.Pipeline(1, 1)
	trial.Name, trial.Conf["topology.stormvane.trial"] = scheduler.TrialPrefix+"x", "true"
	s := sim.New(t, trial, 1000, sim.Advising)
	var text string
	for range 10 {
		s.Run(30 * time.Second)
		_, text = s.Call(http.MethodGet, "topologies/"+trial.Name+"/measurement", nil)
	}
	assert.Contains(t, text, `"blocked_micros"`)
	require.Empty(t, s.Calls())
	s.Run(2 * time.Minute)
	assert.Equal(t, []world.Call{world.Kill}, s.Calls())
}

func TestAUsersTopologyIsNoTrialForItsName(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 1), 10, sim.Advising)
	s.Add(scheduler.TrialPrefix+"mine", sim.Conf{})
	s.Run(5 * time.Minute)
	assert.Empty(t, s.Writes())
}
