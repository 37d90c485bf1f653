package pareto

import (
	"cmp"
	"math"
	"slices"
)

// tolerance keeps rounding errors from passing for trade-offs: n workers for 1/n of the time cost the same money.
const tolerance = 1e-9

// front is feasible points of which none covers another, sorted by the first objective.
type front []Point

// offer copies the genes if it keeps the point.
func (f *front) offer(p Point) {
	if p.Violation > 0 {
		return
	}
	for _, held := range *f {
		if held.covers(p.Score) && (!p.covers(held.Score) || sum(held.Genes) <= sum(p.Genes)) {
			return
		}
	}
	p.Genes = slices.Clone(p.Genes)
	rest := slices.DeleteFunc(*f, func(held Point) bool { return p.covers(held.Score) })
	at, _ := slices.BinarySearchFunc(rest, p, byFirstObjective)
	*f = slices.Insert(rest, at, p)
}

// covers says that s is feasible and worse in neither objective.
func (s Score) covers(other Score) bool {
	return s.Violation == 0 && atMost(s.Objectives[0], other.Objectives[0]) && atMost(s.Objectives[1], other.Objectives[1])
}

func atMost(a, b float64) bool { return a-b <= tolerance*math.Abs(b) }

func byFirstObjective(a, b Point) int { return cmp.Compare(a.Objectives[0], b.Objectives[0]) }

func sum(genes []int) (total int) {
	for _, gene := range genes {
		total += gene
	}
	return total
}

// Hypervolume is the area that the feasible points dominate, up to the reference. They may come in any order.
func Hypervolume(front []Point, reference [2]float64) float64 {
	area, ceiling := 0.0, reference[1]
	for _, p := range slices.SortedFunc(slices.Values(front), byFirstObjective) {
		if x, y := p.Objectives[0], p.Objectives[1]; p.Violation <= 0 && x < reference[0] && y < ceiling {
			area, ceiling = area+(reference[0]-x)*(ceiling-y), y
		}
	}
	return area
}
