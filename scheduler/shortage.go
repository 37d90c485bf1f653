package scheduler

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// shortage is why the missing executors have no room. It is valid until the cluster changes.
type shortage struct {
	// layout is how far first fit came, and stuck the component that it could not finish.
	layout *Layout
	stuck  int
	// component is the one to name, and refusals the rule by which each node takes no more of it.
	component int
	refusals  []rule
	// alone says that the component has room for only so many, even with no other beside it.
	alone bool
	room  int
	// pool, if set, has too little for its components together.
	pool *pool
}

// diagnose looks for proof that no placement exists, which is also the best explanation.
func diagnose(l *Layout, stuck int) *shortage {
	p := l.p
	s := &shortage{layout: l, stuck: stuck, component: stuck}
	for _, c := range NewLayout(p).hardestFirst() {
		room, refusals := p.roomAlone(c)
		if room < p.Missing[c] && (room == 0 || !s.alone) {
			s.component, s.refusals, s.alone, s.room = c, refusals, true, room
		}
		if room == 0 {
			return s
		}
	}
	s.pool = p.overdrawn()
	if !s.alone {
		for n := range p.Nodes {
			s.refusals = append(s.refusals, l.refusal(n, stuck))
		}
	}
	return s
}

// certain says that no search could succeed.
func (s *shortage) certain() bool { return s.alone || s.pool != nil }

// describe says what the waiting executors lack, as the end of a sentence that starts with them.
// Its figures are those of the cluster as it is, without the executors that found room.
func (s *shortage) describe() (status, advice string) {
	const forSlots = "Add slots or a supervisor, or kill a topology."
	const forOthers = "Add a supervisor that suits it, ask for less, or kill a topology."
	p := s.layout.p
	if len(p.Nodes) == 0 {
		return " for a slot: the cluster has no supervisor.", "Start a supervisor."
	}
	switch {
	case s.pool != nil && s.pool.short() >= 0:
		return ": " + s.poolLacksResource(), forOthers
	case s.pool != nil:
		return " for a slot: " + s.poolLacksSlots(), forSlots
	case s.alone && s.room == 0 && !slices.ContainsFunc(s.refusals, beyondSlots):
		return " for a slot: " + s.summary(), forSlots
	}
	id := p.Topology.Components[s.component].ID
	if !s.alone {
		return fmt.Sprintf(": each component has room, but no way was found to fit them together.%s "+
			"Beside the others, %s is refused by %s", s.pieces(s.resource()), id, s.summary()), forOthers
	}
	status = fmt.Sprintf(": %s needs %s", id, s.need())
	if s.room > 0 {
		status += fmt.Sprintf(" There is room for %d of its %d.", s.room, p.Missing[s.component])
	}
	return status + " Refused by " + s.summary(), forOthers
}

func beyondSlots(by rule) bool { return by > ruleDrained && by != ruleSlots }

// poolLacksResource and poolLacksSlots compare a pool's needs with what it has.
func (s *shortage) poolLacksResource() string {
	i := s.pool.short()
	return fmt.Sprintf("%s %s of %s, with %s free on %s.", s.poolNeeds(), amountOf(i, s.pool.need[i]),
		s.layout.p.cluster.resources[i], amountOf(i, s.pool.free[i]), s.poolNodes())
}

func (s *shortage) poolLacksSlots() string {
	settings := &s.layout.p.Topology.Settings
	why := fmt.Sprintf("of at most %.0f MB of heap", settings.MaxHeapMB)
	if settings.OneExecutorPerWorker {
		why = "of one executor"
	} else if settings.OneComponentPerWorker {
		why = "of one component"
	}
	open := words.Count(s.pool.slots, "slot") + " free"
	if settings.MaxWorkersPerHost > 0 {
		open += fmt.Sprintf(" within its limit of %d per host", settings.MaxWorkersPerHost)
	}
	return fmt.Sprintf("%s %s %s, with %s on %s.",
		s.poolNeeds(), words.Count(s.pool.workers, "worker"), why, open, s.poolNodes())
}

