package pareto

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// A population holds a front of a few dozen points, and shrinks to leave a small budget some generations.
const smallestPopulation, largestPopulation, fewestGenerations = 12, 64, 30

// search is one run of NSGA-II.
type search struct {
	*Problem
	random     *rand.Rand
	left, size int
	population []member
	best       front
	scores     map[string]Score
	key        []byte
}

// NSGA2 returns the front of everything that it evaluated, which is that many vectors, or all if there are fewer.
// The same seed gives the same front.
func (p *Problem) NSGA2(evaluations int, seed uint64) []Point {
	if p.Size() <= float64(evaluations) {
		return p.Enumerate()
	}
	s := &search{
		Problem: p, left: evaluations, size: min(largestPopulation, max(smallestPopulation, evaluations/fewestGenerations)),
		random: rand.New(rand.NewPCG(seed, 0)), //nolint:gosec // A search must repeat.
		scores: map[string]Score{},
	}
	s.populate()
	for s.left > 0 {
		// Each stage leaves a third of the budget to trim what it found, and what trimming does not need goes to the next.
		for reserve := s.left / 3; s.left > reserve; {
			s.generation()
		}
		s.trim()
	}
	return s.best
}

// populate starts half of the vectors on the diagonal, ends included. Among many random genes one is always low,
// and where the lowest decides, such vectors all score alike.
func (s *search) populate() {
	for _, seed := range s.Seeds {
		s.evaluate(s.vector(func(i int, _ Range) int { return seed[i] }))
	}
	steps := s.size / 2
	for step := steps; step >= 0; step-- {
		s.evaluate(s.vector(func(_ int, r Range) int { return r.Min + (r.Max-r.Min)*step/steps }))
	}
	for len(s.population) < s.size && s.left > 0 {
		s.evaluate(s.unseen(s.randomVector()))
	}
}

func (s *search) generation() {
	s.population = survivors(s.population, s.size)
	parents := s.population
	for range min(s.size, s.left) {
		s.evaluate(s.unseen(s.child(parents)))
	}
}

// trim lowers each gene of each point of the front as far as that costs nothing, by bisection.
// Selection alone takes many generations to shed the slack of dozens of genes.
func (s *search) trim() {
	for _, p := range slices.Clone(s.best) {
		for i, r := range s.Ranges {
			for low := r.Min; low < p.Genes[i] && s.left > 0; {
				leaner := slices.Clone(p.Genes)
				leaner[i] = low + (p.Genes[i]-low)/2
				if score := s.evaluate(leaner); score.covers(p.Score) {
					p = Point{leaner, score}
				} else {
					low = leaner[i] + 1
				}
			}
		}
	}
}

// evaluate adds a new vector to the population. Once the budget is spent, new vectors are infeasible.
func (s *search) evaluate(genes []int) Score {
	if score, seen := s.lookUp(genes); seen {
		return score
	} else if s.left <= 0 {
		return Score{Violation: 1}
	}
	p := Point{genes, s.score(genes)}
	s.scores[string(s.key)], s.left = p.Score, s.left-1
	s.population = append(s.population, newMember(p))
	s.best.offer(p)
	return p.Score
}

// lookUp leaves the vector's key in s.key.
func (s *search) lookUp(genes []int) (score Score, seen bool) {
	s.key = s.key[:0]
	for i, gene := range genes {
		s.key = binary.AppendUvarint(s.key, uint64(gene-s.Ranges[i].Min))
	}
	score, seen = s.scores[string(s.key)]
	return score, seen
}

// unseen changes a vector until it is new. It ends, because the space is larger than the budget.
func (s *search) unseen(genes []int) []int {
	const mutations = 16
	for try := 0; ; try++ {
		switch _, seen := s.lookUp(genes); {
		case !seen:
			return genes
		case try < mutations:
			s.mutate(genes)
		case try == mutations:
			genes = s.randomVector()
		default:
			s.advance(genes)
		}
	}
}
