package pareto

import (
	"cmp"
	"math"
	"slices"
)

// member is a point of the population, with its standing there.
type member struct {
	Point
	// rounded are the objectives to about the tolerance. Unlike comparing within a tolerance, that gives an order to sort by.
	rounded   [2]float64
	sum, rank int
	crowding  float64
}

func newMember(p Point) member {
	m := member{Point: p, sum: sum(p.Genes)}
	for i, objective := range p.Objectives {
		fraction, exponent := math.Frexp(objective)
		m.rounded[i] = math.Ldexp(math.Round(fraction/tolerance)*tolerance, exponent)
	}
	return m
}

// byStanding is NSGA-II's crowded comparison.
func byStanding(a, b *member) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.crowding, a.crowding))
}

// survivors returns the best members, best first.
func survivors(population []member, size int) []member {
	chosen := make([]member, 0, 2*size)
	for _, layer := range layers(population) {
		measureCrowding(layer)
		slices.SortStableFunc(layer, byStanding)
		for _, m := range layer[:min(len(layer), size-len(chosen))] {
			chosen = append(chosen, *m)
		}
	}
	return chosen
}

// layers is non-dominated sorting, which with two objectives is one sweep in order of the first.
// Of equal scores only the leanest stays in a layer, or one plateau would fill the population.
// Infeasible members come last, one to a layer, by violation.
func layers(population []member) (sorted [][]*member) {
	order := make([]*member, len(population))
	for i := range population {
		order[i] = &population[i]
	}
	slices.SortStableFunc(order, func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.Violation, b.Violation), slices.Compare(a.rounded[:], b.rounded[:]), cmp.Compare(a.sum, b.sum))
	})
	for _, m := range order {
		m.rank = len(sorted)
		if m.Violation == 0 {
			m.rank, _ = slices.BinarySearchFunc(sorted, m, func(layer []*member, m *member) int {
				if layer[len(layer)-1].rounded[1] <= m.rounded[1] {
					return -1
				}
				return 1
			})
		}
		if m.rank == len(sorted) {
			sorted = append(sorted, nil)
		}
		sorted[m.rank] = append(sorted[m.rank], m)
	}
	return sorted
}

// measureCrowding takes a layer in order of the first objective, which is the reverse order of the second.
func measureCrowding(layer []*member) {
	first, last := layer[0], layer[len(layer)-1]
	first.crowding, last.crowding = math.Inf(1), math.Inf(1)
	for i := 1; i < len(layer)-1; i++ {
		layer[i].crowding = 0
		for o := range first.rounded {
			layer[i].crowding += (layer[i+1].rounded[o] - layer[i-1].rounded[o]) / (last.rounded[o] - first.rounded[o])
		}
	}
}
