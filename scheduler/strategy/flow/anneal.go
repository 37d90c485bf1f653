package flow

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	// stepsPerCount is enough trials for each count of a component in a worker: more found nothing on cases that can be enumerated.
	stepsPerCount = 800
	// A loss of this fraction of the rate is accepted one time in e: at the start of a cooling, and at its end.
	hot, cold = 0.08, 0.002
	// stepsPerCooling starts a small search afresh a few times, which gets it out of more traps than one slow cooling.
	stepsPerCooling, mostCoolings = 500, 16
	// A search with no more counts than this finds its way back from a random placement within one cooling.
	mostCountsToScramble = 24
	// mostToGather keeps each step cheap.
	mostToGather = 32
	// modelStepsPerEvaluation makes a prediction for a large topology cost many evaluations, so that a budget bounds time.
	modelStepsPerEvaluation = 64
	// driftCost, for moving every executor, is below all other costs.
	driftCost = 0.001
)

// search is simulated annealing on the whole model.
type search struct {
	change
	problem *scheduler.Problem
	scorer  *scorer
	random  *rand.Rand
	// start is where the search began, and elsewhere lists the nodes that a worker may move to.
	start     []scheduler.NewWorker
	elsewhere []int
	// fewest is the executors that a worker should have.
	acker, fewest int
	best          []scheduler.NewWorker
	bestScore     float64
	// restarts is set where the start is running.
	restarts *Restarts
}

// anneal returns the best placement that it sees from the start on.
func anneal(p *scheduler.Problem, start []scheduler.NewWorker, j *scorer, random *rand.Rand) []scheduler.NewWorker {
	s := newSearch(p, start, j, random)
	s.cool()
	return scheduler.LayoutOf(p, s.best).Result()
}

// cool runs the search to its end, and leaves the result in best.
func (s *search) cool() {
	p, start, j := s.problem, s.start, s.scorer
	counts := len(start) * len(p.Missing)
	cost := 1 + j.model.Size(len(start))/modelStepsPerEvaluation
	steps := min(p.Budget.Left()/cost, stepsPerCount*counts)
	if len(start) == 1 {
		steps = min(steps, 4*len(s.elsewhere))
	}
	// Where there are too few steps to win back a loss, none is accepted.
	for cooling := max(stepsPerCooling, stepsPerCount*counts/mostCoolings); steps >= cooling+cooling/2; steps -= cooling {
		s.run(cooling, cost, hot)
		if counts <= mostCountsToScramble {
			s.run(cooling/20, cost, math.Inf(1))
		}
	}
	s.layout = scheduler.LayoutOf(p, s.best)
	s.run(steps, cost, 0)
}

// run takes so many steps, while the temperature falls.
func (s *search) run(steps, cost int, temperature float64) {
	fall := math.Pow(cold/hot, 1/float64(max(1, steps)))
	for current := s.score(); steps > 0 && spend(s.problem.Budget, cost); steps-- {
		if temperature *= fall; !s.propose() || !s.allowed() {
			s.undo()
			continue
		}
		score := s.score()
		if score < current-temperature*s.random.ExpFloat64() {
			s.undo()
			continue
		}
		s.keep()
		if current = score; score > s.bestScore {
			s.best, s.bestScore = cloneWorkers(s.layout.Workers()), score
		}
	}
}

func cloneWorkers(workers []scheduler.NewWorker) []scheduler.NewWorker {
	clone := slices.Clone(workers)
	for w := range clone {
		clone[w].Counts = slices.Clone(clone[w].Counts)
	}
	return clone
}

// score is the scorer's, less the cost of having left the start. That is the safer placement where costs are guesses.
func (s *search) score() float64 {
	if s.restarts != nil {
		return s.scorer.score(s.layout.Workers()) - s.restarts.cost(s.start, s.layout.Workers())
	}
	var relocated float64
	moved := 0
	for w, worker := range s.layout.Workers() {
		if worker.Node != s.start[w].Node {
			relocated = relocationCost
		}
		for c, n := range worker.Counts {
			moved += max(0, n-s.start[w].Counts[c])
		}
	}
	return s.scorer.score(s.layout.Workers()) - relocated - driftCost*float64(moved)/float64(s.problem.MissingCount())
}

