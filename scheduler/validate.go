package scheduler

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Validate returns the first contradiction in the snapshot, such as an executor in two workers.
func (s *Snapshot) Validate() error {
	if err := s.Settings.validate(); err != nil {
		return err
	}
	for _, m := range s.Moves {
		if m.ActionID == "" {
			return fmt.Errorf("the move from %s:%d has no action id", m.From.Supervisor, m.From.Port)
		}
	}
	if slices.ContainsFunc(s.Rearrangements, func(r Rearrangement) bool { return r.ActionID == "" }) {
		return errors.New("a rearrangement has no action id")
	}
	supervisors := make(map[string]bool, len(s.Supervisors))
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		if err := errors.Join(claimID(supervisors, sup.ID), sup.validate(), sup.Measured.validate()); err != nil {
			return fmt.Errorf("supervisor %q: %w", sup.ID, err)
		}
	}
	topologies := make(map[string]bool, len(s.Topologies))
	used := map[Slot]bool{}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		err := errors.Join(claimID(topologies, t.ID), t.validateGraph(), t.Settings.validate(), t.Costs.Validate(), t.validateWorkers(used))
		if err != nil {
			return fmt.Errorf("topology %q: %w", t.ID, err)
		}
	}
	return nil
}

func (s *Settings) validate() error {
	if p := s.Packing; p != "" && p != PackWorkers && p != PackResources {
		return fmt.Errorf("packing %q is not %q or %q", p, PackWorkers, PackResources)
	}
	known := []PriorityStrategy{PriorityDefault, PriorityFIFO, PriorityGeneric}
	if p := s.PriorityStrategy; p != "" && !slices.Contains(known, p) {
		return fmt.Errorf("priority_strategy %q is not one of %q", p, known)
	}
	if s.Evaluations < 0 {
		return fmt.Errorf("evaluations is %d, below zero", s.Evaluations)
	}
	amounts := []float64{s.MinWorkerHeapMB, s.MinWorkerCPUPercent}
	for _, g := range s.Guarantees {
		amounts = append(amounts, g.CPUPercent, g.MemoryMB)
		amounts = slices.AppendSeq(amounts, maps.Values(g.Generic))
	}
	if err := validateAmounts(nil, amounts...); err != nil {
		return fmt.Errorf("settings: %w", err)
	}
	return nil
}

func (s *TopologySettings) validate() error {
	if d := s.Distribution; d != "" && d != Spread && d != Pack {
		return fmt.Errorf("distribution %q is not %q or %q", d, Spread, Pack)
	}
	if s.AckersPerWorker < 0 {
		return fmt.Errorf("ackers_per_worker is %d, below zero", s.AckersPerWorker)
	}
	if s.MaxWorkersPerHost < 0 {
		return fmt.Errorf("max_workers_per_host is %d, below zero", s.MaxWorkersPerHost)
	}
	return validateAmounts(nil, s.MaxHeapMB)
}

func (m *MeasuredCPU) validate() error {
	if m == nil {
		return nil
	}
	return validateAmounts(m.Topologies, m.CapacityPercent, m.UsedPercent)
}

func claimID(seen map[string]bool, id string) error {
	if id == "" {
		return errors.New("it has no id")
	}
	if seen[id] {
		return errors.New("its id appears twice")
	}
	seen[id] = true
	return nil
}

func (s *Supervisor) validate() error {
	ports := s.Ports
	if !slices.IsSorted(ports) {
		ports = slices.Sorted(slices.Values(ports))
	}
	for i := 1; i < len(ports); i++ {
		if ports[i] == ports[i-1] {
			return fmt.Errorf("port %d appears twice", ports[i])
		}
	}
	return validateAmounts(s.Generic, s.CPUPercent, s.MemoryMB, s.LinkMBPerSec)
}

func validateAmounts(generic map[string]float64, amounts ...float64) error {
	for _, amount := range generic {
		amounts = append(amounts, amount)
	}
	for _, amount := range amounts {
		if amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
			return fmt.Errorf("%v is not an amount of a resource", amount)
		}
	}
	return nil
}

func (t *Topology) validateGraph() error {
	if t.Name == "" {
		return errors.New("it has no name")
	}
	ids := make(map[string]bool, len(t.Components))
	for i := range t.Components {
		c := &t.Components[i]
		if err := errors.Join(claimID(ids, c.ID), c.validate()); err != nil {
			return fmt.Errorf("component %q: %w", c.ID, err)
		}
	}
	return nil
}

func (c *Component) validate() error {
	if c.Kind != Spout && c.Kind != Bolt && c.Kind != System {
		return fmt.Errorf("kind %q is not spout, bolt or system", c.Kind)
	}
	groupings := []Grouping{Shuffle, LocalOrShuffle, Fields, Global, All, None, Direct, Custom}
	for _, in := range c.Inputs {
		if !slices.Contains(groupings, in.Grouping) {
			return fmt.Errorf("grouping %q is not one of %v", in.Grouping, groupings)
		}
	}
	for _, e := range c.Executors {
		if e.Tasks() < 1 {
			return fmt.Errorf("executor %s ends before it starts", e)
		}
	}
	if c.Rules.MaxPerNode < 0 {
		return fmt.Errorf("max_per_node is %d, below zero", c.Rules.MaxPerNode)
	}
	amounts := []float64{c.Request.CPUPercent, c.Request.OnHeapMB, c.Request.OffHeapMB}
	for _, region := range c.Request.Shared {
		amounts = append(amounts, region.OnHeapMB, region.OffHeapWorkerMB, region.OffHeapNodeMB)
	}
	return validateAmounts(c.Request.Generic, amounts...)
}

func (t *Topology) validateWorkers(used map[Slot]bool) error {
	index, placed := newExecutorIndex(t), make([]bool, t.ExecutorCount())
	if index.repeats {
		return errors.New("an executor appears twice among its components")
	}
	if t.Rebalancing && len(t.Workers) > 0 {
		return errors.New("a rebalancing topology lists its workers under previous, not workers")
	}
	for _, w := range t.Workers {
		if used[w.Slot] {
			return fmt.Errorf("slot %s:%d holds two workers", w.Supervisor, w.Port)
		}
		used[w.Slot] = true
		if e, ok := index.mark(placed, &w); !ok {
			return fmt.Errorf("executor %s in %s:%d is unknown or in two workers", e, w.Supervisor, w.Port)
		}
	}
	return nil
}
