package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
)

// topologyNotes is what the status says of a topology that needs something. It proposes nothing that was dismissed.
func topologyNotes(t *api.Topology) (notes []string) {
	dismissed := func(policy string) bool {
		return slices.ContainsFunc(t.Dismissals, func(d api.Dismissal) bool { return d.Policy == policy })
	}
	var sentences []string
	// The status has said these once for all, or in the notes on the load.
	if t.Health.State != api.TopologyStale && t.Health.State != api.TopologyUnmeasured && t.Health.State != api.TopologyInactive {
		sentences = append(sentences, describeHealth(t.Health))
	}
	if s := t.Scaling; s != nil && s.Wanted.Executors != nil && !dismissed("autoscale") {
		if t.Health.Remedy == "" {
			sentences = append(sentences, fmt.Sprintf("The autoscaler proposes %s.", s.Wanted.Changes(s.Size)))
		}
		sentences = append(sentences, fmt.Sprintf("`stormvane explain %s` says why.", t.Name))
	}
	if note := strings.TrimSpace(strings.Join(append(sentences, describeDismissals(t)...), " ")); note != "" {
		notes = append(notes, t.Name+": "+note)
	}
	if note := tuningNote(t); note != "" && (t.Tuning.State != api.Untuned || !dismissed("tune")) {
		notes = append(notes, note)
	}
	if t.Advice != nil && len(t.Advice.From) > 0 && !dismissed(t.Advice.Policy) {
		notes = append(notes, fmt.Sprintf("%s: %s `stormvane explain %[1]s` has the moves.", t.Name, t.Advice.Reasons[0]))
	}
	return notes
}

func describeHealth(h api.Health) string { return strings.TrimSpace(h.Problem + " " + h.Remedy) }

func describeDismissals(t *api.Topology) (sentences []string) {
	for _, d := range t.Dismissals {
		sentences = append(sentences, fmt.Sprintf("The advice to %s it is dismissed until %s.", d.Policy, when(d.Until)))
	}
	return sentences
}
