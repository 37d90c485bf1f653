package scheduler

import "slices"

const (
	// searchSteps bounds a search for a fit to a few milliseconds. A step is one look at a worker.
	searchSteps = 60_000
	// A layout of more than manyWorkers gets fewSteps. No such bound lets a search cover it, and each round pays again.
	manyWorkers, fewSteps = 200, 6_000
)

// search looks for room that first fit missed. Again and again it takes executors off a few nodes and fills those in
// another order, and it keeps the result unless that leaves more waiting. An executor counts for more the longer its
// component has waited, so that those which are hard to place come to displace those which are easy.
type search struct {
	*Layout
	nodes []int
	// onNode lists each node's workers, empty ones included.
	onNode map[int][]int
	// homes lists, for each component, the nodes that have room for it when they have nothing else of the layout.
	homes  [][]int
	weight []float64
	steps  int
	state  uint64
}

// searchFrom returns a complete layout that it reached from a partial one, or nil. It depends on the problem alone.
func searchFrom(partial *Layout) *Layout {
	s := newSearch(partial)
	for _, node := range s.nodes {
		s.refill([]int{node})
	}
	limit := searchSteps
	if s.Started() > manyWorkers {
		limit = fewSteps
	}
	for s.steps = 0; !s.Done() && s.steps < limit; {
		s.shake(s.someNodes())
		for c, left := range s.left {
			if left > 0 {
				s.weight[c]++
			}
		}
	}
	if !s.Done() {
		return nil
	}
	return s.Layout
}

func newSearch(partial *Layout) *search {
	// A component must wait for so many tries before it counts double.
	const firstWeight = 20
	l := NewLayout(partial.p)
	s := &search{Layout: l, nodes: l.usableNodes(), onNode: map[int][]int{}, homes: make([][]int, len(l.left))}
	for c := range l.left {
		s.weight = append(s.weight, firstWeight)
		for _, node := range s.nodes {
			if l.left[c] > 0 && l.RoomOn(node, c) > 0 {
				s.homes[c] = append(s.homes[c], node)
			}
		}
	}
	for _, w := range partial.Result() {
		s.set(s.emptyWorker(w.Node), w.Counts)
	}
	return s
}

// below is a number from 0 to n-1, from a linear congruential generator with Knuth's constants.
func (s *search) below(n int) int {
	s.state = s.state*6364136223846793005 + 1442695040888963407
	return int(s.state>>33) % n
}

// someNodes picks a node that could take a waiting executor, and up to two to trade with.
func (s *search) someNodes() []int {
	waiting := s.below(len(s.left))
	for s.left[waiting] == 0 {
		waiting = (waiting + 1) % len(s.left)
	}
	nodes := []int{s.homes[waiting][s.below(len(s.homes[waiting]))]}
	for range 1 + s.below(2) {
		node := s.nodes[s.below(len(s.nodes))]
		if len(s.workers) > 0 && s.below(2) == 0 {
			// On a large cluster, few nodes have anything to trade.
			node = s.workers[s.below(len(s.workers))].Node
		}
		if !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// shake is one try on the nodes.
func (s *search) shake(nodes []int) {
	cost := s.cost()
	var before []NewWorker
	// It takes from every component of every worker, or from as few as a quarter.
	oneIn := 1 + s.below(4)
	for _, w := range s.workersOf(nodes) {
		s.steps++
		before = append(before, NewWorker{Node: s.workers[w].Node, Counts: slices.Clone(s.workers[w].Counts)})
		for c, n := range s.workers[w].Counts {
			if n > 0 && s.below(oneIn) == 0 {
				s.Add(w, c, -min(n, 1+s.below(2*n)))
			}
		}
	}
	s.refill(nodes)
	if s.cost() <= cost {
		return
	}
	for _, w := range s.workersOf(nodes) {
		s.Clear(w)
	}
	for _, w := range before {
		s.set(s.emptyWorker(w.Node), w.Counts)
	}
}

// refill adds waiting executors to the nodes, in random batches, until none has room.
func (s *search) refill(nodes []int) {
	var waiting []int
	for c, left := range s.left {
		if left > 0 {
			waiting = append(waiting, c)
		}
	}
	for len(waiting) > 0 {
		i := s.below(len(waiting))
		if !s.addSome(nodes, waiting[i]) || s.left[waiting[i]] == 0 {
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
}

// addSome says whether one of the nodes took executors of the component. On a node, a new worker comes last.
func (s *search) addSome(nodes []int, component int) bool {
	first := s.below(len(nodes))
	for i := range nodes {
		node := nodes[(first+i)%len(nodes)]
		worker, room := -1, 0
		for _, w := range s.onNode[node] {
			if room == 0 && s.Executors(w) > 0 {
				s.steps++
				worker, room = w, s.Room(w, component)
			}
		}
		if room == 0 {
			s.steps++
			worker, room = -1, s.RoomOn(node, component)
		}
		if room == 0 {
			continue
		}
		if worker < 0 {
			worker = s.emptyWorker(node)
		}
		most := min(room, s.left[component])
		s.Add(worker, component, min(most, 1+s.below(2*most)))
		return true
	}
	return false
}

func (s *search) cost() float64 {
	sum := 0.0
	for c, left := range s.left {
		sum += float64(left) * s.weight[c]
	}
	return sum
}

func (s *search) workersOf(nodes []int) []int {
	var workers []int
	for _, node := range nodes {
		workers = append(workers, s.onNode[node]...)
	}
	return workers
}

func (s *search) emptyWorker(node int) int {
	for _, w := range s.onNode[node] {
		if s.Executors(w) == 0 {
			return w
		}
	}
	w := s.Open(node)
	s.onNode[node] = append(s.onNode[node], w)
	return w
}

// set fills an empty worker with counts that are known to keep the rules.
func (s *search) set(worker int, counts []int) {
	for c, n := range counts {
		s.Add(worker, c, n)
	}
}