func (s *shortage) poolNeeds() string {
	p := s.layout.p
	var ids []string
	executors := 0
	for _, c := range s.pool.components {
		ids, executors = append(ids, p.Topology.Components[c].ID), executors+p.Missing[c]
	}
	if executors == p.MissingCount() {
		return "they need"
	}
	if len(ids) == 1 {
		return ids[0] + " needs"
	}
	return words.Some(ids) + " need"
}

// poolNodes names the pool's nodes, and says why the others do not count.
func (s *shortage) poolNodes() string {
	p := s.layout.p
	var hosts []string
	for _, n := range s.pool.nodes {
		hosts = append(hosts, p.Nodes[n].Host)
	}
	text := words.Some(slices.Compact(hosts))
	if len(hosts) == len(p.Nodes) {
		return text
	}
	l, states := NewLayout(p), []string{}
	for n := range p.Nodes {
		if _, inside := slices.BinarySearch(s.pool.nodes, n); inside {
			continue
		}
		c := s.pool.components[0]
		if state := l.state(l.refusal(n, c), c); !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	return text + ". The other supervisors are " + strings.Join(states, " or ")
}

// need says what the component needs and does not get, in whole sentences after "needs".
func (s *shortage) need() string {
	p, i := s.layout.p, s.resource()
	if i < 0 {
		return s.layout.wants(slices.Max(s.refusals), s.component) + "."
	}
	each := s.layout.firstNeed(s.component)[i]
	need := fmt.Sprintf("%s of %s", amountOf(i, each), p.cluster.resources[i])
	if s.room > 0 {
		return need + " for each executor." + s.pieces(i)
	}
	gap, host, exception := 0.0, "", ""
	for n, by := range s.refusals {
		free := max(0, p.Nodes[n].Free[i])
		switch {
		case by.closes():
		case free >= each:
			exception = ", except where something else is short"
		case host == "" || free > gap:
			gap, host = free, p.Nodes[n].Host
		}
	}
	return fmt.Sprintf("%s, and the largest gap is %s (%s)%s.%s", need, amountOf(i, gap), host, exception, s.pieces(i))
}

// resource is the one that most nodes cite against the component, or -1. Of equals it is the commoner kind.
func (s *shortage) resource() int {
	cited := make([]int, len(s.layout.p.cluster.resources))
	for _, by := range s.refusals {
		if by >= ruleResource {
			cited[by-ruleResource]++
		}
	}
	if slices.Max(cited) == 0 {
		return -1
	}
	return slices.Index(cited, slices.Max(cited))
}

// pieces is a sentence, after a space, if the nodes that cite the resource have enough of it between them, and one
// of them is large enough for an executor. Otherwise it is empty.
func (s *shortage) pieces(resource int) string {
	if resource < 0 {
		return ""
	}
	p, each := s.layout.p, s.layout.firstNeed(s.component)
	free, nodes, roomy := 0.0, 0, false
	for n, by := range s.refusals {
		if by == ruleResource+rule(resource) && p.Nodes[n].Free[resource] > 0 {
			free, nodes = free+p.Nodes[n].Free[resource], nodes+1
			roomy = roomy || p.cluster.capacity(n).Covers(each)
		}
	}
	if nodes < 2 || !roomy || free+rounding < p.Need(s.component)[resource]*float64(p.Missing[s.component]) {
		return ""
	}
	return fmt.Sprintf(" In all, %s of %s is free, but in pieces on %d supervisors.",
		amountOf(resource, free), p.cluster.resources[resource], nodes)
}

// firstNeed is the workerNeed for one executor of the component.
func (l *Layout) firstNeed(component int) Amounts {
	counts := slices.Clone(l.nothing)
	counts[component] = 1
	return l.p.cluster.workerNeed(l.p.tenant, counts)
}

func (c *cluster) capacity(node int) Amounts {
	n := &c.nodes[node]
	return c.resources.amounts(n.CPUPercent, n.MemoryMB, n.Generic)
}

// amountOf writes an amount with its resource's unit, and without what floating point added to it.
func amountOf(resource int, amount float64) string {
	text := strconv.FormatFloat(math.Round(amount*1000)/1000, 'f', -1, 64)
	switch resource {
	case CPU:
		return text + "%"
	case Memory:
		return text + " MB"
	default:
		return text
	}
}
