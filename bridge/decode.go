package bridge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

var (
	kinds = map[wire.Kind]scheduler.Kind{wire.Kind_SPOUT: scheduler.Spout, wire.Kind_BOLT: scheduler.Bolt}

	groupings = map[wire.Grouping]scheduler.Grouping{
		wire.Grouping_SHUFFLE: scheduler.Shuffle, wire.Grouping_LOCAL_OR_SHUFFLE: scheduler.LocalOrShuffle,
		wire.Grouping_FIELDS: scheduler.Fields, wire.Grouping_GLOBAL: scheduler.Global, wire.Grouping_ALL: scheduler.All,
		wire.Grouping_NONE: scheduler.None, wire.Grouping_DIRECT: scheduler.Direct,
	}
)

func each[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// names makes an empty list nil, as it is in a snapshot that was read from a file.
func names(list []string) []string { return each(list, func(name string) string { return name }) }

func requestFrom(round *wire.Round, began time.Time) *exchange.Request {
	request := &exchange.Request{
		Nimbus:      round.GetNimbus(),
		NimbusUser:  round.GetNimbusUser(),
		WorkerUser:  round.GetWorkerUser(),
		Settings:    round.Settings,
		Supervisors: each(round.Supervisors, supervisorFrom),
		Topologies:  each(round.Topologies, topologyFrom),
		Deadline:    began.Add(time.Duration(round.WaitMillis) * time.Millisecond),
		Fallbacks:   round.Fallbacks,
		Record:      round.GetRecord(),
		RecordStale: round.GetRecordStale(),
		Tunables:    make(map[string]map[string]string, len(round.Topologies)), NimbusTunables: round.Tunables,
		Validates: round.GetValidates(), ReportSecrets: map[string]string{},
		Notes: each(round.Notes, func(n *wire.Note) exchange.Note {
			return exchange.Note{Topology: n.Topology, Time: time.UnixMilli(n.UnixMillis), Text: n.Text}
		}),
	}
	for _, t := range round.Topologies {
		request.Tunables[t.ID] = t.Tunables
		if t.GetReportSecret() != "" {
			request.ReportSecrets[t.ID] = t.GetReportSecret()
		}
	}
	for owner, g := range round.Guarantees {
		if request.Guarantees == nil {
			request.Guarantees = map[string]scheduler.Guarantee{}
		}
		var a amounts
		request.Guarantees[owner] = scheduler.Guarantee{
			CPUPercent: a.one(g.CpuPercent), MemoryMB: a.one(g.MemoryMb), Generic: a.all(g.Generic),
		}
	}
	if shadow := round.Shadow; shadow != nil {
		request.Shadow = &exchange.Shadow{
			Class: shadow.SchedulerClass, PlacesOnly: shadow.GetPlacesOnly(), Workers: map[string][]scheduler.Worker{},
		}
		for id, workers := range shadow.Workers {
			request.Shadow.Workers[id] = each(workers, workerFrom)
		}
	}
	return request
}

func supervisorFrom(s *wire.Supervisor) scheduler.Supervisor {
	var a amounts
	return scheduler.Supervisor{
		ID: s.ID, Host: cmp.Or(s.Host, s.ID), Rack: s.Rack,
		Ports:      each(s.Ports, func(port int32) int { return int(port) }),
		CPUPercent: a.one(s.CpuPercent), MemoryMB: a.one(s.MemoryMb), Generic: a.all(s.Generic),
		Blacklisted: s.Blacklisted, Greylisted: s.Greylisted, Tags: names(s.Tags),
	}
}

func topologyFrom(t *wire.Topology) scheduler.Topology {
	partitioned := slices.ContainsFunc(t.Components, (*wire.Component).GetPartitioned)
	topology := scheduler.Topology{
		ID: t.ID, Name: cmp.Or(t.Name, t.ID), Owner: t.Owner, Priority: int(t.Priority), LaunchTimeSecs: t.LaunchTimeSecs,
		RequestedWorkers: int(t.RequestedWorkers), Settings: settings.ParseTopology(t.Settings, partitioned),
		Workers: each(t.Workers, workerFrom), Previous: each(t.Previous, workerFrom), Rebalancing: t.Rebalancing,
	}
	topology.Settings.MaxHeapMB = new(amounts).one(t.MaxHeapMb)
	topology.Settings.Problems = append(topology.Settings.Problems, t.Problems...)
	topology.Components = each(t.Components, func(c *wire.Component) scheduler.Component {
		component, problems := componentFrom(c)
		topology.Settings.Problems = append(topology.Settings.Problems, problems...)
		return component
	})
	topology.Recast()
	return topology
}

func componentFrom(c *wire.Component) (component scheduler.Component, problems []string) {
	var a amounts
	r, rules := cmp.Or(c.Request, &wire.Request{}), cmp.Or(c.Rules, &wire.Rules{})
	component = scheduler.Component{
		ID: c.ID, Kind: cmp.Or(kinds[c.Kind], scheduler.System), Executors: executorsFrom(c.Executors),
		Request: scheduler.Request{
			CPUPercent: a.one(r.CpuPercent), OnHeapMB: a.one(r.OnHeapMb), OffHeapMB: a.one(r.OffHeapMb), Generic: a.all(r.Generic),
			DeclaredCPU: r.DeclaredCpu, DeclaredMemory: r.DeclaredMemory,
			Shared: each(r.Shared, func(m *wire.SharedMemory) scheduler.SharedMemory {
				return scheduler.SharedMemory{
					Name: m.Name, OnHeapMB: a.one(m.OnHeapMb), OffHeapWorkerMB: a.one(m.OffHeapWorkerMb), OffHeapNodeMB: a.one(m.OffHeapNodeMb),
				}
			}),
		},
		Rules: scheduler.Rules{
			RequiredTags: names(rules.RequiredTags), ForbiddenTags: names(rules.ForbiddenTags),
			Incompatible: names(rules.Incompatible), MaxPerNode: max(0, int(rules.MaxPerNode)),
		},
		Inputs: each(c.Inputs, func(in *wire.Input) scheduler.Input {
			return scheduler.Input{From: in.Source, Stream: in.Stream, Grouping: cmp.Or(groupings[in.Grouping], scheduler.Custom)}
		}),
	}
	if len(c.Settings) > 0 {
		problems = settings.CheckComponent(c.ID, c.Settings)
	}
	if a.absurd {
		problems = append(problems, fmt.Sprintf("Took a negative or absurd resource request of %s as zero.", c.ID))
	}
	return component, problems
}

func workerFrom(w *wire.Worker) scheduler.Worker {
	return scheduler.Worker{
		Slot:      scheduler.Slot{Supervisor: w.Supervisor, Port: int(w.Port)},
		Executors: executorsFrom(w.Executors),
	}
}

// amounts replaces figures that cannot be amounts. Storm does not check what a component
// requests, and one owner's mistake must not invalidate the round for everyone.
type amounts struct{ absurd bool }

func (a *amounts) one(amount float64) float64 {
	// Far above any machine, yet low enough that sums stay finite.
	const most = 1e15
	if amount < 0 || amount > most || math.IsNaN(amount) {
		a.absurd = true
		return 0
	}
	return amount
}

func (a *amounts) all(byName map[string]float64) map[string]float64 {
	var kept map[string]float64
	for name, amount := range byName {
		if amount = a.one(amount); amount > 0 {
			if kept == nil {
				kept = map[string]float64{}
			}
			kept[name] = amount
		}
	}
	return kept
}
