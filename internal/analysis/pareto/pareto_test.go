package pareto

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// sizing is a chain of bottlenecks. Gene 0 is its workers, and the others are executors.
type sizing struct {
	costs []float64
	// cores is what a worker offers, and overhead what an executor takes from that.
	cores, overhead float64
}

func randomSizing(seed uint64, components int) sizing {
	random := rand.New(rand.NewPCG(seed, 1))
	s := sizing{cores: float64(components) * (0.2 + 0.4*random.Float64()), overhead: 0.02 * float64(seed%2)}
	for range components {
		s.costs = append(s.costs, math.Exp(3*random.Float64()))
	}
	return s
}

func (s sizing) score(genes []int) Score {
	workers, rate, total := float64(genes[0]), math.Inf(1), 0.0
	for i, cost := range s.costs {
		rate, total = min(rate, float64(genes[i+1])/cost), total+cost
	}
	// Tuples that leave their worker cost more.
	rate = min(rate, max(0.01, workers*s.cores-s.overhead*float64(sum(genes[1:])))/(total*(2-1/workers)))
	return Score{Objectives: [2]float64{1 / rate, workers / rate}}
}

func (s sizing) problem(most int) *Problem {
	return &Problem{Ranges: slices.Repeat([]Range{{1, most}}, len(s.costs)+1), Evaluate: s.score}
}

// exact needs no enumeration: the best vectors give each component just the executors for a rate at which one of them saturates.
func (s sizing) exact(most int) (best front) {
	p := s.problem(most)
	for _, limiting := range s.costs {
		for executors := 1; executors <= most; executors++ {
			genes := p.vector(func(i int, _ Range) int {
				return int(math.Ceil(float64(executors)*s.costs[max(0, i-1)]/limiting - tolerance))
			})
			for genes[0] = 1; genes[0] <= most; genes[0]++ {
				best.offer(Point{genes, s.score(genes)})
			}
		}
	}
	return best
}

// share measures up to a tenth beyond the exact front's worst values. A distant reference would flatter any front.
func share(found, exact []Point) float64 {
	reference := [2]float64{1.1 * exact[len(exact)-1].Objectives[0], 1.1 * exact[0].Objectives[1]}
	return Hypervolume(found, reference) / Hypervolume(exact, reference)
}

func TestNSGA2NearsTheExactFrontWithAFewOfTheEvaluations(t *testing.T) {
	for seed := range uint64(20) {
		s := randomSizing(seed, 3+int(seed/16))
		p := s.problem(16)
		exact := p.Enumerate()
		require.InDelta(t, 1, share(s.exact(16), exact), 1e-6)
		assert.GreaterOrEqual(t, share(p.NSGA2(2000, seed), exact), 0.99, "seed %d", seed)
	}
}

func TestNSGA2SizesFiftyComponents(t *testing.T) {
	for seed := range uint64(6) {
		s := randomSizing(seed, 50)
		found, exact := s.problem(16).NSGA2(20_000, seed), s.exact(16)
		assert.GreaterOrEqual(t, share(found, exact), 0.99, "seed %d", seed)
		assert.LessOrEqual(t, sum(found[0].Genes), sum(exact[0].Genes), "the fastest has executors to spare, seed %d", seed)
	}
}

func TestNSGA2FindsANarrowFeasibleRegion(t *testing.T) {
	for seed := range uint64(10) {
		s := randomSizing(seed, 10)
		exact := s.exact(16)
		limit := exact[len(exact)/2].Objectives
		p := s.problem(16)
		p.Evaluate = func(genes []int) Score {
			score := s.score(genes)
			score.Violation = max(score.Objectives[0]/limit[0], score.Objectives[1]/limit[1]) - 1.01
			return score
		}
		assert.NotEmpty(t, p.NSGA2(5000, seed), "seed %d", seed)
	}
}

