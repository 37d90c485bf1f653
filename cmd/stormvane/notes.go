package main

import (
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
)

// topologyNotes is what the status says of a topology that needs something. It proposes nothing that was dismissed.
func topologyNotes(t *api.Topology) (notes []string) {
	var sentences []string
	// The status has said these once for all, or in the notes on the load.
	if t.Health.State != api.TopologyStale && t.Health.State != api.TopologyUnmeasured && t.Health.State != api.TopologyInactive {
		sentences = append(sentences, describeHealth(t.Health))
	}
	if s := t.Scaling; s != nil && s.Wanted.Executors != nil && !t.IsDismissed("autoscale") {
		if t.Health.Remedy == "" {
			sentences = append(sentences, fmt.Sprintf("The autoscaler proposes %s.", s.Wanted.Changes(s.Size)))
		}
		sentences = append(sentences, fmt.Sprintf("`stormvane explain %s` says why.", t.Name))
	}
	if note := strings.TrimSpace(strings.Join(append(sentences, describeDismissals(t)...), " ")); note != "" {
		notes = append(notes, t.Name+": "+note)
	}
	if note := tuningNote(t); note != "" && (t.Tuning.State != api.Untuned || !t.IsDismissed("tune")) {
		notes = append(notes, note)
	}
	if t.Advice != nil && len(t.Advice.From) > 0 && !t.IsDismissed(t.Advice.Policy) {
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
