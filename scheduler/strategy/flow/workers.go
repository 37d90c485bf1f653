package flow

import (
	"math/rand/v2"

	"github.com/stormvane/stormvane/scheduler"
)

// byWorkers places a given number of workers. It leaves the even spread only on evidence, and only for a clear gain.
func byWorkers(p *scheduler.Problem, j *scorer, random *rand.Rand) choice {
	const shares = "gave each worker its share of every component"
	nodes := nodesApart(p)
	even, known := evenly(p, j.model, nodes), evidenceFor(p, nodes)
	if even != nil && known.none() {
		return choice{even, shares + ", as no request, measurement or difference between its nodes speaks for another spread", true}
	}
	const sliced = "gave each worker a slice of the pipeline, sized by the CPU that its node offers"
	starts := proportionalStarts(p)
	for _, searcher := range j.searchers(known) {
		start := starts[0]
		for _, other := range append(starts[1:], even) {
			if other != nil && searcher.score(other) > searcher.score(start)+relocationCost {
				start = other
			}
		}
		found := anneal(p, start, searcher, random)
		if !j.gambles(p, found, starts[0]) && j.beats(p, found, even, known) {
			return searched(p, found, sliced)
		}
	}
	if j.beats(p, starts[0], even, known) {
		return choice{workers: starts[0], how: sliced + ", and kept to that: the best that it found rests too much on guessed costs"}
	}
	return choice{even, shares + ", as what is known shows no other spread to be clearly better", true}
}

// proportionalStarts has at least one placement, the likelier first.
func proportionalStarts(p *scheduler.Problem) (starts [][]scheduler.NewWorker) {
	for _, nodes := range nodeChoices(p) {
		if l := deal(p, nodes); l != nil {
			starts = append(starts, l.Result())
		}
	}
	if starts == nil {
		l := scheduler.LayoutOf(p, p.Feasible)
		evenOutHeap(p, l)
		starts = append(starts, l.Result())
	}
	return starts
}
