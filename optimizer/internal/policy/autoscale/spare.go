package autoscale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
)

// noSpareTasks has the cause for each of the validator's words.
var noSpareTasks = map[string]string{
	"trident":  "Trident keeps its state by task",
	"state":    "the topology has stateful bolts, whose state is kept by task id",
	"set":      "its tasks were set, or limited, in what was submitted",
	"fixed":    "topology.stormvane.scale.fixed names it",
	"alone":    "a bolt with one task may count on being alone",
	"timed":    "each task would have its own ticks or windows",
	"threads":  "each task would have its own subprocess or writer",
	"grouping": "its input goes to every task, to one, or to those that the sender picks",
	"shuffle": "with full queues its shuffle would leave the worker for good. " +
		"Ackers and a low topology.max.spout.pending prevent that",
}

// SpareTasks says what the validator gave a topology's bolts, and why not the others.
func SpareTasks(t *scheduler.Topology) (sentences []string) {
	words := t.Settings.Scaling.Spare
	if words == nil && t.Settings.Scaling.Mode == scheduler.Act {
		return []string{"It got no spare tasks: Stormvane's validator adds those, to what is submitted under `act`."}
	}
	without := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(words)) {
		c := t.Component(id)
		if c != nil && words[id] == "added" {
			sentences = append(sentences, fmt.Sprintf("%s got spare tasks at submission, so a rebalance can take it "+
				"from %d executors to %d.", t.NameOf(id), len(c.Executors), c.Tasks()))
		} else if c != nil {
			without[words[id]] = append(without[words[id]], t.NameOf(id))
		}
	}
	for _, word := range slices.Sorted(maps.Keys(without)) {
		sentences = append(sentences, fmt.Sprintf("No spare tasks for %s: %s.",
			policy.Some(without[word]), cmp.Or(noSpareTasks[word], "the cause is unknown")))
	}
	if words != nil {
		sentences = append(sentences, "Spouts never get any: a task with nothing to read would starve its neighbour.")
	}
	return sentences
}
