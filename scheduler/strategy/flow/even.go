package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// evenly gives a worker on each of the nodes its share of every component. That is the deal of Storm's default
// scheduler, unless lining receivers up with their senders relieves an executor and burdens nothing more.
// It is nil where the rules leave an executor over or a worker empty.
func evenly(p *scheduler.Problem, m *model.Model, nodes []int) []scheduler.NewWorker {
	dealt := roundRobin(p, nodes)
	if dealt == nil || len(dealt) == 1 {
		return dealt
	}
	base := workOf(p, dealt)
	for _, levelled := range []bool{true, false} {
		lined := lineUp(m, dealt, levelled)
		if !keepsRules(p, lined) {
			continue
		}
		b := workOf(p, lined)
		// More threads in the busiest worker cost about 3% where CPU is short. Relief alone pays for that
		// only where spouts cannot leave their input to one another.
		pays := b.largest <= base.largest || exceeds(base.hops, b.hops) || p.Topology.Settings.PartitionedInput
		if pays && b.within(base) && !fits(base.executors, b.executors) {
			return lined
		}
	}
	return dealt
}

// roundRobin hands out the executors in the order of their tasks, to each worker in turn.
func roundRobin(p *scheduler.Problem, nodes []int) []scheduler.NewWorker {
	l, workers := scheduler.NewLayout(p), make([]int, len(nodes))
	for w, node := range nodes {
		workers[w] = l.Open(node)
	}
	turn := 0
	for _, c := range p.InTaskOrder() {
		turn = dealRound(l, c, workers, turn)
	}
	evenOutHeap(p, l)
	if !l.Done() || l.Started() != len(nodes) {
		return nil
	}
	return l.Result()
}

// dealRound gives the component's executors to the workers in turn, and returns the next turn.
func dealRound(l *scheduler.Layout, component int, workers []int, turn int) int {
	for refused := 0; l.Left()[component] > 0 && refused < len(workers); turn++ {
		w := workers[turn%len(workers)]
		refused++
		if l.Room(w, component) > 0 {
			l.Add(w, component, 1)
			refused = 0
		}
	}
	return turn
}

// lineUp keeps the sizes of each component's shares, and gives the larger ones of a shuffle's receiver to the workers
// that send it the most. If levelled, the larger shares of the other bolts go to the workers with the fewest executors.
func lineUp(m *model.Model, dealt []scheduler.NewWorker, levelled bool) []scheduler.NewWorker {
	workers := cloneWorkers(dealt)
	nearby, others := receivers(m.Streams())
	for _, c := range nearby {
		share(workers, c, sentTo(m, workers, c))
	}
	for i := 0; i < len(others) && levelled; i++ {
		room := make([]float64, len(workers))
		for w := range workers {
			room[w] = float64(workers[w].Counts[others[i]] - model.Total(workers[w].Counts))
		}
		share(workers, others[i], room)
	}
	return workers
}

// sentTo is the tuples that each worker sends the component by streams that seek it nearby.
func sentTo(m *model.Model, workers []scheduler.NewWorker, component int) []float64 {
	sent, tuples := make([]float64, len(workers)), m.Tuples(workers)
	// Live workers come first, and empty ones are left out.
	for w, worker := range slices.Backward(workers) {
		if model.Total(worker.Counts) == 0 {
			continue
		}
		for _, s := range m.Streams() {
			if s.To == component && s.StaysNearby() {
				sent[w] += tuples[len(tuples)-1].In[s.From] * s.OutPerIn
			}
		}
		tuples = tuples[:len(tuples)-1]
	}
	return sent
}

// receivers lists the components that a stream seeks near its sender, each after its senders, and then those that no such stream touches.
func receivers(streams []model.Stream) (nearby, others []int) {
	touched := map[int]bool{}
	for _, s := range slices.Backward(streams) {
		if !s.StaysNearby() {
			continue
		}
		touched[s.From], touched[s.To] = true, true
		if !slices.Contains(nearby, s.To) {
			nearby = append(nearby, s.To)
		}
	}
	slices.Reverse(nearby)
	for _, s := range streams {
		if !touched[s.To] && s.Routing != model.Reply {
			others, touched[s.To] = append(others, s.To), true
		}
	}
	return nearby, others
}

// share hands the component's shares out anew, the largest to the worker with the highest claim. A tie changes nothing.
func share(workers []scheduler.NewWorker, component int, claims []float64) {
	order, counts := make([]int, len(workers)), make([]int, len(workers))
	for w := range workers {
		order[w], counts[w] = w, workers[w].Counts[component]
	}
	// Sums that are equal but for their rounding must tie.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(float32(claims[a]), float32(claims[b])), counts[a]-counts[b])
	})
	slices.Sort(counts)
	for i, w := range order {
		workers[w].Counts[component] = counts[i]
	}
}

func keepsRules(p *scheduler.Problem, workers []scheduler.NewWorker) bool {
	fewest := fewestExecutors(p, len(workers))
	small := slices.ContainsFunc(workers, func(w scheduler.NewWorker) bool { return model.Total(w.Counts) < fewest })
	return !small && scheduler.LayoutOf(p, workers) != nil
}
