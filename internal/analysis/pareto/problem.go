// Package pareto finds the vectors of whole numbers that trade two objectives off best, exactly or by NSGA-II. It minimises both.
package pareto

import (
	"math"
	"slices"
)

// Range is the values that a gene takes, both ends included.
type Range struct{ Min, Max int }

func (r Range) count() int { return max(0, r.Max-r.Min+1) }

func (r Range) clamp(value int) int { return max(r.Min, min(r.Max, value)) }

// Score is how good a vector is.
type Score struct {
	Objectives [2]float64
	// Violation above zero means infeasible. The search prefers the smaller of two violations.
	Violation float64
}

// Point is a vector with its score.
type Point struct {
	Genes []int
	Score
}

// Problem is a space of vectors and a way to score them.
//
// The fronts that its methods return are sorted by the first objective, and hold only feasible points.
// Of vectors whose objectives agree to a relative 1e-9, they keep the one with the smallest sum of genes.
type Problem struct {
	Ranges []Range
	// Evaluate is called from one goroutine, at most once for each vector, which it must neither change nor keep.
	// A score with an objective that is not finite counts as infeasible.
	Evaluate func(genes []int) Score
	// Seeds go into the first generation, moved into the ranges. Each has a gene for every range.
	Seeds [][]int
}

// Size is the number of vectors.
func (p *Problem) Size() float64 {
	size := 1.0
	for _, r := range p.Ranges {
		if r.count() == 0 {
			return 0
		}
		size *= float64(r.count())
	}
	return size
}

// Enumerate evaluates every vector, and so returns the exact front.
func (p *Problem) Enumerate() []Point {
	if p.Size() == 0 {
		return nil
	}
	var best front
	genes := p.vector(func(_ int, r Range) int { return r.Min })
	for more := true; more; more = p.advance(genes) {
		best.offer(Point{genes, p.score(genes)})
	}
	return best
}

func (p *Problem) score(genes []int) Score {
	s := p.Evaluate(genes)
	if math.IsNaN(s.Violation) || slices.ContainsFunc(s.Objectives[:], func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return Score{Violation: math.Inf(1)}
	}
	s.Violation = max(0, s.Violation)
	return s
}

func (p *Problem) vector(gene func(i int, r Range) int) []int {
	genes := make([]int, len(p.Ranges))
	for i, r := range p.Ranges {
		genes[i] = r.clamp(gene(i, r))
	}
	return genes
}

// advance steps to the next vector as an odometer does, and is false when that wraps round to the first.
func (p *Problem) advance(genes []int) bool {
	for i, r := range slices.Backward(p.Ranges) {
		if genes[i] < r.Max {
			genes[i]++
			return true
		}
		genes[i] = r.Min
	}
	return false
}
