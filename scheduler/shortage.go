package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// shortage is where a search for room got stuck. It is valid until the cluster changes.
type shortage struct {
	layout    *Layout
	component int
}

// refusals lists the hosts that refuse one more executor of the component, by the rule that they cite.
func (s *shortage) refusals() map[rule][]string {
	refusals := map[rule][]string{}
	for n := range s.layout.p.Nodes {
		by := s.layout.roomOn(n, s.component).bound
		refusals[by] = append(refusals[by], s.layout.p.Nodes[n].Host)
	}
	return refusals
}

// describe says what the waiting executors lack, as the end of a sentence that starts with them.
func (s *shortage) describe() (status, advice string) {
	l := s.layout
	if len(l.p.Nodes) == 0 {
		return " for a slot: the cluster has no supervisor.", "Start a supervisor."
	}
	refusals := s.refusals()
	rules := slices.Sorted(maps.Keys(refusals))
	slices.Reverse(rules)
	var parts []string
	for _, by := range rules {
		count := fmt.Sprint(len(refusals[by]))
		if parts == nil {
			count = words.Count(len(refusals[by]), "supervisor")
		}
		part := count + " " + l.state(by, s.component)
		if by <= ruleDrained {
			part += " (" + words.Some(slices.Compact(refusals[by])) + ")"
		}
		parts = append(parts, part)
	}
	summary := strings.Join(parts, ", ") + "."
	rules = slices.DeleteFunc(rules, func(by rule) bool { return by <= ruleDrained || by == ruleSlots })
	if len(rules) == 0 {
		return " for a slot: " + summary, "Add slots or a supervisor, or kill a topology."
	}
	component := &l.p.Topology.Components[s.component]
	status = fmt.Sprintf(": %s %s. ", component.ID, s.need(rules[0]))
	if placed := l.p.Missing[s.component] - l.left[s.component]; placed > 0 {
		status += fmt.Sprintf("There is room for %d of its %d. ", placed, l.p.Missing[s.component])
	}
	return status + "Refused by " + summary, "Add a supervisor that suits it, ask for less, or kill a topology."
}

// need says what the component needs that the rule denies.
func (s *shortage) need(by rule) string {
	l := s.layout
	t, component := l.p.Topology, &l.p.Topology.Components[s.component]
	sharedHeapMB, sharedMB := l.newRegions(l.nothing, l.nothing, s.component)
	switch by {
	case ruleRequiredTag:
		return "needs a node tagged " + strings.Join(component.Rules.RequiredTags, " and ")
	case ruleForbiddenTag:
		return "needs a node not tagged " + strings.Join(component.Rules.ForbiddenTags, " or ")
	case ruleWorkersPerHost:
		return fmt.Sprintf("needs a host with fewer than %s of this topology", words.Count(t.Settings.MaxWorkersPerHost, "worker"))
	case rulePerNode:
		return fmt.Sprintf("needs a supervisor with fewer than %d of its executors", component.Rules.MaxPerNode)
	case ruleHeapCap:
		return fmt.Sprintf("needs %.0f MB of heap, and topology.worker.max.heap.size.mb is %.0f",
			component.Request.OnHeapMB+sharedHeapMB, t.Settings.MaxHeapMB)
	}
	resource := int(by - ruleResource)
	need, unit := l.p.Need(s.component)[resource], ""
	switch resource {
	case CPU:
		need, unit = max(need, l.p.Settings.MinWorkerCPUPercent), "%"
	case Memory:
		need, unit = need+sharedMB, " MB"
	}
	gap, host := 0.0, ""
	for n := range l.p.Nodes {
		if l.roomOn(n, s.component).bound == by {
			if free := max(0, l.Free(n)[resource]); host == "" || free > gap {
				gap, host = free, l.p.Nodes[n].Host
			}
		}
	}
	return fmt.Sprintf("needs %.6g%s of %s, and the largest gap is %.6g%s (%s)", need, unit, l.p.cluster.resources[resource], gap, unit, host)
}

// state describes a supervisor that refuses the component by the rule.
func (l *Layout) state(by rule, component int) string {
	rules := &l.p.Topology.Components[component].Rules
	switch by {
	case ruleBlacklisted:
		return "blacklisted"
	case ruleDrained:
		return "drained"
	case ruleRequiredTag:
		return "not tagged " + strings.Join(rules.RequiredTags, " and ")
	case ruleForbiddenTag:
		return "tagged " + strings.Join(rules.ForbiddenTags, " or ")
	case ruleSlots:
		return "full"
	case ruleWorkersPerHost:
		return "at the limit of workers per host"
	case rulePerNode:
		return "at the component's limit per node"
	case ruleOneExecutor:
		return "held to one executor per worker"
	case ruleOneComponent:
		return "held to one component per worker"
	case ruleIncompatible:
		return "running an incompatible component in that worker"
	case ruleHeapCap:
		return "held to the heap cap"
	default:
		return "short of " + l.p.cluster.resources[by-ruleResource]
	}
}
