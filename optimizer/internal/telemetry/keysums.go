package telemetry

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

const (
	// fewestKeySamples tell a share of a half to within a tenth of itself, 19 times in 20.
	fewestKeySamples = 400
	// Of keys with fewer samples than these, the commonest are so by chance: too much so to list them, or to name one's share.
	samplesToList, samplesToName = 25, 100
	// A key with such a share is named even so.
	plainShare = 0.1
	// mostListedKeys bounds what is kept of an input. Each further key has under 1/64 of the tuples.
	mostListedKeys = 64
)

// keySums merges the sketches of one input's tasks. Workers' windows differ in length, so it adds up rates.
type keySums struct {
	partial bool
	samples int64
	secs    float64
	// rates is by task.
	rates map[int]float64
	parts []keyPart
}

// keyPart is what one task got of a key. Under partial keys, its partner got the rest.
type keyPart struct {
	task, partner int
	rate, samples float64
}

func (s *keySums) add(from, to *exchange.KeyCounts, secs float64) {
	_, twice := s.rates[to.Task]
	if twice {
		return
	}
	tuples, samples := float64(max(0, to.Tuples-from.Tuples)), max(0, to.Samples-from.Samples)
	// No sample stands for less than a tuple.
	samples = min(samples, int64(tuples))
	s.partial, s.samples, s.secs, s.rates[to.Task] = to.Partial, s.samples+samples, max(s.secs, secs), tuples/secs
	partners, left := maps.Collect(exchange.Growth(nil, to.Partners)), tuples
	for serial, growth := range exchange.Growth(from.Counts, to.Counts) {
		own := min(left, float64(growth))
		left -= own
		if own > 0 {
			s.parts = append(s.parts, keyPart{task: to.Task, partner: int(partners[serial]), rate: own / secs, samples: float64(samples) * own / tuples})
		}
	}
}

// wholeKeys are the commonest first. Storm splits all keys that have the same two tasks in the same proportion,
// so the largest part at the one belongs to the largest at the other, and so on down.
func (s *keySums) wholeKeys() []keyPart {
	falling := func(a, b keyPart) int { return cmp.Compare(b.rate, a.rate) }
	slices.SortFunc(s.parts, falling)
	if !s.partial {
		return s.parts
	}
	var whole []keyPart
	// unmatched has positions in whole, by the task and the partner of the part that is still to come.
	unmatched := map[[2]int][]int{}
	for _, part := range s.parts {
		own, other := [2]int{part.task, part.partner}, [2]int{part.partner, part.task}
		if waiting := unmatched[own]; len(waiting) > 0 {
			key := &whole[waiting[0]]
			key.rate, key.samples, unmatched[own] = key.rate+part.rate, key.samples+part.samples, waiting[1:]
		} else {
			unmatched[other], whole = append(unmatched[other], len(whole)), append(whole, part)
		}
	}
	slices.SortFunc(whole, falling)
	return whole
}

// keys needs some samples.
func (s *keySums) keys() *skew.Keys {
	k, rates := &skew.Keys{Partial: s.partial, Tasks: len(s.rates), Samples: s.samples, Secs: s.secs}, slices.Sorted(maps.Values(s.rates))
	for _, rate := range rates {
		k.Rate += rate
	}
	k.HottestTask = rates[len(rates)-1] / k.Rate
	// A key with a smaller share may have lost its slot, and with it some of its count.
	unseen := k.HottestTask / exchange.SketchSlots
	if s.partial {
		unseen *= 2
	}
	atMost := func(key keyPart) float64 {
		const deviations = 3
		chance := deviations * (math.Sqrt(key.samples) + 1) / float64(s.samples)
		return min(1, max(unseen, key.rate/k.Rate+chance))
	}
	whole := append(s.wholeKeys(), keyPart{})
	for _, key := range whole {
		if key.samples < samplesToList || len(k.Shares) == mostListedKeys {
			k.Unlisted = atMost(key)
			break
		}
		k.Shares = append(k.Shares, min(1, key.rate/k.Rate))
	}
	hottest := min(1, whole[0].rate/k.Rate)
	if hottest >= unseen && (whole[0].samples >= samplesToName || hottest >= plainShare) {
		k.HottestKey = &hottest
	}
	k.AtMost = atMost(whole[0])
	return k
}
