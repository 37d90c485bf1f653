package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kballard/go-shellquote"

	"github.com/stormvane/stormvane/scheduler"
)

// RebalanceCommand is Storm's for giving the topology that size. It is empty if that needs more tasks.
func (r *Review) RebalanceCommand(t *scheduler.Topology, to scheduler.Size) string {
	if !t.WithinTasks(to).Equal(to) {
		return ""
	}
	from, words := t.Size(), []string{"storm", "rebalance", t.Name}
	// Storm's own wait lets the queues empty.
	if !r.LosesTuples(t) {
		words = append(words, "-w", "0")
	}
	if to.Workers != from.Workers {
		words = append(words, "-n", strconv.Itoa(to.Workers))
	}
	for _, id := range slices.Sorted(maps.Keys(to.Executors)) {
		if to.Executors[id] != from.Executors[id] {
			words = append(words, "-e", fmt.Sprint(id, "=", to.Executors[id]))
		}
	}
	if to.MaxSpoutPending != from.MaxSpoutPending {
		words = append(words, "-t", fmt.Sprintf(`{"topology.max.spout.pending": %d}`, to.MaxSpoutPending))
	}
	return shellquote.Join(words...)
}
