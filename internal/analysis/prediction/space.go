package prediction

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/pareto"
	"github.com/stormvane/stormvane/scheduler"
)

// space is the sizes that may be tried. The first gene is the workers, and each other the executors of a component.
type space struct {
	ids    []string
	ranges []pareto.Range
	// pending is the topology's limit, which stays as it is.
	pending int
}

func newSpace(c *calculator, q *Question) (*space, error) {
	workers := within(c.bounds.Workers, q.mostWorkers())
	workers.Min, workers.Max = min(workers.Min, len(c.slots)), min(workers.Max, len(c.slots))
	s := &space{ranges: []pareto.Range{workers}, pending: c.present.MaxSpoutPending}
	if q.Fixed.Workers > len(c.slots) {
		return nil, fmt.Errorf("the cluster has slots for only %d of the %d workers", len(c.slots), q.Fixed.Workers)
	} else if q.Fixed.Workers > 0 {
		s.ranges[0] = pareto.Range{Min: q.Fixed.Workers, Max: q.Fixed.Workers}
	}
	for _, id := range slices.Sorted(maps.Keys(q.Fixed.Executors)) {
		if c.present.Executors[id] == 0 {
			return nil, fmt.Errorf("there is no component %q, but %s", id, strings.Join(slices.Sorted(maps.Keys(c.present.Executors)), ", "))
		}
	}
	for _, f := range c.fits {
		component, most := c.topology.Component(f.Component), q.mostExecutors(f.Component)
		if c.running && !q.BeyondTasks {
			most = min(most, component.Tasks())
		}
		// Only one task of a global grouping gets any tuples.
		spreads := func(in scheduler.Input) bool { return in.Grouping != scheduler.Global }
		if component.Kind == scheduler.Bolt && !slices.ContainsFunc(component.Inputs, spreads) {
			most = 1
		}
		r := within(c.bounds.Executors[f.Component], min(most, cmp.Or(c.mostTasks, most)))
		if n := q.Fixed.Executors[f.Component]; n > 0 {
			r = pareto.Range{Min: n, Max: n}
		}
		s.ids, s.ranges = append(s.ids, f.Component), append(s.ranges, r)
	}
	return s, c.checkFixed(q.Fixed)
}

// within is the part of the range that is worth searching, and never empty.
func within(allowed scheduler.Range, most int) pareto.Range {
	return pareto.Range{Min: allowed.Least.Count, Max: max(allowed.Least.Count, min(allowed.Most.Count, most))}
}

func (s *space) size(genes []int) scheduler.Size {
	size := scheduler.Size{Workers: genes[0], Executors: make(map[string]int, len(s.ids)), MaxSpoutPending: s.pending}
	for i, id := range s.ids {
		size.Executors[id] = genes[i+1]
	}
	return size
}

// genes are those nearest to the workers and executors.
func (s *space) genes(workers int, executors func(id string) int) []int {
	genes := []int{workers}
	for _, id := range s.ids {
		genes = append(genes, executors(id))
	}
	for i, r := range s.ranges {
		genes[i] = min(max(genes[i], r.Min), r.Max)
	}
	return genes
}

// guesses are good starts for so many workers: as many threads as the CPU can feed, in whole pipelines, and without regard to those.
func (s *space) guesses(c *calculator, workers int) (all [][]int) {
	t := c.priced(s.size(s.genes(workers, func(string) int { return math.MaxInt })), likely)
	bound, _ := c.rate(&t, deal(&t, c.slots[:workers]), Ignored)
	g := t.Graph()
	_, tuplesIn := g.Streams()
	threads := map[string]float64{}
	for i, component := range g.Components {
		// Without any cost, the bound is infinite.
		threads[component.ID] = orElse(bound*tuplesIn[i]*(component.CPUSecs+component.BlockedSecs), 1)
	}
	for _, step := range []int{workers, 1} {
		all = append(all, s.genes(workers, func(id string) int { return step * int(math.Ceil(threads[id]/float64(step)-sameRate)) }))
	}
	return all
}
