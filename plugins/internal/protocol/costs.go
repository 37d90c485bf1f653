package protocol

import (
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

func encodeCosts(c *scheduler.Costs) *wire.Costs {
	if c == nil {
		return nil
	}
	m := &wire.Costs{
		Components: make(map[string]*wire.ComponentCost, len(c.Components)),
		SendMicros: c.SendMicros, ReceiveMicros: c.ReceiveMicros, MicrosPerKb: c.MicrosPerKB,
		DelayMicros: c.DelayMicros, Evenness: c.Evenness,
		WorkerCpuPercent: c.WorkerCPUPercent, ExecutorCpuPercent: c.ExecutorCPUPercent, WorkerHeapMb: c.WorkerHeapMB, Rough: c.Rough,
		Streams: each(c.Streams, func(s scheduler.StreamCost) *wire.StreamCost {
			return &wire.StreamCost{From: s.From, To: s.To, Stream: s.Stream, OutPerIn: s.OutPerIn, Bytes: s.Bytes, TaskShares: s.TaskShares}
		}),
	}
	for id, cost := range c.Components {
		m.Components[id] = &wire.ComponentCost{
			CpuMicros: cost.CPUMicros, BlockedMicros: cost.BlockedMicros, InputWeight: cost.InputWeight,
			HeldMicros: cost.HeldMicros, Concurrency: cost.Concurrency,
		}
	}
	return m
}

func decodeCosts(m *wire.Costs) *scheduler.Costs {
	if m == nil {
		return nil
	}
	c := &scheduler.Costs{
		Components: make(map[string]scheduler.ComponentCost, len(m.Components)),
		SendMicros: m.SendMicros, ReceiveMicros: m.ReceiveMicros, MicrosPerKB: m.MicrosPerKb,
		DelayMicros: m.DelayMicros, Evenness: m.Evenness,
		WorkerCPUPercent: m.WorkerCpuPercent, ExecutorCPUPercent: m.ExecutorCpuPercent, WorkerHeapMB: m.WorkerHeapMb, Rough: m.Rough,
		Streams: each(m.Streams, func(s *wire.StreamCost) scheduler.StreamCost {
			return scheduler.StreamCost{From: s.From, To: s.To, Stream: s.Stream, OutPerIn: s.OutPerIn, Bytes: s.Bytes, TaskShares: s.TaskShares}
		}),
	}
	for id, cost := range m.Components {
		c.Components[id] = scheduler.ComponentCost{
			CPUMicros: cost.GetCpuMicros(), BlockedMicros: cost.GetBlockedMicros(), InputWeight: cost.GetInputWeight(),
			HeldMicros: cost.GetHeldMicros(), Concurrency: cost.GetConcurrency(),
		}
	}
	return c
}
