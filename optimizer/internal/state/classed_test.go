package state_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

func TestASaturatedTopologyIsNotTakenToKeepUpJustBecauseNoTupleWaits(t *testing.T) {
	search := state.Search{Load: state.Saturated, Began: time.Unix(1, 0), Before: state.Figures{Rate: 228280, Cores: 0.84}}
	load := func(rate, cores float64) state.Load {
		return search.Classed(&state.Figures{Rate: rate, Cores: cores, Load: state.KeepsUp}).Load
	}
	assert.Equal(t, state.Saturated, load(295559, 0.85))
	assert.Equal(t, state.KeepsUp, load(295559, 0.6))
	assert.Equal(t, state.KeepsUp, load(1000, 0.84))
	assert.Nil(t, search.Classed(nil))

	search.Ended = time.Unix(2, 0)
	assert.Equal(t, state.Saturated, load(531163, 0.72))
	assert.Equal(t, state.KeepsUp, load(1000, 0.84))

	search.Load = state.KeepsUp
	assert.Equal(t, state.KeepsUp, load(295559, 0.85))
}
