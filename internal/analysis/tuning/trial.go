package tuning

import (
	"cmp"
	"math"
	"slices"
)

// Result sums up the runs of one configuration by their medians.
type Result struct {
	Values Configuration `json:"values"`
	Lines  []int         `json:"lines"`
	// Failures is how many of the runs failed. They count as a throughput of 0.
	Failures   int     `json:"failures"`
	Throughput float64 `json:"throughput"`
	// Latency is 0 if it is unknown.
	Latency float64 `json:"latency,omitempty"`
}

// Trials is sorted by configuration.
func (m *Measurements) Trials() (trials []Result) {
	runs := slices.SortedStableFunc(slices.Values(m.runs), func(a, b run) int { return compareConfigurations(a.configuration, b.configuration) })
	for len(runs) > 0 {
		trial := Result{Values: runs[0].configuration}
		var throughputs, latencies []float64
		for ; len(runs) > 0 && compareConfigurations(runs[0].configuration, trial.Values) == 0; runs = runs[1:] {
			r := runs[0]
			trial.Lines, throughputs = append(trial.Lines, r.line), append(throughputs, r.throughput)
			if r.throughput == 0 {
				trial.Failures++
			}
			if !math.IsNaN(r.latency) {
				latencies = append(latencies, r.latency)
			}
		}
		trial.Throughput, trial.Latency = median(throughputs), median(latencies)
		trials = append(trials, trial)
	}
	return trials
}

func median(figures []float64) float64 {
	if len(figures) == 0 {
		return 0
	}
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}

func (t Result) meets(maxLatency float64) bool {
	return t.Throughput > 0 && (maxLatency == 0 || t.Latency > 0 && t.Latency <= maxLatency)
}

// ranked puts first those that meet the limit, the fastest first, and then those that miss it, the nearest first.
func ranked(trials []Result, maxLatency float64) []Result {
	latency := func(t Result) float64 { return cmp.Or(t.Latency, math.Inf(1)) }
	excess := func(t Result) float64 {
		switch {
		case t.meets(maxLatency):
			return 0
		case t.Throughput == 0:
			return math.Inf(1)
		}
		return latency(t)
	}
	return slices.SortedStableFunc(slices.Values(trials), func(a, b Result) int {
		return cmp.Or(cmp.Compare(excess(a), excess(b)), cmp.Compare(b.Throughput, a.Throughput), cmp.Compare(latency(a), latency(b)))
	})
}

func configurationsOf(trials []Result) (configurations []Configuration) {
	for _, t := range trials {
		configurations = append(configurations, t.Values)
	}
	return configurations
}
