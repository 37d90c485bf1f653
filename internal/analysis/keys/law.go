package keys

import (
	"math"
	"slices"
	"sort"
)

// law gives the key of each rank, from 1 to keys, a chance in proportion to rank^-exponent. An exponent of 0 is uniform.
type law struct{ keys, exponent float64 }

// band is neighbouring ranks, whose chances a sample cannot tell apart.
type band struct{ keys, logChance float64 }

// bands are the narrower, the larger the sample.
func (l law) bands(sampled float64) (bands []band) {
	const widest = 0.1
	sum := 0.0
	for rank := 1.0; rank <= l.keys; {
		width := min(max(1, math.Floor(rank*min(widest, math.Sqrt(rank/sampled)))), l.keys-rank+1)
		b := band{keys: width, logChance: -l.exponent * math.Log(rank+(width-1)/2)}
		bands, sum, rank = append(bands, b), sum+width*math.Exp(b.logChance), rank+width
	}
	for i, logSum := 0, math.Log(sum); i < len(bands); i++ {
		bands[i].logChance -= logSum
	}
	return bands
}

// distinctIn is the keys to expect in so many records.
func (l law) distinctIn(records float64) (distinct float64) {
	for _, b := range l.bands(records) {
		distinct -= b.keys * math.Expm1(-records*math.Exp(b.logChance))
	}
	return distinct
}

// tally is all that a sample says about a law, since it does not say which key has which rank.
type tally struct {
	// sorted has each key's count, the highest first.
	sorted  []int
	sampled float64
	// classes has, for each count that occurs, how many keys have it.
	classes []struct{ count, keys float64 }
}

func tallyOf(counts []Count) (t tally) {
	for i, c := range counts {
		if t.sorted, t.sampled = append(t.sorted, c.Times), t.sampled+float64(c.Times); i == 0 || c.Times != counts[i-1].Times {
			t.classes = append(t.classes, struct{ count, keys float64 }{count: float64(c.Times)})
		}
		t.classes[len(t.classes)-1].keys++
	}
	return t
}

func (t tally) seen() float64 { return float64(len(t.sorted)) }

// keysSeen counts those that came exactly so often.
func (t tally) keysSeen(times float64) float64 {
	for _, c := range t.classes {
		if c.count == times {
			return c.keys
		}
	}
	return 0
}

// logLikelihood leaves out a constant. Each key, seen or not, has a rank drawn at random, and a Poisson count for that rank.
// Taking the ranks from the counts instead would read the noise among rare keys as a slope.
func (t tally) logLikelihood(l law) float64 {
	const negligible = 25
	bands := l.bands(t.sampled)
	// A band's share of the keys, times its chance of a count, is exp(base + count*slope) / count!.
	base, slope, logSampled := make([]float64, len(bands)), make([]float64, len(bands)), math.Log(t.sampled)
	unseenShare, seenShare := 0.0, 0.0
	for i, b := range bands {
		slope[i] = logSampled + b.logChance
		mean := math.Exp(slope[i])
		base[i] = math.Log(b.keys/l.keys) - mean
		unseenShare, seenShare = unseenShare+math.Exp(base[i]), seenShare-b.keys/l.keys*math.Expm1(-mean)
	}
	unseen := l.keys - t.seen()
	all, _ := math.Lgamma(l.keys + 1)
	rest, _ := math.Lgamma(unseen + 1)
	sum := all - rest
	if seenShare < 0.5 {
		sum += unseen * math.Log1p(-seenShare)
	} else {
		sum += unseen * math.Log(max(unseenShare, math.SmallestNonzeroFloat64))
	}
	for _, c := range t.classes {
		most, chance := math.Inf(-1), 0.0
		for i := range bands {
			if term := base[i] + c.count*slope[i]; term > most {
				most = term
			}
		}
		for i := range bands {
			if term := base[i] + c.count*slope[i] - most; term > -negligible {
				chance += math.Exp(term)
			}
		}
		sum += c.keys * (most + math.Log(chance))
	}
	return sum
}

// follows compares the share of the commonest keys, for any number of them, with that in samples drawn from the law.
// It allows for chance, and a hundredth beyond, since no real stream follows a law exactly.
func (t tally) follows(l law) bool {
	const draws, slack, chance = 4, 0.01, 1.5
	bands, random := l.bands(t.sampled), newRandom()
	upTo, sum := make([]float64, len(bands)), 0.0
	for i, b := range bands {
		sum += b.keys * math.Exp(b.logChance)
		upTo[i] = sum
	}
	surplus := make([]float64, int(t.sampled))
	for rank, count := range t.sorted {
		surplus[rank] = float64(count)
	}
	for range draws {
		times := map[[2]int]int{}
		for range int(t.sampled) {
			at := sort.SearchFloat64s(upTo, sum*random.Float64())
			times[[2]int{at, random.IntN(int(bands[at].keys))}]++
		}
		counts := make([]int, 0, len(times))
		for _, count := range times {
			counts = append(counts, -count)
		}
		slices.Sort(counts)
		for rank, count := range counts {
			surplus[rank] += float64(count) / draws
		}
	}
	gap := 0.0
	for _, s := range surplus {
		if gap += s / t.sampled; math.Abs(gap) > slack+chance/math.Sqrt(t.sampled) {
			return false
		}
	}
	return true
}
