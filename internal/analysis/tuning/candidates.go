package tuning

import (
	"math"
	"math/rand/v2"
	"slices"
)

// mostCombinations keeps an answer within a second.
const mostCombinations = 4000

// Source says where the suggestions come from.
type Source string

const (
	// Listed are the rows without a result, and those of a file of candidates.
	Listed Source = "listed"
	// Grid is the combinations of the values that were tried.
	Grid Source = "grid"
	// WiderGrid also has numbers between those, and one step beyond.
	WiderGrid Source = "wider-grid"
)

// untried takes the trials best first.
func (m *Measurements) untried(trials []Result, r Request) ([]Configuration, Source) {
	tried := distinct(configurationsOf(trials), compareConfigurations)
	withoutTried := func(all []Configuration) []Configuration {
		return slices.DeleteFunc(distinct(all, compareConfigurations), func(c Configuration) bool {
			_, found := slices.BinarySearchFunc(tried, c, compareConfigurations)
			return found
		})
	}
	if len(m.candidates) > 0 {
		return withoutTried(m.candidates), Listed
	}
	// Values that were tried are known to be allowed, so others are made up only when those run out.
	values := valuesOf(tried)
	if grid := withoutTried(combinations(values, trials[0].Values, r.Seed)); len(grid) >= r.Next {
		return grid, Grid
	}
	for setting := range values {
		values[setting] = append(values[setting], newValues(numbersIn(values[setting]))...)
	}
	return withoutTried(combinations(values, trials[0].Values, r.Seed)), WiderGrid
}

// combinations samples a grid that is too large: half anywhere, and half around the best, which chance alone would miss.
func combinations(values [][]Value, best Configuration, seed uint64) []Configuration {
	size := 1
	for _, choices := range values {
		size = min(size*len(choices), mostCombinations+1)
	}
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Results must repeat.
	all := make([]Configuration, min(size, mostCombinations))
	for i := range all {
		all[i] = slices.Clone(best)
		rest := i
		for setting, choices := range values {
			if size <= mostCombinations {
				all[i][setting], rest = choices[rest%len(choices)], rest/len(choices)
			} else if i%2 == 0 || random.IntN(len(values)) < 2 {
				all[i][setting] = choices[random.IntN(len(choices))]
			}
		}
	}
	return all
}

// newValues lie between the ascending numbers, and one step beyond each end. Whole numbers stay whole, and shares stay within 1.
// A setting that never varied or may be a switch gets none, and one is not taken down to 0.
func newValues(numbers []float64) (values []Value) {
	last := len(numbers) - 1
	if last < 1 || numbers[0] < 0 || slices.Equal(numbers, []float64{0, 1}) {
		return nil
	}
	whole := !slices.ContainsFunc(numbers, func(n float64) bool { return n != math.Trunc(n) })
	add := func(n float64) {
		if whole {
			n = math.Round(n)
		}
		if n = significant(n, 6); n > 0 && (n <= 1 || numbers[last] > 1) {
			values = append(values, Value{Number: n})
		}
	}
	for i := range last {
		add((numbers[i] + numbers[i+1]) / 2)
	}
	add(max(2*numbers[0]-numbers[1], numbers[0]/2))
	add(2*numbers[last] - numbers[last-1])
	return values
}
