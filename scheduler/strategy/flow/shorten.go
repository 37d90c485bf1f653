package flow

import (
	"math"
	"math/rand/v2"

	"github.com/stormvane/stormvane/scheduler"
)

// tradesPerCount is enough trials for each count of a component in a worker.
const tradesPerCount = 60

// trader swaps executors between workers, so that fewer tuples leave a worker or a node.
type trader struct {
	change
	problem       *scheduler.Problem
	affinity      *affinity
	random        *rand.Rand
	acker, fewest int
	// workers are those that have executors. inWorker and onNode hold their counts and their nodes', live workers included.
	workers          []int
	inWorker, onNode [][]int
	// sameNode lists the workers that share each one's node, itself among them.
	sameNode [][]int
}

// shortenPaths makes every trade that it finds to lessen remote traffic, until its budget ends.
func shortenPaths(p *scheduler.Problem, l *scheduler.Layout, a *affinity, random *rand.Rand) {
	if l.Started() < 2 {
		return
	}
	t := newTrader(p, l, a, random)
	for steps := tradesPerCount * len(t.workers) * len(p.Missing); steps > 0 && p.Budget.Spend(); steps-- {
		t.try()
	}
}

func newTrader(p *scheduler.Problem, l *scheduler.Layout, a *affinity, random *rand.Rand) *trader {
	all := len(l.Workers())
	t := &trader{
		change: change{layout: l}, problem: p, affinity: a, random: random, acker: ackerOf(p.Topology), fewest: fewestExecutors(p, l.Started()),
		inWorker: make([][]int, all), onNode: make([][]int, all), sameNode: make([][]int, all),
	}
	counts, workers := map[int][]int{}, map[int][]int{}
	count := func(w scheduler.NewWorker) []int {
		if counts[w.Node] == nil {
			counts[w.Node] = make([]int, len(w.Counts))
		}
		for c, n := range w.Counts {
			counts[w.Node][c] += n
		}
		return counts[w.Node]
	}
	for _, w := range p.Live {
		count(w)
	}
	for w, worker := range l.Workers() {
		if l.Executors(w) > 0 {
			t.workers, workers[worker.Node] = append(t.workers, w), append(workers[worker.Node], w)
			t.inWorker[w], t.onNode[w] = append([]int(nil), worker.Counts...), count(worker)
		}
	}
	for _, w := range t.workers {
		t.sameNode[w] = workers[l.Workers()[w].Node]
	}
	return t
}

func (t *trader) try() {
	a, others := t.workers[t.random.IntN(len(t.workers))], t.workers
	if len(t.sameNode[a]) > 1 && t.random.IntN(2) == 0 {
		others = t.sameNode[a]
	}
	b := others[t.random.IntN(len(others))]
	there, back := anyComponent(t.inWorker[a], t.random), anyComponent(t.inWorker[b], t.random)
	if a == b || there < 0 || back < 0 || there == t.acker {
		return
	}
	n, m := t.amounts(a, b, there, back)
	apart := t.layout.Workers()[a].Node != t.layout.Workers()[b].Node
	gain := t.affinity.tradeGain(t.inWorker[a], there, n, back, m) + t.affinity.tradeGain(t.inWorker[b], back, m, there, n)
	if apart {
		gain += t.affinity.tradeGain(t.onNode[a], there, n, back, m) + t.affinity.tradeGain(t.onNode[b], back, m, there, n)
	}
	const noise = 1e-12
	if gain < noise {
		return
	}
	emptiesNode := apart && n == t.layout.Executors(a) && m == 0 && t.problem.Topology.Settings.Distribution == scheduler.Spread
	if emptiesNode || !t.trade(a, b, there, n, back, m) || t.starves(t.fewest) {
		t.undo()
		return
	}
	for _, s := range t.steps {
		t.inWorker[s.worker][s.component] += s.n
		t.onNode[s.worker][s.component] += s.n
	}
	t.keep()
}

// amounts chooses how many executors go each way. Workers are mostly full, so what comes back has about the heap of what goes.
func (t *trader) amounts(a, b, there, back int) (n, m int) {
	n = 1
	if has := t.inWorker[a][there]; has > 1 && t.random.IntN(3) == 0 {
		n += t.random.IntN(has)
	}
	if back == there || back == t.acker || t.random.IntN(4) == 0 {
		return n, 0
	}
	components := t.problem.Topology.Components
	equal := float64(n) * max(1, components[there].Request.OnHeapMB) / max(1, components[back].Request.OnHeapMB)
	return n, max(1, int(min(float64(t.inWorker[b][back]), math.Floor(equal+t.random.Float64()))))
}
