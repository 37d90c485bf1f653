package prediction

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/pareto"
	"github.com/stormvane/stormvane/scheduler"
)

// Method is how the sizes are searched.
type Method string

// Without a choice, a space that is small enough is enumerated.
const (
	Exact Method = "exact"
	NSGA2 Method = "nsga-ii"
)

const (
	// sameRate is a relative difference that is only rounding.
	sameRate = 1e-9
	// searchSteps of the model, and as many for flow, take about half a second each. Counting them keeps answers repeatable.
	searchSteps = 40e6
	// setUpSteps is what building the model costs for each component, in the same unit.
	setUpSteps = 100
)

// search keeps the fastest size for each number of workers. Time and money follow from those two, so nothing else can be on the front.
type search struct {
	*calculator
	*space
	placement Placement
	fastest   map[int]outcome
	evaluated int
	progress  func(share float64)
}

// report takes the share of one of the search's two halves. Only flow has the second.
func (s *search) report(half int, share float64) {
	if share = min(share, 1); s.placement == Flow {
		share = (float64(half) + share) / 2
	}
	if s.progress != nil {
		const nearlyAll = 0.99
		s.progress(min(share, nearlyAll))
	}
}

// steps is about what one evaluation costs.
func (s *search) steps(workers int) float64 {
	parts := len(s.topology.Components) + len(s.shared.Streams)
	return float64(parts * (setUpSteps + workers*min(workers, 16)))
}

// quick is the placement to search with. Running flow for every size would take minutes, so round-robin finds those worth running it for.
func (s *search) quick() Placement {
	if s.placement == Flow {
		return RoundRobin
	}
	return s.placement
}

// run returns the method that it used.
func (s *search) run(method Method, evaluations int) Method {
	problem := pareto.Problem{Ranges: s.ranges, Evaluate: func(genes []int) pareto.Score {
		o := s.try(s.size(genes), s.quick(), 0)
		s.report(0, float64(s.evaluated)/float64(evaluations))
		return pareto.Score{Objectives: [2]float64{1 / o.rate, float64(o.size.Workers) / o.rate}}
	}}
	workers := s.ranges[0]
	if evaluations == 0 {
		evaluations = max(100, int(searchSteps/s.steps((workers.Min+workers.Max+1)/2)))
	}
	for w := workers.Min; w <= workers.Max; w += 1 + w/16 {
		problem.Seeds = append(problem.Seeds, s.guesses(s.calculator, w)...)
	}
	if s.running {
		// The bounds may rule out every guess, but not this.
		present := s.genes(s.present.Workers, func(id string) int { return s.present.Executors[id] })
		problem.Seeds = append(problem.Seeds, present)
	}
	if method == Exact || method == "" && problem.Size() <= float64(evaluations) {
		method = Exact
		problem.Enumerate()
	} else {
		method = NSGA2
		problem.NSGA2(evaluations, s.seed)
	}
	if s.placement == Flow {
		s.placeAnew(problem.Seeds)
	}
	return method
}

func (s *search) try(size scheduler.Size, placement Placement, evaluations int) outcome {
	o := s.calculate(size, placement, evaluations)
	best := s.fastest[o.size.Workers]
	if s.evaluated++; o.rate > best.rate*(1+sameRate) || o.rate > 0 && o.rate >= best.rate*(1-sameRate) && size.Total() < best.size.Total() {
		s.fastest[o.size.Workers] = o
	}
	return o
}

// placeAnew has flow place the fastest sizes, and the guesses if there is time.
func (s *search) placeAnew(guesses [][]int) {
	var sizes []scheduler.Size
	for _, o := range s.byWorkers() {
		sizes = append(sizes, o.size)
	}
	const fewestEvaluations = 100
	for _, genes := range guesses {
		if size := s.size(genes); !slices.ContainsFunc(sizes, size.Equal) && s.flowEvaluations(size, len(guesses)) > fewestEvaluations {
			sizes = append(sizes, size)
		}
	}
	clear(s.fastest)
	for i, size := range sizes {
		s.tryOrNearer(size, s.flowEvaluations(size, len(sizes)))
		s.report(1, float64(i+1)/float64(len(sizes)))
	}
}

// tryOrNearer seeks the furthest size that flow can place within the bounds, from the present one to this.
func (s *search) tryOrNearer(size scheduler.Size, evaluations int) {
	if s.try(size, Flow, evaluations).rate > 0 || !s.running {
		return
	}
	allowed, refused := s.size(s.genes(size.Workers, func(id string) int { return s.present.Executors[id] })), size
	s.try(allowed, Flow, evaluations)
	for {
		middle := s.size(s.genes(size.Workers, func(id string) int {
			return (allowed.Executors[id] + refused.Executors[id]) / 2
		}))
		switch {
		case middle.Equal(allowed) || middle.Equal(refused):
			return
		case s.try(middle, Flow, evaluations).rate > 0:
			allowed = middle
		default:
			refused = middle
		}
	}
}

// flowEvaluations is a size's share, if there are so many.
func (s *search) flowEvaluations(size scheduler.Size, sizes int) int {
	return min(scheduler.DefaultEvaluations, max(1, int(searchSteps/s.steps(size.Workers))/sizes))
}

func (s *search) byWorkers() (all []outcome) {
	for _, workers := range slices.Sorted(maps.Keys(s.fastest)) {
		all = append(all, s.fastest[workers])
	}
	return all
}

// front leaves out the sizes that another matches in time and money, and beats in one.
func (s *search) front() []outcome {
	all := s.byWorkers()
	return slices.DeleteFunc(slices.Clone(all), func(o outcome) bool {
		return slices.ContainsFunc(all, func(other outcome) bool {
			faster := other.rate / o.rate
			cheaper := faster * float64(o.size.Workers) / float64(other.size.Workers)
			return min(faster, cheaper) >= 1-sameRate && max(faster, cheaper) > 1+sameRate
		})
	})
}

// trim takes away the executors without which it is still enough.
func (s *search) trim(o outcome, suffices func(outcome) bool) outcome {
	size := o.size.Clone()
	for i, id := range s.ids {
		enough := size.Executors[id]
		for tooFew := s.ranges[i+1].Min - 1; enough-tooFew > 1; {
			if size.Executors[id] = (tooFew + enough) / 2; suffices(s.calculate(size, s.quick(), 0)) {
				enough = size.Executors[id]
			} else {
				tooFew = size.Executors[id]
			}
		}
		size.Executors[id] = enough
	}
	if size.Equal(o.size) {
		return o
	}
	if trimmed := s.calculate(size, s.placement, s.flowEvaluations(size, len(s.fastest))); suffices(trimmed) {
		return trimmed
	}
	return o
}
