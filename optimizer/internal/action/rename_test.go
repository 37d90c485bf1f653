package action_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

// underTemporaryName has grown, and its second copy has failed.
func underTemporaryName(t *testing.T) *sim.Sim {
	s := sim.AtItsCeiling(t, "handover")
	s.Faults.Refuse = func(w world.Write) error {
		if w.Copy.Name == "t" {
			return errors.New("no")
		}
		return nil
	}
	s.Until("abandoned")
	s.Faults.Refuse = nil
	s.RequireOnly("t-sv1", nimbusclient.Active)
	return s
}

func TestNameThatDidNotComeBackIsTriedAgain(t *testing.T) {
	s := underTemporaryName(t)
	grown := s.Work()
	s.Crash()
	s.Run(30 * time.Minute)
	assert.Contains(t, strings.Join(s.Warnings(), " "), "t-sv1 has yet to get its name t back")
	s.Run(40 * time.Minute)
	s.RequireOnly("t", nimbusclient.Active)
	assert.Equal(t, grown, s.Work())
	assert.Empty(t, s.Warnings())
}

func TestCopyOfAnEarlierReleaseKeepsItsNameUntilItsNextReplacement(t *testing.T) {
	s := underTemporaryName(t)
	s.OnRequest = func(r *exchange.Request) { r.Record = strings.ReplaceAll(r.Record, `,"temporary":true`, "") }
	writes := len(s.Writes())
	s.Run(3 * time.Hour)
	require.Len(t, s.Writes(), writes)
	s.SetRate(900)
	s.Until("kept")
	s.RequireOnly("t", nimbusclient.Active)
	assert.Equal(t, []world.Call{world.Copy, world.Deactivate, world.Activate, world.Kill}, s.Calls()[writes:])
}

func TestSubmittingTheFirstNameBesideACopyHoldsAllActions(t *testing.T) {
	s := underTemporaryName(t)
	writes := len(s.Writes())
	s.Add("t", sim.Conf{}).SetRate(600)
	s.SetRate(900)
	s.Run(2 * time.Hour)
	assert.Len(t, s.Writes(), writes)
	assert.Contains(t, strings.Join(s.Warnings(), " "), "Both t and t-sv1 run")
	code, text := s.Call(http.MethodPost, "topologies/t/scale", api.ScaleRequest{Apply: true})
	assert.NotEqual(t, http.StatusOK, code, text)

	require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
	s.Run(time.Hour)
	s.RequireOnly("t", nimbusclient.Active)
}

func TestOwnersNewSubmissionIsNeverTakenForTheSecondCopy(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover")
	s.Until("retiring")
	s.Faults.Unconfirmed = true
	s.Until("ordered")
	writes := len(s.Writes())
	theirs := s.Add("t", sim.Conf{})
	s.Run(30 * time.Minute)
	assert.Len(t, s.Writes(), writes, s.Trail())
	assert.Equal(t, nimbusclient.Active, theirs.Current().Status)
	s.RequireOnly("t-sv1", nimbusclient.Active)
}

func TestWithoutRoomForTwoOfTheNewSizeItGrowsWithTheSecondCopy(t *testing.T) {
	for slots, want := range map[int][]int{4: {1, 3}, 6: {3, 3}} {
		s := sim.New(t, sim.Pipeline(2, 2), 100, sim.Advising, func(c *world.Config) { c.Nodes = world.Nodes(1, 4, slots) })
		s.Run(time.Minute)
		request := api.ReplaceRequest{Apply: true, Consent: true, Workers: 3, Executors: map[string]int{"work": 6}}
		s.Post("topologies/t/replace", request)
		s.Until("kept")
		s.RequireOnly("t", nimbusclient.Active)
		copies := slices.DeleteFunc(slices.Clone(s.Writes()), func(w world.Write) bool { return w.Call != world.Copy })
		assert.Equal(t, want, []int{copies[0].Copy.Workers, copies[1].Copy.Workers})
		assert.Equal(t, []int{6, 3}, []int{s.Work(), len(s.Current().Workers)})
	}
}

func TestGoalPassesThroughBothCopies(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 2), 260, sim.Advising)
	s.Run(time.Minute)
	s.Post("topologies/t/scale", api.ScaleRequest{Apply: true, Consent: true})
	s.Until("kept")
	s.RequireOnly("t", nimbusclient.Active)
	assert.Len(t, s.Status().Goals, 1)
}
