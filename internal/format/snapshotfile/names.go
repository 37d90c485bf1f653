package snapshotfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/stormvane/stormvane/scheduler"
)

// mention is a component's id where it is used. Key leads to its line, and reader is whose input it is.
type mention struct{ id, by, key, reader string }

func mentions(t *scheduler.Topology) (all []mention) {
	for i := range t.Components {
		for _, in := range t.Components[i].Inputs {
			all = append(all, mention{in.From, fmt.Sprintf("an input of %.60q", t.Components[i].ID), "from", t.Components[i].ID})
		}
	}
	if t.Costs == nil {
		return all
	}
	for _, id := range slices.Sorted(maps.Keys(t.Costs.Components)) {
		all = append(all, mention{id, "a cost", "costs", ""})
	}
	for _, s := range t.Costs.Streams {
		all = append(all, mention{s.From, "a stream's cost", "streams", ""}, mention{s.To, "a stream's cost", "streams", ""})
	}
	return all
}

// isKnown also takes Storm's own components, such as __system, which have no executors.
func isKnown(t *scheduler.Topology) func(id string) bool {
	listed := make(map[string]bool, len(t.Components))
	for i := range t.Components {
		listed[t.Components[i].ID] = true
	}
	return func(id string) bool { return listed[id] || strings.HasPrefix(id, "__") }
}

func unknownMentions(t *scheduler.Topology) []mention {
	known := isKnown(t)
	return slices.DeleteFunc(mentions(t), func(m mention) bool { return known(m.id) })
}

// misspelling finds an unknown id that is nearly that of a component which nothing else names in that way.
// Any other may be right, as Nimbus lists no component that has no tasks.
func misspelling(t *scheduler.Topology) (_ mention, meant string) {
	const mostEdits, mostLookedAt, longest = 2, 10, 100
	named, unknown := map[[2]string]bool{}, unknownMentions(t)
	if len(unknown) == 0 {
		return mention{}, ""
	}
	for _, m := range mentions(t) {
		named[[2]string{m.key, m.id}] = true
	}
	for _, m := range unknown[:min(len(unknown), mostLookedAt)] {
		for i := range t.Components {
			id := t.Components[i].ID
			if !named[[2]string{m.key, id}] && id != m.reader && max(len(id), len(m.id)) <= longest &&
				levenshtein.ComputeDistance(id, m.id) <= min(mostEdits, len(id)/3) {
				return m, id
			}
		}
	}
	return mention{}, ""
}

// Notes names the other unknown components. They are no fault, since a live round passes over them too.
func Notes(s *scheduler.Snapshot) (notes []string) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		known := isKnown(t)
		if unknown := unknownMentions(t); len(unknown) > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s names the unknown component %.60q, which is taken to run no task.",
				t.Name, unknown[0].by, unknown[0].id))
		}
		for j := range t.Components {
			rule := t.Components[j].Rules.Incompatible
			if at := slices.IndexFunc(rule, func(id string) bool { return !known(id) }); at >= 0 {
				notes = append(notes, fmt.Sprintf("%s: %q is incompatible with the unknown component %q, which has no effect.",
					t.Name, t.Components[j].ID, rule[at]))
			}
		}
	}
	return notes
}
