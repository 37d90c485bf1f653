// Package report sums up a benchmark's samples and judges its targets.
package report

import (
	"fmt"
	"os"
	"slices"
)

// Quantile interpolates between samples: 0 is the least, 0.5 the median and 1 the greatest.
func Quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	position := q * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (position-float64(below))*(sorted[above]-sorted[below])
}

// Median is the middle sample.
func Median(samples []float64) float64 { return Quantile(samples, 0.5) }

// Targets prints each target as met or missed.
type Targets struct{ missed int }

// AtLeast is met if the figure reaches the bound.
func (t *Targets) AtLeast(what string, figure, bound float64) {
	t.judge(figure >= bound, fmt.Sprintf("%s: %.3g, at least %.3g", what, figure, bound))
}

// AtMost is met if the figure stays within the bound.
func (t *Targets) AtMost(what string, figure, bound float64) {
	t.judge(figure <= bound, fmt.Sprintf("%s: %.3g, at most %.3g", what, figure, bound))
}

func (t *Targets) judge(met bool, text string) {
	verdict := "met   "
	if !met {
		verdict = "MISSED"
		t.missed++
	}
	fmt.Println(verdict, text)
}

// Exit ends the program, with a failure if a target was missed.
func (t *Targets) Exit() { os.Exit(min(t.missed, 1)) }
