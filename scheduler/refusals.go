package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// summary counts the supervisors by the rule that they cite against the component.
func (s *shortage) summary() string {
	hosts := map[rule][]string{}
	for n, by := range s.refusals {
		hosts[by] = append(hosts[by], s.layout.p.Nodes[n].Host)
	}
	var parts []string
	for _, by := range slices.Backward(slices.Sorted(maps.Keys(hosts))) {
		count := fmt.Sprint(len(hosts[by]))
		if parts == nil {
			count = words.Count(len(hosts[by]), "supervisor")
		}
		part := count + " " + s.layout.state(by, s.component)
		if by <= ruleDrained {
			part += " (" + words.Some(slices.Compact(hosts[by])) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ") + "."
}

// wants says what a rule other than a resource's denies the component.
func (l *Layout) wants(by rule, component int) string {
	settings, c := &l.p.Topology.Settings, &l.p.Topology.Components[component]
	switch by {
	case ruleRequiredTag:
		return "a node tagged " + strings.Join(c.Rules.RequiredTags, " and ")
	case ruleForbiddenTag:
		return "a node not tagged " + strings.Join(c.Rules.ForbiddenTags, " or ")
	case ruleNoGeneric:
		return "a node with " + l.p.genericNames(component)
	case ruleWorkersPerHost:
		return "a host with fewer than " + words.Count(settings.MaxWorkersPerHost, "worker") + " of this topology"
	case rulePerNode:
		return fmt.Sprintf("a supervisor with fewer than %d of its executors", c.Rules.MaxPerNode)
	case ruleHeapCap:
		sharedHeapMB, _ := l.newRegions(l.nothing, l.nothing, component)
		return fmt.Sprintf("%.0f MB of heap, and topology.worker.max.heap.size.mb is %.0f",
			c.Request.OnHeapMB+sharedHeapMB, settings.MaxHeapMB)
	default:
		return "a free slot"
	}
}

func (p *Problem) genericNames(component int) string {
	var names []string
	for i, need := range p.Need(component) {
		if i >= firstGeneric && need > 0 {
			names = append(names, p.cluster.resources[i])
		}
	}
	return strings.Join(names, " and ")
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
	case ruleNoGeneric:
		return "without " + l.p.genericNames(component)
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
