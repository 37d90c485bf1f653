package forecast

import (
	"math"
	"slices"
)

const (
	// keptCycles of the longest season let a model average its shape, and bound the memory and the cost of a fit.
	keptCycles = 4
	// plainPoints are enough for a model without a season.
	plainPoints = 1000
	// longestSought is a week of five-minute steps.
	longestSought = 2016
)

func historyLimit(seasons []int) int {
	if seasons == nil {
		return keptCycles * longestSought
	}
	return max(plainPoints, keptCycles*slices.Max(append([]int{0}, seasons...)))
}

// history is the latest steps, with NaN for gaps. Its first and last are known.
type history struct {
	values []float64
	limit  int
}

func (h *history) add(gap int, value float64) {
	for range gap {
		h.values = append(h.values, math.NaN())
	}
	h.values = append(h.values, value)
	for len(h.values) > h.limit || math.IsNaN(h.values[0]) {
		h.values = h.values[1:]
	}
}

func (h *history) known() (count int) {
	for _, value := range h.values {
		if !math.IsNaN(value) {
			count++
		}
	}
	return count
}

// filled bridges each gap: with the shape of the season before where there is one, else with a straight line.
func (h *history) filled(season int) []float64 {
	values, before := slices.Clone(h.values), 0
	for after, value := range values {
		if math.IsNaN(value) {
			continue
		}
		shape := func(i int) float64 {
			if season == 0 || before < season {
				return 0
			}
			return values[before-season+(i-before)%season]
		}
		for i := before + 1; i < after; i++ {
			share := float64(i-before) / float64(after-before)
			values[i] = shape(i) + (1-share)*(values[before]-shape(before)) + share*(value-shape(after))
		}
		before = after
	}
	return values
}
