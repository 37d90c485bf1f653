// Package keys samples a stream's keys, and estimates from the sample how many there are and how unevenly they come.
package keys

import (
	"fmt"
	"math"
)

// Million is the count of records in which Shape.PerMillion counts distinct keys, and the largest sample.
const Million = 1_000_000

// Fewest is the smallest sample that Fit takes.
const Fewest = 20

// Distribution is a law that keys follow.
type Distribution string

// The distributions that Fit tells apart.
const (
	Uniform Distribution = "uniform"
	Zipf    Distribution = "zipf"
	Neither Distribution = "neither"
)

// Range is an estimate with its 99% interval. High is absent where the sample sets no upper bound.
type Range struct {
	Estimate float64  `json:"estimate"`
	Low      float64  `json:"low"`
	High     *float64 `json:"high"`
}

func spanning(estimate, one, other float64) Range {
	high := max(estimate, one, other)
	return Range{Estimate: estimate, Low: min(estimate, one, other), High: &high}
}

// joined keeps the estimate, and takes in the other's interval, which has an upper bound.
func (r Range) joined(other Range) Range {
	if r.Low = min(r.Low, other.Low); r.High != nil {
		r.High = new(max(*r.High, *other.High))
	}
	return r
}

// Settled says that the sample leaves only one value.
func (r Range) Settled() bool { return r.High != nil && *r.High == r.Low }

// Shape is what a sample says about its stream, if the records came independently of each other.
type Shape struct {
	Sampled      int          `json:"sampled"`
	Seen         int          `json:"distinct_in_sample"`
	Distribution Distribution `json:"distribution"`
	// Exponent is 0 for uniform keys. Where neither law fits, it is that of the one that comes nearest.
	Exponent Range `json:"exponent"`
	// Cardinality is the keys in the whole stream, and PerMillion those in a million records.
	Cardinality Range `json:"cardinality"`
	PerMillion  Range `json:"distinct_per_million"`
}

// Fit finds the likeliest uniform law and the likeliest Zipf law, and checks the better against the sample.
func Fit(counts []Count) (Shape, error) {
	// A uniform stream gives Zipf's further parameter this much gain in the log-likelihood in about one sample of 400.
	const chanceGain = 4
	t := tallyOf(counts)
	if len(counts) == 1 {
		return Shape{}, fmt.Errorf("all %d sampled records have the same key: a fields grouping would send them all to one task, "+
			"and there is no distribution to fit. If the stream has other keys, check the source and --field", counts[0].Times)
	} else if t.sampled < Fewest {
		return Shape{}, fmt.Errorf("%.0f records are too few to tell a distribution: give at least %d, and better 10,000", t.sampled, Fewest)
	}
	shape, f, best := Shape{Sampled: int(t.sampled), Seen: len(counts), Distribution: Uniform}, lawFitter(t.uniform), t.best(t.uniform)
	if zipf := t.best(t.zipf); zipf.score > best.score+chanceGain {
		shape.Distribution, f, best = Zipf, t.zipf, zipf
	}
	fewest, most, open := t.extremes(f, best)
	// Where nothing shows that the keys end, a steep law's last rank would only be fitted to noise.
	chosen := best
	if open && best.exponent > 1 {
		chosen = most
	}
	perMillion := func(c candidate) float64 { return math.Round(max(t.seen(), c.distinctIn(Million))) }
	shape.Cardinality = spanning(best.keys, fewest.keys, most.keys)
	shape.PerMillion = spanning(perMillion(chosen), perMillion(fewest), perMillion(most))
	if shape.Exponent = spanning(0, 0, 0); open {
		shape.Cardinality.High = nil
	}
	if shape.Distribution == Zipf {
		shape.Exponent = t.exponents(chosen, fewest, most)
	}
	if !t.follows(best.law) {
		shape.Distribution = Neither
	}
	if shape.Distribution != Uniform {
		t.askRareKeys(&shape, chosen.law)
	}
	return shape, nil
}

// askRareKeys corrects what the law says about unseen keys. Where the hot keys are only close to Zipf, the fit makes up for it with a false end.
func (t tally) askRareKeys(shape *Shape, l law) {
	// With so many times the keys that were seen, the bound is that of the tails that were tried, and not the sample's.
	const endless = 10
	cardinality, perMillion := t.fromRareKeys()
	// Some keys come once, so any number may come less often still. Only a law can say otherwise.
	if shape.Distribution == Neither || !t.rareKeysFollow(l) {
		if shape.Cardinality, shape.PerMillion = cardinality, perMillion; t.keysSeen(1) > 0 {
			shape.Cardinality.High = nil
		}
		return
	}
	shape.Cardinality, shape.PerMillion = shape.Cardinality.joined(cardinality), shape.PerMillion.joined(perMillion)
	if *cardinality.High > endless*t.seen() {
		shape.Cardinality.High = nil
	}
}

func (t tally) exponents(chosen, fewest, most candidate) Range {
	const precision = 0.001
	within := func(exponent float64) bool {
		return t.logLikelihood(law{chosen.keys, exponent}) >= chosen.score-plausible
	}
	return spanning(chosen.exponent, min(fewest.exponent, bisect(chosen.exponent, max(0, chosen.exponent-1), precision, within)),
		max(most.exponent, bisect(chosen.exponent, chosen.exponent+1, precision, within)))
}
