package keys

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// rarest is the highest count of a rare key. Commoner keys say nothing about the unseen ones.
	rarest = 12
	// mostEvidence caps the rare keys' weight, since no real stream follows a tail exactly, and the grid of tails is only so fine.
	mostEvidence = 3000
	// A key's rate is its mean count in the sample. The logarithms of rates run from highestRate down to lowestRate.
	highestRate, lowestRate, rateStep = 3.5, -9.0, 0.25
	// highestFloor leaves a twentieth of the rarest keys unseen.
	highestFloor = 1.1
	// deviations is the half width of a 99% interval.
	deviations = 2.58
)

// tail is a set of keys, by what to expect of them.
type tail struct {
	// seen has the keys that come once, twice and so on in the sample.
	seen [rarest]float64
	// unseen is those that do not come, and found those of them that come in the rest of a million records.
	unseen, found float64
}

// keyAt is the tail of one key.
func (t tally) keyAt(logRate float64) (key tail) {
	rate := math.Exp(logRate)
	key.unseen = math.Exp(-rate)
	key.found = -key.unseen * math.Expm1(-rate*max(0, Million/t.sampled-1))
	for i, chance := 0, key.unseen; i < rarest; i++ {
		chance *= rate / float64(i+1)
		key.seen[i] = chance
	}
	return key
}

func (a tail) plus(times float64, b *tail) tail {
	for i, seen := range b.seen {
		a.seen[i] += times * seen
	}
	a.unseen, a.found = a.unseen+times*b.unseen, a.found+times*b.found
	return a
}

// guess is what one tail says about the keys that the sample lacks.
type guess struct{ unseen, found, logWeight float64 }

// rareKeys has the keys that came once, twice and so on.
type rareKeys struct {
	seen [rarest]float64
	all  float64
}

func (t tally) rare() (r rareKeys) {
	for i := range r.seen {
		r.seen[i] = t.keysSeen(float64(i + 1))
		r.all += r.seen[i]
	}
	return r
}

// judge scales the tail to the count of rare keys, and weighs it by how well it splits them among the counts.
func (r *rareKeys) judge(candidate tail, logPrior float64) guess {
	sum, score := 0.0, 0.0
	for i, expected := range candidate.seen {
		if sum += expected; r.seen[i] > 0 {
			score += r.seen[i] * math.Log(expected)
		}
	}
	score -= r.all * math.Log(sum)
	return guess{candidate.unseen * r.all / sum, candidate.found * r.all / sum, logPrior + score*min(1, mostEvidence/r.all)}
}

// knees has, for each floor, the keys that go on below it at other slopes, for one key on it.
func knees(keys []tail) [][]tail {
	endings := make([][]tail, len(keys))
	for _, slope := range []float64{0.3, 0.55, 0.8} {
		var below tail
		for i := len(keys) - 2; i >= 0; i-- {
			below = tail{}.plus(math.Exp(slope*rateStep), new(below.plus(1, &keys[i+1])))
			endings[i] = append(endings[i], below)
		}
	}
	return endings
}

