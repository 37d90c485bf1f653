package settings

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var anyTime = time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC)

func TestARestraintThatCannotBeReadHoldsAllActions(t *testing.T) {
	for _, key := range adminsRestraints {
		c := Parse(Source{Values: map[string]string{key: "[bad"}})
		assert.Contains(t, c.Freeze.Refusal(anyTime), "is mended", key)
		assert.Contains(t, c.Problems[0], "No action starts until "+key)
	}
	for _, key := range ownersRestraints {
		s := ParseTopology(map[string]string{key: "[bad"}, false)
		own, _ := ParseFreeze(s.Scaling.Freeze)
		assert.Contains(t, own.Refusal(anyTime), "is mended", key)
		assert.Contains(t, s.Problems[0], "No action starts until "+key)
	}
}

func TestOneBadEntryDoesNotLiftAFreeze(t *testing.T) {
	c := Parse(Source{Values: map[string]string{"stormvane.freeze": `["Wed", "Fri 25:00-26:00"]`}})
	assert.NotEmpty(t, c.Freeze.Refusal(anyTime))
}

func TestABadValueElsewhereHoldsNothing(t *testing.T) {
	c := Parse(Source{Values: map[string]string{"stormvane.seed": "bad", "stormvane.freeze": "Sun"}})
	assert.Empty(t, c.Freeze.Refusal(anyTime))
	assert.False(t, slices.ContainsFunc(c.Problems, func(p string) bool { return p[:7] != "Ignored" }))
}
