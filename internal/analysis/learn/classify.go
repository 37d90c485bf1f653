package learn

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	votingTrees = 32
	// mostToTuneOn keeps the search quick on a large table, where the settings matter less.
	mostToTuneOn = 100
)

// Example is a point whose class is known.
type Example struct {
	X     []float64
	Class string
	// Examples of one Group are much alike, so cross-validation holds them out together.
	Group int
}

// Classifier has a forest for each class, which tells it from the rest. On such samples, a regression tree splits as by Gini impurity.
type Classifier struct {
	// Forest has the settings that the search chose.
	Forest Forest
	// Accuracy is the share of examples that are named right when neither the search nor the fit has seen them.
	Accuracy float64
	// Baseline is the share of the Commonest class, and so the accuracy of always naming that.
	Commonest string
	Baseline  float64

	forests classForests
}

// Classify tunes a forest by cross-validated grid search. It needs at least three groups of examples, with the same number of finite features.
func Classify(examples []Example, seed uint64) *Classifier {
	c, times := &Classifier{Forest: tune(examples, seed)}, countClasses(examples)
	c.forests = fitClasses(c.Forest, examples, seed)
	c.Accuracy = accuracy(examples, seed, func(training []Example) classForests { return fitClasses(tune(training, seed), training, seed) })
	for _, class := range c.forests.classes {
		if share := float64(times[class]) / float64(len(examples)); share > c.Baseline {
			c.Commonest, c.Baseline = class, share
		}
	}
	return c
}

// Predict returns the likeliest class, with its share of the votes.
func (c *Classifier) Predict(x []float64) (class string, share float64) { return c.forests.predict(x) }

// tune tries the simpler forests first, and lets them win ties.
func tune(examples []Example, seed uint64) (best Forest) {
	var few []Example
	for _, i := range newRandom(seed).Perm(len(examples))[:min(len(examples), mostToTuneOn)] {
		few = append(few, examples[i])
	}
	features, highest := len(examples[0].X), -1.0
	for _, depth := range []int{2, 4, 0} {
		for _, leaf := range []int{3, 1} {
			for _, competing := range []int{features, (features + 1) / 2} {
				f := Forest{Trees: votingTrees, MaxDepth: depth, MinLeaf: leaf, Features: competing}
				if right := accuracy(few, seed, func(training []Example) classForests { return fitClasses(f, training, seed) }); right > highest {
					best, highest = f, right
				}
			}
		}
	}
	return best
}

func accuracy(examples []Example, seed uint64, fit func([]Example) classForests) float64 {
	groups := map[int]int{}
	for _, e := range examples {
		if _, known := groups[e.Group]; !known {
			groups[e.Group] = len(groups)
		}
	}
	place, right := newRandom(seed).Perm(len(groups)), 0.0
	for fold := range min(folds, len(groups)) {
		var training, held []Example
		for _, e := range examples {
			if place[groups[e.Group]]%folds == fold {
				held = append(held, e)
			} else {
				training = append(training, e)
			}
		}
		c := fit(training)
		for _, e := range held {
			if class, _ := c.predict(e.X); class == e.Class {
				right++
			}
		}
	}
	return right / float64(len(examples))
}

func countClasses(examples []Example) map[string]int {
	times := map[string]int{}
	for _, e := range examples {
		times[e.Class]++
	}
	return times
}

// classForests has a forest for each of its classes.
type classForests struct {
	classes []string
	forests []trees
}

func fitClasses(f Forest, examples []Example, seed uint64) classForests {
	c, samples := classForests{classes: slices.Sorted(maps.Keys(countClasses(examples)))}, make([]Sample, len(examples))
	for _, class := range c.classes {
		for i, e := range examples {
			if samples[i] = (Sample{X: e.X}); e.Class == class {
				samples[i].Y = 1
			}
		}
		c.forests = append(c.forests, f.plant(samples, seed))
	}
	return c
}

func (c classForests) predict(x []float64) (class string, share float64) {
	support := make([]float64, len(c.forests))
	for i, forest := range c.forests {
		support[i] = floats.Sum(forest.vote(make([]float64, 0, votingTrees), x))
	}
	best, all := floats.MaxIdx(support), floats.Sum(support)
	if all == 0 {
		return c.classes[best], 1 / float64(len(c.classes))
	}
	return c.classes[best], support[best] / all
}
