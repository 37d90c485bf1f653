package tuning

import (
	"math"
	"slices"
	"strconv"

	"github.com/stormvane/stormvane/internal/analysis/learn"
)

func (a *Advice) suggest(trials []Result, candidates []Configuration, r Request) error {
	e := encodingOf(append(configurationsOf(trials), candidates...))
	learners := learnersFor(len(trials))
	throughput, err := learn.Choose(e.samples(trials, logThroughput), learners, r.Seed)
	if err != nil {
		return err
	}
	a.ThroughputModel = &Model{Learner: throughput.Name, Scores: throughput.Scores}
	var latency *learn.Chosen
	if samples := e.samples(trials, logLatency); len(samples) > 0 {
		if latency, err = learn.Choose(samples, learners, r.Seed); err != nil {
			return err
		}
		a.LatencyModel = &Model{Learner: latency.Name, Scores: latency.Scores}
	}
	// The search sees only a part of a large table, so there the models, which see all of it, first rule out what has no chance.
	if len(trials) > mostGuiding && a.Best != nil {
		hopeful := slices.DeleteFunc(slices.Clone(candidates), func(c Configuration) bool {
			x := e.point(c)
			return throughput.Estimate(x).High < logThroughput(*a.Best) || r.MaxLatency > 0 && latency.Estimate(x).Low > math.Log(r.MaxLatency)
		})
		if len(hopeful) >= r.Next {
			candidates = hopeful
		}
	}
	for _, c := range promising(trials, candidates, e, r) {
		estimate := throughput.Estimate(e.point(c))
		s, outside := Suggestion{Values: c, Throughput: intervalOf(estimate)}, estimate.Outside
		if latency != nil {
			estimate = latency.Estimate(e.point(c))
			s.Latency, outside = new(intervalOf(estimate)), append(outside, estimate.Outside...)
		}
		for setting, name := range a.Settings {
			if slices.ContainsFunc(outside, func(feature int) bool { return e[feature].setting == setting }) {
				s.Extrapolates = append(s.Extrapolates, name)
			}
		}
		a.Next = append(a.Next, s)
	}
	return nil
}

// learnersFor puts first the one that should win a near-tie. Trees follow the cliffs that settings have, but few rows give them only coarse steps.
func learnersFor(trials int) []learn.Learner {
	const enoughForTrees = 50
	if trials < enoughForTrees {
		return []learn.Learner{learn.GaussianProcess{}, learn.Forest{}, learn.Perceptron{}}
	}
	return []learn.Learner{learn.Forest{}, learn.GaussianProcess{}, learn.Perceptron{}}
}

func intervalOf(logs learn.Estimate) Interval {
	figure := func(log float64) float64 { return significant(min(math.Exp(log), largest), 4) }
	return Interval{Value: figure(logs.Value), Low: figure(logs.Low), High: figure(logs.High)}
}

func significant(figure float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(figure, 'g', digits, 64), 64)
	return rounded
}