func spend(b *scheduler.Budget, evaluations int) bool {
	for range evaluations {
		if !b.Spend() {
			return false
		}
	}
	return true
}

func newSearch(p *scheduler.Problem, start []scheduler.NewWorker, j *scorer, random *rand.Rand) *search {
	l := scheduler.LayoutOf(p, start)
	return &search{
		change: change{layout: l}, problem: p, scorer: j, random: random, start: start, elsewhere: destinations(p, l),
		acker: ackerOf(p.Topology), fewest: fewestExecutors(p, len(start)), best: start, bestScore: j.score(start),
	}
}

// propose makes a random change, and says whether that kept the hard rules.
func (s *search) propose() bool {
	workers := s.layout.Workers()
	a := s.random.IntN(len(workers))
	if len(workers) == 1 || s.random.IntN(8) == 0 {
		if len(s.elsewhere) == 0 {
			return false
		}
		node, p := s.elsewhere[s.random.IntN(len(s.elsewhere))], s.problem
		return node != workers[a].Node && p.Tier(node) <= p.Tier(s.start[a].Node) &&
			!crowds(p, s.layout, s.start[a].Node, node) && s.relocate(a, node)
	}
	b := (a + 1 + s.random.IntN(len(workers)-1)) % len(workers)
	if s.random.IntN(12) == 0 && s.layout.Executors(a) <= mostToGather {
		return s.gather(a, b)
	}
	// Several trades at once move a piece of a pipeline, whose parts are each worse off alone.
	for s.tradeAny(a, b) {
		if s.random.IntN(3) > 0 {
			return true
		}
	}
	return false
}

// gather moves all that a can spare to b. Where hops are dear the best placements are lopsided, and the way there leads through worse ones.
func (s *search) gather(a, b int) bool {
	for s.layout.Executors(a) > s.fewest {
		if c := anyComponent(s.layout.Workers()[a].Counts, s.random); !s.trade(a, b, c, 1, c, 0) {
			return false
		}
	}
	return true
}

func (s *search) tradeAny(a, b int) bool {
	from, to := s.layout.Workers()[a].Counts, s.layout.Workers()[b].Counts
	there, back := anyComponent(from, s.random), anyComponent(to, s.random)
	if there < 0 {
		return false
	}
	some := func(of int) int {
		if s.random.IntN(3) > 0 {
			return 1
		}
		return 1 + s.random.IntN(of)
	}
	if back < 0 || back == there || s.random.IntN(2) == 0 {
		return s.trade(a, b, there, some(from[there]), there, 0)
	}
	return s.trade(a, b, there, some(from[there]), back, some(to[back]))
}

// allowed checks flow's own rules: the number of workers, enough heap in each, and ackers that are not bunched.
func (s *search) allowed() bool {
	mayEmpty := s.problem.Settings.Packing == scheduler.PackResources && s.elsewhere != nil
	return (mayEmpty || s.layout.Started() == len(s.start)) && !s.starves(s.fewest) && !s.bunchesAckers()
}

// bunchesAckers says whether a worker has lost an acker that is bound to it, or has more than it started
// with and than its node's part of the CPU, rounded up.
func (s *search) bunchesAckers() bool {
	if s.acker < 0 || !slices.ContainsFunc(s.steps, func(step step) bool { return step.component == s.acker || step.component == relocation }) {
		return false
	}
	p, workers, offered := s.problem, s.layout.Workers(), 0.0
	for _, w := range workers {
		offered += p.Offer(w.Node, 1)
	}
	for i, w := range workers {
		if s.layout.Executors(i) > 0 && w.Counts[s.acker] < min(s.start[i].Counts[s.acker], boundAckers(p)) {
			return true
		}
		if w.Counts[s.acker] > max(s.start[i].Counts[s.acker], fairShare(p.Missing[s.acker], p.Offer(w.Node, 1), offered)) {
			return true
		}
	}
	return false
}