// guesses tries every tail in which the logarithm of the keys at a rate is a parabola in that of the rate, down to a floor.
// Zipf's law and Mandelbrot's give a line, and a log-normal one a bend. A line may end in a knee, or in a heap of even keys.
func (t tally) guesses() (guesses []guess) {
	const flattest, steepest, slopeStep = -1, 2, 0.025
	// These logarithms of prior weights favour the plain line, and the tail without end over any one floor.
	const linePrior, endlessPrior = 2, 4
	rare := t.rare()
	var keys []tail
	for logRate := highestRate; logRate >= lowestRate; logRate -= rateStep {
		keys = append(keys, t.keyAt(logRate))
	}
	kneesAt := knees(keys)
	for _, bend := range []float64{0, 0.015, 0.03, 0.06, 0.12, 0.25, 0.5} {
		for slope := float64(flattest); slope <= steepest; slope += slopeStep {
			var above tail
			for i := range keys {
				logRate := highestRate - rateStep*float64(i)
				onFloor, prior := math.Exp(-slope*logRate-bend*logRate*logRate), 0.0
				if above = above.plus(onFloor, &keys[i]); logRate > highestFloor {
					continue
				} else if i == len(keys)-1 {
					prior = endlessPrior
				}
				if bend > 0 {
					guesses = append(guesses, rare.judge(above, prior))
					continue
				}
				guesses = append(guesses, rare.judge(above, prior+linePrior))
				for _, below := range kneesAt[i] {
					guesses = append(guesses, rare.judge(above.plus(onFloor, &below), 0))
				}
				// A heap is sized by the keys that come once from it, for each that does from above it.
				for _, heap := range []float64{0.1, 0.25, 0.5, 1, 2, 4, 10} {
					guesses = append(guesses, rare.judge(above.plus(heap*above.seen[0]/keys[i].seen[0], &keys[i]), 0))
				}
			}
		}
	}
	return guesses
}

// spread is the weighted median of a figure, and its 99% interval.
func spread(guesses []guess, figure func(guess) float64) (middle, low, high float64) {
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Compare(figure(a), figure(b)) })
	figures, weights := make([]float64, len(guesses)), make([]float64, len(guesses))
	for i, g := range guesses {
		figures[i], weights[i] = figure(g), math.Exp(g.logWeight)
	}
	at := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, figures, weights) }
	return at(0.5), at(0.005), at(0.995)
}

// fromRareKeys estimates the distinct keys with no law for the common ones.
func (t tally) fromRareKeys() (cardinality, perMillion Range) {
	const negligible = 20
	once := t.keysSeen(1)
	if once+t.keysSeen(2) == 0 {
		return spanning(t.seen(), t.seen(), t.seen()), spanning(t.seen(), t.seen(), t.seen())
	}
	guesses := t.guesses()
	best := slices.MaxFunc(guesses, func(a, b guess) int { return cmp.Compare(a.logWeight, b.logWeight) }).logWeight
	guesses = slices.DeleteFunc(guesses, func(g guess) bool { return g.logWeight < best-negligible })
	for i := range guesses {
		guesses[i].logWeight -= best
	}
	// The count of rare keys, which scales every tail, is itself a matter of chance, and so are the keys that come later.
	// A true floor also lies up to half a step from one that was tried.
	noise := math.Exp(deviations/math.Sqrt(t.rare().all) + rateStep/2)
	beyondSeen := func(most float64, figure func(guess) float64) Range {
		middle, low, high := spread(guesses, figure)
		low, high = low/noise-deviations*math.Sqrt(low), high*noise+deviations*math.Sqrt(high)
		with := func(more float64) float64 { return math.Round(t.seen() + min(max(0, more), most)) }
		return spanning(with(middle), with(low), with(high))
	}
	return beyondSeen(mostKeys, func(g guess) float64 { return g.unseen }),
		beyondSeen(max(0, Million-t.sampled), func(g guess) float64 { return g.found })
}

// rareKeysFollow compares the keys that came once, twice, and three times or more but rarely, with the law's.
func (t tally) rareKeysFollow(l law) bool {
	// Chance takes the sum of three squared deviations beyond this in one sample of twenty.
	const limit = 7.8
	var expected tail
	for _, b := range l.bands(t.sampled) {
		expected = expected.plus(b.keys, new(t.keyAt(math.Log(t.sampled)+b.logChance)))
	}
	rare, sum := t.rare(), 0.0
	for _, class := range [][2]int{{0, 1}, {1, 2}, {2, rarest}} {
		want, got := floats.Sum(expected.seen[class[0]:class[1]]), floats.Sum(rare.seen[class[0]:class[1]])
		sum += (got - want) * (got - want) / max(1, want)
	}
	return sum <= limit
}