func TestNSGA2SolvesZitzlersProblems(t *testing.T) {
	shapes := map[string]func(x, g float64) float64{
		"convex":       func(x, g float64) float64 { return 1 - math.Sqrt(x/g) },
		"concave":      func(x, g float64) float64 { return 1 - x*x/(g*g) },
		"disconnected": func(x, g float64) float64 { return 1 - math.Sqrt(x/g) - x/g*math.Sin(10*math.Pi*x) },
	}
	for name, shape := range shapes {
		objectives := func(gene int, g float64) Score {
			x := float64(gene) / 50
			return Score{Objectives: [2]float64{x, g * shape(x, g)}}
		}
		exact := (&Problem{Ranges: []Range{{0, 50}}, Evaluate: func(genes []int) Score { return objectives(genes[0], 1) }}).Enumerate()
		p := &Problem{Ranges: slices.Repeat([]Range{{0, 50}}, 10), Evaluate: func(genes []int) Score {
			g := 1.0
			for i, gene := range genes[1:] {
				// The optimum is moved off the diagonal, where the search starts.
				g += math.Abs(float64(gene-(17*i+5)%50)) / 50
			}
			return objectives(genes[0], g)
		}}
		for seed := range uint64(3) {
			assert.GreaterOrEqual(t, share(p.NSGA2(10_000, seed), exact), 0.99, "%s, seed %d", name, seed)
		}
	}
}

func TestASearchKeepsItsBudgetAndReturnsTheFrontOfWhatItSaw(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p Problem
		for _, least := range rapid.SliceOfN(rapid.IntRange(-3, 3), 0, 4).Draw(t, "least") {
			p.Ranges = append(p.Ranges, Range{least, least + rapid.IntRange(-1, 5).Draw(t, "width")})
		}
		p.Seeds = rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(-9, 9), len(p.Ranges), len(p.Ranges)), 0, 3).Draw(t, "seeds")
		budget, seed := rapid.IntRange(0, 300).Draw(t, "budget"), rapid.Uint64().Draw(t, "seed")
		seen, random := map[string]Point{}, rand.New(rand.NewPCG(seed, 2))
		p.Evaluate = func(genes []int) Score {
			_, again := seen[fmt.Sprint(genes)]
			require.False(t, again)
			require.Equal(t, genes, p.vector(func(i int, _ Range) int { return genes[i] }))
			score := Score{[2]float64{float64(random.IntN(9) - 4), float64(random.IntN(9) - 4)}, float64(random.IntN(4) - 1)}
			seen[fmt.Sprint(genes)] = Point{slices.Clone(genes), score}
			return score
		}
		found := p.NSGA2(budget, seed)
		require.Len(t, seen, min(budget, int(p.Size())))
		for i, point := range found {
			require.LessOrEqual(t, seen[fmt.Sprint(point.Genes)].Violation, 0.0)
			require.True(t, i == 0 || found[i-1].Objectives[0] < point.Objectives[0] && found[i-1].Objectives[1] > point.Objectives[1])
		}
		for _, other := range seen {
			require.True(t, other.Violation > 0 || slices.ContainsFunc(found, func(point Point) bool {
				return point.covers(other.Score) && (point.Objectives != other.Objectives || sum(point.Genes) <= sum(other.Genes))
			}))
		}
		p.Evaluate = func(genes []int) Score { return seen[fmt.Sprint(genes)].Score }
		require.Equal(t, found, p.NSGA2(budget, seed))
	})
}

func TestASeedIsEvaluatedFirst(t *testing.T) {
	p := Problem{Ranges: []Range{{1, 99}, {1, 99}}, Seeds: [][]int{{7, 120}}, Evaluate: func([]int) Score { return Score{} }}
	assert.Equal(t, []Point{{Genes: []int{7, 99}}}, p.NSGA2(1, 1))
}

func TestRoundingErrorsAndBrokenScoresStayOffTheFront(t *testing.T) {
	scores := [][2]float64{{math.NaN(), 0}, {2, 2}, {2 - 1e-12, 2 - 1e-12}, {2 - 1e-12, 3}, {4, 2 - 1e-12}, {math.Inf(1), 0}, {1, 5}}
	p := Problem{Ranges: []Range{{0, len(scores) - 1}}, Evaluate: func(genes []int) Score { return Score{Objectives: scores[genes[0]]} }}
	assert.Equal(t, []Point{{[]int{6}, Score{Objectives: scores[6]}}, {[]int{1}, Score{Objectives: scores[1]}}}, p.Enumerate())
}

func TestHypervolumeCountsOnlyWhatAddsArea(t *testing.T) {
	at := func(x, y, violation float64) Point { return Point{Score: Score{[2]float64{x, y}, violation}} }
	points := []Point{at(3, 1, 0), at(1, 3, 0), at(2, 2, 0), at(3, 3, 0), at(5, 0, 0), at(0, 0, 1)}
	assert.InDelta(t, 6, Hypervolume(points, [2]float64{4, 4}), 1e-12)
}

func BenchmarkNSGA2FiftyComponents(b *testing.B) {
	p := randomSizing(1, 50).problem(16)
	for b.Loop() {
		p.NSGA2(20_000, 1)
	}
}
