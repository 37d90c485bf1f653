package skew_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/analysis/skew"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

func TestTheHottestKeySetsHowFarABoltScales(t *testing.T) {
	assert.Equal(t, skew.Scale{Busy: 3, Useful: 6}, (&skew.Keys{HottestKey: new(0.4)}).Scale())
	assert.Equal(t, skew.Scale{Busy: 10, Useful: 36}, (&skew.Keys{HottestKey: new(0.1)}).Scale())
	assert.Equal(t, skew.Scale{Busy: 1, Useful: 1}, (&skew.Keys{HottestKey: new(1.0)}).Scale())
	assert.Equal(t, skew.Scale{Busy: 5, Useful: 16}, (&skew.Keys{HottestKey: new(0.4), Partial: true}).Scale())
	assert.Equal(t, skew.Scale{Busy: 250}, (&skew.Keys{AtMost: 0.004}).Scale())
}

func TestOnlyThePresentGroupingAtThePresentSizeIsMeasured(t *testing.T) {
	k := &skew.Keys{Tasks: 8, HottestTask: 0.6, HottestKey: new(0.4), AtMost: 0.42, Shares: []float64{0.4}, Unlisted: 0.001}
	now := k.At(8)
	assert.Equal(t, skew.Share{Estimate: 0.6, Low: 0.6, High: 0.6, Measured: true}, now.Fields)
	assert.InDelta(t, 0.21, now.PartialKey.Estimate, 0.005)
	assert.True(t, now.PartialKeyHelps)
	assert.False(t, now.PartialKey.Measured || k.At(6).Fields.Measured)
	assert.InDelta(t, 0.5, k.At(6).Fields.Estimate, 1e-9)
	assert.False(t, (&skew.Keys{Tasks: 8, HottestTask: 0.13, AtMost: 0.004, Unlisted: 0.004}).At(16).PartialKeyHelps)
}

func TestEstimatesLieWithinTheirRangesAndNoneBelowAnEvenShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k, left := &skew.Keys{Unlisted: 0.001, AtMost: 0.001}, 1.0
		for _, part := range rapid.SliceOfN(rapid.Float64Range(0.01, 1), 0, 10).Draw(t, "parts") {
			k.Shares, left = append(k.Shares, part*left), left*(1-part)
		}
		if len(k.Shares) > 0 {
			k.HottestKey = new(slices.Max(k.Shares))
		}
		tasks := rapid.IntRange(1, 300).Draw(t, "tasks")
		load := k.At(tasks)
		require.Equal(t, load, k.At(tasks))
		for _, s := range []skew.Share{load.Fields, load.PartialKey} {
			require.IsNonDecreasing(t, []float64{1 / float64(tasks), s.Low, s.Estimate, s.High, 1})
		}
	})
}

func TestRangesMostlyHoldWhatStormsOwnHashingGives(t *testing.T) {
	cases, held := 0, 0
	for seed, exponent := range []float64{1.05, 1.2, 1.3, 1.5, 2, 3} {
		zipf := rand.NewZipf(rand.New(rand.NewPCG(uint64(seed), 0)), exponent, 1, 1e5)
		var lines strings.Builder
		for range 20_000 {
			_, _ = fmt.Fprintf(&lines, "%x\n", (zipf.Uint64()+1)*0x9e3779b97f4a7c15)
		}
		sample, err := keys.SampleLines("keys", strings.NewReader(lines.String()), keys.Options{Size: 20_000, Types: []keys.Type{keys.String}})
		require.NoError(t, err)
		k := &skew.Keys{}
		for _, c := range sample.Counts()[:20] {
			k.Shares = append(k.Shares, float64(c.Times)/float64(len(sample.Keys)))
		}
		k.HottestKey, k.AtMost, k.Unlisted = &k.Shares[0], k.Shares[0], k.Shares[19]
		for _, truth := range keys.Group(sample, keys.Shape{}, []int{2, 3, 5, 8, 12, 16, 32, 64}).Loads {
			load := k.At(truth.Tasks)
			for share, s := range map[*float64]skew.Share{&truth.Fields: load.Fields, &truth.PartialKey: load.PartialKey} {
				cases++
				if *share >= 0.99*s.Low && *share <= 1.01*s.High {
					held++
				}
			}
		}
	}
	assert.GreaterOrEqual(t, float64(held), 0.9*float64(cases), "of %d", cases)
}
