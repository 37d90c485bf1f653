package flow

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// Restarts is the price of changing workers that run.
type Restarts struct {
	// Cost is that of each, as a fraction of the rate.
	Cost float64
	// Most is how many one change may restart.
	Most int
}

func (r *Restarts) cost(running, workers []scheduler.NewWorker) float64 {
	const prohibitive = 1000
	changed := 0
	for w := range workers {
		if workers[w].Node != running[w].Node || !slices.Equal(workers[w].Counts, running[w].Counts) {
			changed++
		}
	}
	if changed > r.Most {
		return prohibitive * float64(changed)
	}
	return r.Cost * float64(changed)
}

// Improve is a search for [scheduler.Review.Search]. It seeks the highest rate less the cost of restarts, and may trade executors between workers.
func Improve(p *scheduler.Problem, restarts Restarts) []scheduler.NewWorker {
	j := newScorer(p)
	relieved := relieve(p, j.model, restarts, false)
	s := newSearch(p, p.Hidden, j, rand.New(rand.NewPCG(p.Seed, 1))) //nolint:gosec // The search must be repeatable.
	s.elsewhere = slices.DeleteFunc(s.elsewhere, func(node int) bool { return p.Nodes[node].Unsteady })
	s.restarts, s.best, s.bestScore = &restarts, relieved, j.score(relieved)-restarts.cost(p.Hidden, relieved)
	s.cool()
	return s.best
}

// EvenOut is a search for [scheduler.Review.Search]. It moves whole workers so that the busiest node has the most CPU to spare.
// Nothing is short yet, so the gain must also be plain: each goes where it has more CPU to itself.
func EvenOut(p *scheduler.Problem, restarts Restarts) []scheduler.NewWorker {
	return relieve(p, p.Model().WithEvenInput(), restarts, true)
}

// relieve moves one worker after another off whichever node limits the rate, and returns the best placement on that way.
// Where several nodes are equally full, no move gains anything until the last, so the way leads on through those that do not.
func relieve(p *scheduler.Problem, m *model.Model, restarts Restarts, onlyToEmptier bool) []scheduler.NewWorker {
	c := change{layout: scheduler.LayoutOf(p, p.Hidden)}
	now := m.Predict(p.Hidden)
	best, bestScore := p.Hidden, math.Log(now.Rate)
	for moves := 1; moves <= restarts.Most && (now.Limit.Kind == model.NodeCPU || now.Limit.Kind == model.Link); moves++ {
		worker, node := bestMove(p, m, &c, now.Limit.Node, refuges(p, c.layout, now.Limit.Node, onlyToEmptier))
		if worker < 0 {
			break
		}
		c.relocate(worker, node)
		c.keep()
		now = m.Predict(c.layout.Workers())
		if score := math.Log(now.Rate) - restarts.Cost*float64(moves); score > bestScore {
			best, bestScore = cloneWorkers(c.layout.Workers()), score
		}
	}
	return best
}

// bestMove picks a worker that has not moved yet, and where it should go. The worker is -1 if none can.
func bestMove(p *scheduler.Problem, m *model.Model, c *change, from int, nodes []int) (worker, node int) {
	// On a tie, which rounding must not break, the first wins: the largest worker, and the emptiest node.
	const tie, workersTried, nodesTried = 1 + 1e-6, 4, 4
	var leaving []int
	for w, running := range p.Hidden {
		if running.Node == from && c.layout.Workers()[w].Node == from {
			leaving = append(leaving, w)
		}
	}
	slices.SortStableFunc(leaving, func(a, b int) int { return c.layout.Executors(b) - c.layout.Executors(a) })
	bestRate := 0.0
	worker = -1
	for _, w := range leaving[:min(len(leaving), workersTried)] {
		for i, tried := 0, 0; i < len(nodes) && tried < nodesTried; i++ {
			if c.relocate(w, nodes[i]) {
				if rate := m.Predict(c.layout.Workers()).Rate; rate > tie*bestRate {
					worker, node, bestRate = w, nodes[i], rate
				}
				tried++
			}
			c.undo()
		}
	}
	return worker, node
}

// refuges lists the nodes that a worker may leave the given one for, the emptiest first.
func refuges(p *scheduler.Problem, l *scheduler.Layout, from int, onlyEmptier bool) (nodes []int) {
	here, crowd := l.WorkersOn(from)
	// Measured offers are never quite equal.
	const clearly = 1.1
	offers := make([]float64, len(p.Nodes))
	for node := range p.Nodes {
		n := &p.Nodes[node]
		started, own := l.WorkersOn(node)
		wished := p.Topology.Settings.Distribution
		if node == from || n.FreeSlots <= started || n.Unsteady || p.Tier(node) > p.Tier(from) ||
			wished == scheduler.Pack && own == 0 || wished == scheduler.Spread && own >= crowd {
			continue
		}
		if offers[node] = p.Offer(node, started+1); !onlyEmptier || offers[node] > clearly*p.Offer(from, here) {
			nodes = append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(offers[b], offers[a]) })
	return nodes
}
