package prediction

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// leastLoadedRate is the ARiSTO thesis's calculator that knows placement. Components with the least choice of workers go first.
func leastLoadedRate(g *model.Graph, placed []model.Worker, cores []float64) float64 {
	_, tuplesIn := g.Streams()
	hosts, order := make([][]int, len(g.Components)), make([]int, len(g.Components))
	for c := range g.Components {
		order[c] = c
		for w := range placed {
			if placed[w].Counts[c] > 0 {
				hosts[c] = append(hosts[c], w)
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(hosts[a]) - len(hosts[b]) })
	// busy is the share of each worker's time that one tuple a second takes.
	busy := make([]float64, len(placed))
	for _, c := range order {
		pour(tuplesIn[c]*g.Components[c].CPUSecs, hosts[c], busy, cores)
	}
	return 1 / slices.Max(busy)
}

// pour raises the least busy of the workers to one level, with so many seconds of work.
func pour(secs float64, workers []int, busy, cores []float64) {
	slices.SortFunc(workers, func(a, b int) int { return cmp.Compare(busy[a], busy[b]) })
	var level, width float64
	for i, w := range workers {
		if i > 0 && busy[w] >= level {
			break
		}
		secs, width = secs+busy[w]*cores[w], width+cores[w]
		level = secs / width
	}
	for _, w := range workers {
		busy[w] = max(busy[w], level)
	}
}
