package protocol

import (
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

func encodeTopology(t *scheduler.Topology) *wire.Topology {
	s := &t.Settings
	m := &wire.Topology{
		Id: t.ID, Name: t.Name, Owner: t.Owner, Priority: int64(t.Priority), LaunchTimeSecs: t.LaunchTimeSecs,
		RequestedWorkers: int32(t.RequestedWorkers), Components: each(t.Components, encodeComponent),
		Workers: each(t.Workers, encodeWorker), Previous: each(t.Previous, encodeWorker), Rebalancing: t.Rebalancing,
		OwnResize: t.OwnResize, Costs: encodeCosts(t.Costs),
		Settings: &wire.TopologySettings{
			Strategy: s.Strategy, UniformShuffle: s.UniformShuffle, PartitionedInput: s.PartitionedInput, Distribution: string(s.Distribution),
			MaxWorkersPerHost: int32(s.MaxWorkersPerHost), Pinned: s.Pinned, FavoredHosts: s.FavoredHosts, UnfavoredHosts: s.UnfavoredHosts,
			MaxHeapMb: s.MaxHeapMB, OneExecutorPerWorker: s.OneExecutorPerWorker, OneComponentPerWorker: s.OneComponentPerWorker,
			SubmittedWorkers: int32(s.SubmittedWorkers), MaxSpoutPending: int32(s.MaxSpoutPending),
			AckersPerWorker: int32(s.AckersPerWorker),
		},
	}
	if t.CutAfter != nil {
		m.CutAfter = new(int64(*t.CutAfter))
	}
	return m
}

func decodeTopology(m *wire.Topology) *scheduler.Topology {
	s := m.GetSettings()
	t := &scheduler.Topology{
		ID: m.GetId(), Name: m.GetName(), Owner: m.GetOwner(), Priority: int(m.GetPriority()), LaunchTimeSecs: m.GetLaunchTimeSecs(),
		RequestedWorkers: int(m.GetRequestedWorkers()), Components: each(m.GetComponents(), decodeComponent),
		Workers: each(m.GetWorkers(), decodeWorker), Previous: each(m.GetPrevious(), decodeWorker), Rebalancing: m.GetRebalancing(),
		OwnResize: m.GetOwnResize(), Costs: decodeCosts(m.GetCosts()),
		Settings: scheduler.TopologySettings{
			Strategy: s.GetStrategy(), UniformShuffle: s.GetUniformShuffle(), PartitionedInput: s.GetPartitionedInput(),
			Distribution: scheduler.Distribution(s.GetDistribution()), MaxWorkersPerHost: int(s.GetMaxWorkersPerHost()), Pinned: s.GetPinned(),
			FavoredHosts: s.GetFavoredHosts(), UnfavoredHosts: s.GetUnfavoredHosts(), MaxHeapMB: s.GetMaxHeapMb(),
			OneExecutorPerWorker: s.GetOneExecutorPerWorker(), OneComponentPerWorker: s.GetOneComponentPerWorker(),
			SubmittedWorkers: int(s.GetSubmittedWorkers()), MaxSpoutPending: int(s.GetMaxSpoutPending()),
			AckersPerWorker: int(s.GetAckersPerWorker()),
		},
	}
	if m != nil && m.CutAfter != nil {
		t.CutAfter = new(int(*m.CutAfter))
	}
	return t
}

func encodeComponent(c scheduler.Component) *wire.Component {
	r := &c.Request
	return &wire.Component{
		Id: c.ID, Kind: string(c.Kind), Executors: encodeExecutors(c.Executors),
		Request: &wire.Request{
			CpuPercent: r.CPUPercent, OnHeapMb: r.OnHeapMB, OffHeapMb: r.OffHeapMB, Generic: encodeAmounts(r.Generic),
			DeclaredCpu: r.DeclaredCPU, DeclaredMemory: r.DeclaredMemory,
			Shared: each(r.Shared, func(s scheduler.SharedMemory) *wire.SharedMemory {
				return &wire.SharedMemory{Name: s.Name, OnHeapMb: s.OnHeapMB, OffHeapWorkerMb: s.OffHeapWorkerMB, OffHeapNodeMb: s.OffHeapNodeMB}
			}),
		},
		Inputs: each(c.Inputs, func(in scheduler.Input) *wire.Input {
			return &wire.Input{From: in.From, Stream: in.Stream, Grouping: string(in.Grouping)}
		}),
		Rules: &wire.Rules{
			RequiredTags: c.Rules.RequiredTags, ForbiddenTags: c.Rules.ForbiddenTags, Incompatible: c.Rules.Incompatible,
			MaxPerNode: int32(c.Rules.MaxPerNode),
		},
	}
}

func decodeComponent(m *wire.Component) scheduler.Component {
	r, rules := m.GetRequest(), m.GetRules()
	return scheduler.Component{
		ID: m.GetId(), Kind: scheduler.Kind(m.GetKind()), Executors: decodeExecutors(m.GetExecutors()),
		Request: scheduler.Request{
			CPUPercent: r.GetCpuPercent(), OnHeapMB: r.GetOnHeapMb(), OffHeapMB: r.GetOffHeapMb(), Generic: decodeAmounts(r.GetGeneric()),
			DeclaredCPU: r.GetDeclaredCpu(), DeclaredMemory: r.GetDeclaredMemory(),
			Shared: each(r.GetShared(), func(s *wire.SharedMemory) scheduler.SharedMemory {
				return scheduler.SharedMemory{
					Name: s.GetName(), OnHeapMB: s.GetOnHeapMb(), OffHeapWorkerMB: s.GetOffHeapWorkerMb(), OffHeapNodeMB: s.GetOffHeapNodeMb(),
				}
			}),
		},
		Inputs: each(m.GetInputs(), func(in *wire.Input) scheduler.Input {
			return scheduler.Input{From: in.GetFrom(), Stream: in.GetStream(), Grouping: scheduler.Grouping(in.GetGrouping())}
		}),
		Rules: scheduler.Rules{
			RequiredTags: rules.GetRequiredTags(), ForbiddenTags: rules.GetForbiddenTags(), Incompatible: rules.GetIncompatible(),
			MaxPerNode: int(rules.GetMaxPerNode()),
		},
	}
}
