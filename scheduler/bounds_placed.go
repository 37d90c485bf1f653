package scheduler

// CheckPlacement names the bound that workers would break. Each is given as its executors of every component.
func (b *Bounds) CheckPlacement(size Size, workers [][]int) error {
	if len(workers) > b.Workers.Most.Count {
		return b.Workers.Check("workers", len(workers))
	}
	return b.checkHeap(size, workers)
}

// CheckPlan is CheckPlacement for what a round would make of the size. A lack of room is not its business.
func (b *Bounds) CheckPlan(s *Sizing, size Size) error {
	byResources := b.terms.Settings.Packing == PackResources
	if !b.shrinks(size) && (!byResources || b.Workers.Most.Count >= size.Total()+b.topology.ExecutorCount()) {
		return nil
	}
	resized := s.resized(size, false)
	d, err := s.plan(resized, nil)
	if err != nil || d.Waiting > 0 {
		return err
	}
	return b.CheckPlacement(size, resized.CountsIn(d.Start))
}

// CountsIn gives each worker's executors of every component.
func (t *Topology) CountsIn(workers []Worker) [][]int {
	indexed, counts := tenant{Topology: t, index: newExecutorIndex(t)}, make([][]int, len(workers))
	for w := range workers {
		counts[w] = indexed.counts(workers[w].Executors)
	}
	return counts
}
