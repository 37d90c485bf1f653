package protocol

import (
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// encodeSettings leaves out the owners' guarantees and the priority strategy, which only the round's order depends on.
func encodeSettings(s *scheduler.Settings) *wire.Settings {
	return &wire.Settings{
		Strategy: s.Strategy, Packing: string(s.Packing), Seed: s.Seed, Evaluations: int64(s.Evaluations),
		MinWorkerHeapMb: s.MinWorkerHeapMB, MinWorkerCpuPercent: s.MinWorkerCPUPercent,
	}
}

func decodeSettings(m *wire.Settings) scheduler.Settings {
	return scheduler.Settings{
		Strategy: m.GetStrategy(), Packing: scheduler.Packing(m.GetPacking()), Seed: m.GetSeed(), Evaluations: int(m.GetEvaluations()),
		MinWorkerHeapMB: m.GetMinWorkerHeapMb(), MinWorkerCPUPercent: m.GetMinWorkerCpuPercent(),
	}
}
