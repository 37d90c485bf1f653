package tuning

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/learn"
)

// mostWords bounds the features of one setting. A column with more is a label, such as a run's name, rather than a choice.
const mostWords = 32

// encoding turns a configuration into what learners take.
type encoding []feature

type feature struct {
	setting int
	of      func(Value) float64
}

func encodingOf(configurations []Configuration) (e encoding) {
	for setting, values := range valuesOf(configurations) {
		if len(values) == 1 {
			continue
		}
		numbers := numbersIn(values)
		if len(numbers) > 0 {
			e = append(e, feature{setting, magnitude(numbers)})
		}
		words := values[len(numbers):]
		if len(values) == 2 && len(words) == 2 {
			words = words[:1]
		}
		for _, word := range words[:min(len(words), mostWords)] {
			e = append(e, feature{setting, func(v Value) float64 {
				if compareValues(v, word) == 0 {
					return 1
				}
				return 0
			}})
		}
	}
	return e
}

// magnitude is a logarithm, because going from 1 executor to 2 matters as much as going from 8 to 16.
// Where 0 or less occurs, it turns linear around 0. A word gets the middle number's, and a feature of its own.
func magnitude(numbers []float64) func(Value) float64 {
	scale := math.Log
	if numbers[0] <= 0 {
		unit := 1.0
		if positive := slices.IndexFunc(numbers, func(n float64) bool { return n > 0 }); positive >= 0 {
			unit = max(numbers[positive], 1/largest)
		}
		scale = func(n float64) float64 { return math.Asinh(n / unit) }
	}
	return func(v Value) float64 {
		if v.Word != "" {
			return scale(numbers[len(numbers)/2])
		}
		return scale(v.Number)
	}
}

func (e encoding) point(c Configuration) []float64 {
	x := make([]float64, len(e))
	for i, f := range e {
		x[i] = f.of(c[f.setting])
	}
	return x
}

// samples leaves out the trials whose result is not finite.
func (e encoding) samples(trials []Result, result func(Result) float64) (samples []learn.Sample) {
	for _, t := range trials {
		if y := result(t); !math.IsInf(y, 0) {
			samples = append(samples, learn.Sample{X: e.point(t.Values), Y: y})
		}
	}
	return samples
}

func logThroughput(t Result) float64 { return math.Log(t.Throughput) }

func logLatency(t Result) float64 { return math.Log(t.Latency) }
