package snapshotfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// mention is a component's id where it is used. Key leads to its line.
type mention struct{ id, by, key string }

func mentions(t *scheduler.Topology) (all []mention) {
	for i := range t.Components {
		for _, in := range t.Components[i].Inputs {
			all = append(all, mention{in.From, fmt.Sprintf("an input of %.60q", t.Components[i].ID), "from"})
		}
	}
	if t.Costs == nil {
		return all
	}
	for _, id := range slices.Sorted(maps.Keys(t.Costs.Components)) {
		all = append(all, mention{id, "a cost", "costs"})
	}
	for _, s := range t.Costs.Streams {
		all = append(all, mention{s.From, "a stream's cost", "streams"}, mention{s.To, "a stream's cost", "streams"})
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

// absentComponents is, by topology, the ids that a live round uses without listing them: Nimbus lists none that has no tasks.
func absentComponents(s *scheduler.Snapshot) map[string][]string {
	absent := map[string][]string{}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		for _, m := range unknownMentions(t) {
			if !slices.Contains(absent[t.ID], m.id) {
				absent[t.ID] = append(absent[t.ID], m.id)
			}
		}
	}
	return absent
}

func describeUnknown(t *scheduler.Topology, m mention) string {
	var ids []string
	for i := range t.Components {
		ids = append(ids, t.Components[i].ID)
	}
	return fmt.Sprintf("topology %.60q: %s names the unknown component %.60q. The topology has %.300s. "+
		`If that one runs no task, add "absent_components": {%.60[1]q: [%.60[3]q]} beside "version"`,
		t.ID, m.by, m.id, fmt.Sprintf("%q", ids))
}

// Notes names the unknown components in owners' rules. They are no fault, since a live round passes over them too.
func Notes(s *scheduler.Snapshot) (notes []string) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		known := isKnown(t)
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
