package tuning

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stormvane/stormvane/internal/analysis/learn"
)

const (
	// mostPlanned is more than anyone tries before asking again. Later suggestions no longer allow for each other.
	mostPlanned = 20
	// mostGuiding bounds the work for each candidate.
	mostGuiding = 400
)

// promising picks the candidates with the greatest expected gain over the best trial, times their chance to meet the limit.
// Each pick allows for what the earlier ones will reveal, so that they are not all neighbours. It takes the trials best first.
func promising(trials []Result, candidates []Configuration, e encoding, r Request) (picks []Configuration) {
	trials = thinned(trials)
	points, left := make([][]float64, len(candidates)), make([]int, len(candidates))
	for i, c := range candidates {
		points[i], left[i] = e.point(c), i
	}
	var floor, toBeat float64
	if within := slices.DeleteFunc(slices.Clone(trials), func(t Result) bool { return !t.meets(r.MaxLatency) }); len(within) > 0 {
		toBeat = within[0].Throughput
		if len(within) >= fewTrials {
			floor = within[len(within)/2].Throughput
		}
	}
	// The worse half counts as equally bad, and no logarithm is taken, so that the model is spent on the top. This way failures count too.
	throughput := learn.Believe(e.samples(trials, func(t Result) float64 { return max(t.Throughput, floor) }), points, r.Seed)
	var latency *learn.Belief
	if r.MaxLatency > 0 {
		latency = learn.Believe(e.samples(trials, logLatency), points, r.Seed)
	}
	worth := make([]float64, len(candidates))
	for len(left) > 0 && len(picks) < r.Next {
		if len(picks) < mostPlanned {
			for _, i := range left {
				if worth[i] = expectedGain(throughput.At(i), toBeat); latency != nil {
					worth[i] *= latency.At(i).CDF(math.Log(r.MaxLatency))
				}
			}
			slices.SortFunc(left, func(a, b int) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), a-b) })
			throughput.Plan(left[0])
		}
		picks, left = append(picks, candidates[left[0]]), left[1:]
	}
	return picks
}

func expectedGain(belief distuv.Normal, over float64) float64 {
	z := (belief.Mu - over) / belief.Sigma
	return belief.Sigma * (z*distuv.UnitNormal.CDF(z) + distuv.UnitNormal.Prob(z))
}

// thinned keeps the best of too many trials, and an even spread of the others.
func thinned(trials []Result) []Result {
	if len(trials) <= mostGuiding {
		return trials
	}
	const half = mostGuiding / 2
	kept, others := slices.Clone(trials[:half]), trials[half:]
	for i := range half {
		kept = append(kept, others[i*len(others)/half])
	}
	return kept
}
