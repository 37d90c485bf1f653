package scheduler

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// move carries out one move, or says why the worker stays. It returns the worker that took over.
func (c *cluster) move(t *tenant, m Move) (Worker, error) {
	i := slices.IndexFunc(t.workers, func(w Worker) bool { return w.Slot == m.From })
	switch {
	case i < 0:
		return Worker{}, errors.New("no such worker runs")
	case c.pinned(t, m.From):
		return Worker{}, errors.New("the topology is pinned")
	}
	before, counts := t.workers, t.counts(t.workers[i].Executors)
	rest := slices.Delete(slices.Clone(before), i, i+1)
	c.assign(t, rest)
	p := c.problem(t)
	p.Missing = counts
	node, err := destination(p, m.From.Supervisor)
	if err != nil {
		c.assign(t, before)
		return Worker{}, err
	}
	slot, _ := c.openSlot(t, c.nodes[node].ID, nil)
	moved := Worker{Slot: slot, Executors: before[i].Executors}
	c.assign(t, append(rest, moved))
	return moved, nil
}

// pinned says whether the owner's pin keeps the worker in the slot from moving.
func (c *cluster) pinned(t *tenant, slot Slot) bool {
	n, listed := c.position[slot.Supervisor]
	return t.Settings.Pinned && (!listed || !slices.Contains(c.forced, c.nodes[n].Host))
}

// destination is the best node on which one new worker takes all the missing executors.
func destination(p *Problem, from string) (int, error) {
	l := NewLayout(p)
	nodes := l.usableNodes()
	slices.SortStableFunc(nodes, l.CompareNodes)
	w, refused := -1, map[string]bool{}
	for _, node := range nodes {
		if p.Nodes[node].ID == from {
			continue
		}
		if p.Nodes[node].Unsteady {
			refused["unsteady"] = true
			continue
		}
		if w < 0 {
			w = l.Open(node)
		}
		l.Relocate(w, node)
		component, by := l.fill(w, p.Missing)
		if by == noRule {
			return node, nil
		}
		refused[l.state(by, component)] = true
	}
	if len(refused) == 0 {
		return 0, errors.New("no supervisor has a free slot with room for it")
	}
	return 0, fmt.Errorf("every supervisor with a free slot is %s", strings.Join(slices.Sorted(maps.Keys(refused)), ", or "))
}
