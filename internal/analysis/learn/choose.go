package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	coverage = 0.9
	// folds gives way to leaving one out up to fewSamples, where a fifth is too much to spare.
	folds, fewSamples = 5, 10
	// fewestToCompare is the first count at which a model fitted without one sample can have a slope.
	fewestToCompare = 3
	// nearTie is the share of the errors' roots that a later learner must save. Chance alone moves it by as much.
	nearTie = 0.02
	// blindMargin stands in where there are too few samples to tell. For logarithms it is a factor of 2.7 either way.
	blindMargin = 1
)

// Score is a learner's typical error on samples that it had not seen, in the units of Y: the square of the mean root of the absolute errors.
// A few wild samples would decide a mean, and a median of few samples is too noisy to choose by.
type Score struct {
	Name  string  `json:"name"`
	Error float64 `json:"error"`
}

// Chosen is the best learner's model.
type Chosen struct {
	Name string
	// Scores leaves out a learner that predicted something other than a number. It is empty for a single sample.
	Scores []Score

	model  Model
	seen   box
	margin float64
}

// Estimate is a prediction with its 90% interval.
type Estimate struct {
	Value, Low, High float64
	// Outside lists the features in which the point lies outside the samples' range.
	Outside []int
}

// Choose cross-validates the learners, and fits the best on all samples. Earlier learners win ties and near-ties,
// and the first always wins on one or two samples.
func Choose(samples []Sample, learners []Learner, seed uint64) (*Chosen, error) {
	if len(samples) == 0 || len(learners) == 0 {
		return nil, errors.New("learning needs at least one sample and one learner")
	}
	for i, s := range samples {
		if len(s.X) != len(samples[0].X) || !isFinite(s.Y+floats.Sum(s.X)) {
			return nil, fmt.Errorf("sample %d is %v: it needs %d features and a result, all finite", i+1, s, len(samples[0].X))
		}
	}
	c, best := &Chosen{seen: boxAround(samples), margin: blindMargin}, learners[0]
	if len(samples) > 1 {
		var fewest []float64
		for _, learner := range learners {
			misses := crossValidate(samples, learner, seed)
			if !isFinite(floats.Sum(misses)) {
				continue
			}
			c.Scores = append(c.Scores, Score{Name: learner.Name(), Error: math.Pow(stat.Mean(roots(misses), nil), 2)})
			if fewest == nil || len(samples) >= fewestToCompare && clearlyLess(roots(misses), roots(fewest)) {
				best, fewest = learner, misses
			}
		}
		if fewest == nil {
			return nil, errors.New("no learner predicts finite numbers from these samples: look for extreme values")
		}
		c.margin = marginOf(fewest)
	}
	c.Name, c.model = best.Name(), best.Fit(samples, seed)
	return c, nil
}

// Estimate widens the interval outside the samples' range, by its own width for each width of that range.
// That is a warning rather than a guarantee: no residual says what happens there.
func (c *Chosen) Estimate(x []float64) Estimate {
	value := c.model.Predict(x)
	outside, widths := c.seen.outside(x)
	margin := c.margin * (1 + widths)
	return Estimate{Value: value, Low: value - margin, High: value + margin, Outside: outside}
}

// crossValidate returns each sample's absolute error. All learners get the same folds.
func crossValidate(samples []Sample, learner Learner, seed uint64) []float64 {
	count := folds
	if len(samples) <= fewSamples {
		count = len(samples)
	}
	place, misses := newRandom(seed).Perm(len(samples)), make([]float64, len(samples))
	for fold := range count {
		training := make([]Sample, 0, len(samples))
		for i, s := range samples {
			if place[i]%count != fold {
				training = append(training, s)
			}
		}
		model := learner.Fit(training, seed)
		for i, s := range samples {
			if place[i]%count == fold {
				misses[i] = math.Abs(model.Predict(s.X) - s.Y)
			}
		}
	}
	return misses
}

func roots(misses []float64) (roots []float64) {
	for _, miss := range misses {
		roots = append(roots, math.Sqrt(miss))
	}
	return roots
}

// clearlyLess also wants the saving to exceed its standard error, so that one lucky sample among few decides nothing.
func clearlyLess(misses, than []float64) bool {
	const rounding = 1e-6
	saving, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(than)), than, misses), nil)
	return saving > max(nearTie*stat.Mean(than, nil), stat.StdErr(deviation, float64(len(than))), rounding)
}

// marginOf is the error that a new sample stays within, by its rank among the known ones. Too few to have that rank are taken as normal.
func marginOf(misses []float64) float64 {
	n := float64(len(misses))
	if rank := int(math.Ceil(coverage * (n + 1))); rank <= len(misses) {
		return slices.Sorted(slices.Values(misses))[rank-1]
	}
	margin := distuv.StudentsT{Sigma: 1, Nu: n}.Quantile((1+coverage)/2) * floats.Norm(misses, 2) / math.Sqrt(n)
	if len(misses) < fewestToCompare {
		return max(margin, blindMargin)
	}
	return margin
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
