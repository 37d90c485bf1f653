package consolidate

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

const (
	byModel, bySeries = "the forecast of its topologies' input", "the forecast of its own CPU"
	byPresent, byNone = "its present load", "having no worker"
	bytesPerMB        = 1 << 20
)

// survey starts from what each node was measured to do, and adds what the workers that count are expected to do more.
func (r *review) survey(counts func(*scheduler.Topology) bool) map[string]*node {
	byID, measured := map[string]*node{}, map[string]*scheduler.NodeLoad{}
	for i := range r.Measurements.Nodes {
		measured[r.Measurements.Nodes[i].Supervisor] = &r.Measurements.Nodes[i]
	}
	for i := range r.Snapshot.Supervisors {
		s := &r.Snapshot.Supervisors[i]
		n := r.measure(s, measured[s.ID])
		byID[s.ID], r.nodes = n, append(r.nodes, n)
	}
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if !counts(t) {
			continue
		}
		loads, modelled := r.workerLoads(t)
		for w, running := range t.Running() {
			n := byID[running.Supervisor]
			if n == nil {
				continue
			}
			n.taken, n.wasEmpty = n.taken+1, false
			if loads == nil {
				n.unknown = t.Name + " has no complete and settled figures from the metrics plugin"
				continue
			}
			outlook := r.Outlooks.Inputs[t.ID]
			switch {
			case !modelled:
				loads[w] = r.bySeries(n, loads[w])
			case outlook == nil:
				n.brief, n.basis = true, byPresent
			case n.basis == byNone:
				n.basis = map[bool]string{true: byModel, false: byPresent}[len(outlook.Points) > 0]
			}
			n.workers = append(n.workers, &worker{Worker: running, topology: t, load: loads[w].load})
			n.add(loads[w].load, 1)
			n.add(load{loads[w].counted, loads[w].counted}, -1)
		}
	}
	return byID
}

// measure has only the CPU that is not the workers'. Of the other resources, their part is not measured apart.
func (r *review) measure(s *scheduler.Supervisor, m *scheduler.NodeLoad) *node {
	n := &node{Supervisor: s, basis: byNone, wasEmpty: true, closed: s.Drained || s.Blacklisted}
	h := r.Record.Host(s.Host)
	if h != nil && h.Closed {
		n.closed = true
	}
	n.capacity = amounts{memory: s.MemoryMB, bandwidth: cmp.Or(s.LinkMBPerSec, r.settings.LinkMBPerSec)}
	measured := *s
	measured.Measured = r.Measurements.CPU[s.ID]
	capacity, known := measured.CapacityPercent()
	n.capacity[cpu] = capacity / 100
	if !known {
		n.unknown = "its CPU has been neither measured nor declared"
	} else if measured.Measured != nil {
		foreign := measured.Measured.UsedPercent
		for _, percent := range measured.Measured.Topologies {
			foreign -= percent
		}
		n.expected[cpu] = max(0, foreign) / 100
	}
	if m != nil {
		take := func(resource int, capacity, used *float64) {
			if capacity != nil && used != nil {
				n.capacity[resource], n.expected[resource] = *capacity, *used
			}
		}
		take(memory, m.MemoryMB, m.UsedMemoryMB)
		take(disk, m.DiskMB, m.UsedDiskMB)
		if m.SentMBPerSec != nil && m.ReceivedMBPerSec != nil {
			take(bandwidth, cmp.Or(m.LinkMBPerSec, &n.capacity[bandwidth]),
				new(max(*m.SentMBPerSec, *m.ReceivedMBPerSec)))
		}
	}
	for resource, name := range settings.Resources {
		if !slices.Contains(r.settings.JudgedBy, name) {
			n.capacity[resource] = 0
		}
	}
	n.most = n.expected
	return n
}

// workerLoad has, in counted, the part that its node's measurements hold already.
type workerLoad struct {
	load
	counted amounts
}

// workerLoads is nil unless every worker of the topology has reported. A load never falls below the present one.
func (r *review) workerLoads(t *scheduler.Topology) (loads []workerLoad, modelled bool) {
	measured := r.Measurements.Of(t.ID, r.Now)
	o := measured.Observation
	input, known := trends.Input(o)
	// A JIT at work is no load to move a worker for, and only the model can tell what remains without it.
	if !known || o.Source != scheduler.FromPlugin || !t.Complete() ||
		(!measured.Settled || o.Warming) && t.Costs == nil {
		return nil, false
	}
	cores := make(map[scheduler.Slot]*float64, len(o.Workers))
	for _, w := range o.Workers {
		if w.Cores != nil {
			cores[w.Slot] = new(*w.Cores - w.PollingCores)
		}
	}
	demands := make([]model.Demand, len(t.Workers))
	if t.Costs != nil {
		demands, _ = r.cluster.Demands(t.ID) // It runs whole.
	}
	soon, outlook := r.Now.Add(r.Config.Forecasting.Horizon+r.settings.WakeTime), r.Outlooks.Inputs[t.ID]
	expectedRate := max(input, outlook.Rise(soon))
	mostRate, componentOf := expectedRate, t.ComponentIndex()
	if outlook != nil {
		mostRate = max(mostRate, outlook.Most(soon, r.Now.Add(r.settings.Stay)))
	}
	for w, running := range t.Workers {
		if cores[running.Slot] == nil {
			return nil, false
		}
		d, now := demands[w], amounts{cpu: *cores[running.Slot]}
		c := t.Costs
		if c != nil && (!measured.Settled || o.Warming) {
			now[cpu] = min(now[cpu],
				d.CPUSecs*o.Rate+(c.WorkerCPUPercent+c.ExecutorCPUPercent*float64(len(running.Executors)))/100)
		}
		for _, e := range running.Executors {
			now[memory] += t.Components[componentOf[e]].Request.OnHeapMB +
				t.Components[componentOf[e]].Request.OffHeapMB
		}
		traffic := max(d.SentBytes, d.ReceivedBytes) / bytesPerMB
		at := func(rate float64) amounts {
			return amounts{
				cpu: max(0, now[cpu]+d.CPUSecs*(rate-o.Rate)), memory: now[memory], bandwidth: traffic * rate,
			}
		}
		loads = append(loads, workerLoad{load{at(expectedRate), at(mostRate)},
			amounts{memory: now[memory], bandwidth: traffic * o.Rate}})
	}
	return loads, t.Costs != nil
}

// bySeries lets a worker without a model grow as its node's CPU is forecast to.
func (r *review) bySeries(n *node, l workerLoad) workerLoad {
	outlook, soon := r.Outlooks.Nodes[n.ID], r.Now.Add(r.Config.Forecasting.Horizon+r.settings.WakeTime)
	if outlook == nil {
		n.brief, n.basis = true, byPresent
		return l
	}
	n.basis = bySeries
	if outlook.Last > 0 {
		l.expected[cpu] *= max(1, outlook.Rise(soon)/outlook.Last)
		l.most[cpu] *= outlook.Most(soon, r.Now.Add(r.settings.Stay)) / outlook.Last
	}
	return l
}
