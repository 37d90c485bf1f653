package flow

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

const (
	// stepsPerCount is enough trials for each count of a component in a worker: more found nothing on cases that can be enumerated.
	stepsPerCount = 400
	// A loss of this fraction of the rate is accepted one time in e: at the start of a cooling, and at its end.
	hot, cold = 0.08, 0.002
	// stepsPerCooling starts a small search afresh a few times, which gets it out of more traps than one slow cooling.
	stepsPerCooling = 1000
	// modelStepsPerEvaluation makes a prediction for a large topology cost many evaluations, so that a budget bounds time.
	modelStepsPerEvaluation = 64
	// leastGain is what a placement must win to replace the start, which is the safer one where costs are guesses.
	leastGain = 1e-4
)

// search is simulated annealing on the whole model.
type search struct {
	change
	problem *scheduler.Problem
	random  *rand.Rand
	// home holds the node that each worker started on, and elsewhere the nodes that one may move to.
	home, elsewhere []int
	acker, fewest   int
}

// anneal returns the best placement that it sees from the layout on.
func anneal(p *scheduler.Problem, l *scheduler.Layout, j *judge, random *rand.Rand) []scheduler.NewWorker {
	best := l.Result()
	s := newSearch(p, l, random)
	cost := 1 + j.model.Size(len(s.home))/modelStepsPerEvaluation
	steps := min(p.Budget.Left()/cost, stepsPerCount*len(s.home)*len(p.Missing))
	if len(s.home) == 1 {
		steps = min(steps, 4*len(s.elsewhere))
	}
	// Where there are too few steps to win back a loss, none is accepted.
	warmth := min(1, float64(steps)/float64(stepsPerCount*len(s.home)*len(p.Missing)))
	cooling := max(1, steps/max(1, steps/max(stepsPerCooling, 50*len(s.home)*len(p.Missing))))
	current := j.score(best)
	bestScore := current + leastGain
	for i := 0; i < steps && spend(p.Budget, cost); i++ {
		if !s.propose() || !s.allowed() {
			s.undo()
			continue
		}
		score := j.score(l.Workers()) - s.distance()
		temperature := warmth * warmth * hot * math.Pow(cold/hot, float64(i%cooling)/float64(cooling))
		if score < current-temperature*random.ExpFloat64() {
			s.undo()
			continue
		}
		if s.keep(); score > bestScore {
			best, bestScore = l.Result(), score
		}
		current = score
	}
	return best
}

func spend(b *scheduler.Budget, evaluations int) bool {
	for range evaluations {
		if !b.Spend() {
			return false
		}
	}
	return true
}

func newSearch(p *scheduler.Problem, l *scheduler.Layout, random *rand.Rand) *search {
	s := &search{change: change{layout: l}, problem: p, random: random, acker: ackerOf(p.Topology), fewest: fewestExecutors(p, l.Started())}
	for _, w := range l.Workers() {
		s.home = append(s.home, w.Node)
	}
	if p.Topology.Settings.Distribution != "" {
		return s
	}
	// As many unused nodes as there are workers, and a few, are all that could be of use.
	const more = 4
	s.elsewhere = slices.Compact(slices.Sorted(slices.Values(s.home)))
	var others []int
	for node, least := 0, p.LeastNeed(); node < len(p.Nodes); node++ {
		if started, _ := l.WorkersOn(node); p.Nodes[node].FreeSlots > 0 && started == 0 && p.Nodes[node].Free.Covers(least) {
			others = append(others, node)
		}
	}
	best := queue.New(others, func(a, b int) bool {
		return cmp.Or(p.Tier(a)-p.Tier(b), cmp.Compare(p.Nodes[b].Offer(1), p.Nodes[a].Offer(1)), a-b) < 0
	})
	for wanted := len(s.home) + more; wanted > 0 && best.Len() > 0; wanted-- {
		s.elsewhere = append(s.elsewhere, best.Top())
		best.Reorder(false)
	}
	return s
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
		return node != workers[a].Node && p.Tier(node) <= p.Tier(s.home[a]) && s.relocate(a, node)
	}
	b := (a + 1 + s.random.IntN(len(workers)-1)) % len(workers)
	// Several trades at once move a piece of a pipeline, whose parts are each worse off alone.
	for s.tradeAny(a, b) {
		if s.random.IntN(3) > 0 {
			return true
		}
	}
	return false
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
	p, workers := s.problem, s.layout.Workers()
	if s.starves(s.fewest) || s.layout.Started() != p.Workers && p.Settings.Packing != scheduler.PackResources {
		return false
	}
	if s.acker < 0 || !slices.ContainsFunc(s.steps, func(step step) bool { return step.component == s.acker || step.component == relocation }) {
		return true
	}
	offers, offered := offers(p, workers), 0.0
	for _, offer := range offers {
		offered += offer
	}
	relocated := slices.ContainsFunc(s.steps, func(step step) bool { return step.component == relocation })
	for w := range workers {
		if workers[w].Counts[s.acker] > fairShare(p.Missing[s.acker], offers[w], offered) && (relocated || s.gained(w, s.acker) > 0) {
			return false
		}
	}
	return true
}

// distance is the cost of having left the nodes that the search started on.
func (s *search) distance() float64 {
	for w, worker := range s.layout.Workers() {
		if worker.Node != s.home[w] {
			return relocationCost
		}
	}
	return 0
}
