package protocol

import (
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// MostScalingBytes is more than any valid answer to a sizing takes.
const MostScalingBytes = 1 << 20

// EncodeSizing has all of it, as a scaler is asked too seldom for its size to matter.
func EncodeSizing(s *scheduler.Sizing) *wire.Sizing {
	t, r := &s.Tuning, &s.Tuning.Rules
	return &wire.Sizing{
		Settings: encodeSettings(&s.Settings), Topology: encodeTopology(s.Topology), Demand: s.Demand, LatencyMillis: s.LatencyMillis,
		Supervisors: each(s.Supervisors, func(sup scheduler.Supervisor) *wire.Supervisor {
			return encodeSupervisor(scheduler.Node{Supervisor: &sup})
		}),
		Least: encodeSize(s.Least), Most: encodeSize(s.Most), Readings: each(s.Readings, encodeReading),
		Tuning: &wire.Tuning{
			Utilization: t.Utilization, Low: t.Low, High: t.High, ExecutorsPerWorker: int32(t.ExecutorsPerWorker), FailShare: t.FailShare,
			Rules: &wire.RuleTuning{Rise: r.Rise, Fall: r.Fall, Severity: int32(r.Severity), Capacity: r.Capacity, IdleCapacity: r.IdleCapacity},
		},
		Trials: each(s.Trials, func(t scheduler.Trial) *wire.Trial {
			return &wire.Trial{Size: encodeSize(t.Size), Rate: t.Rate, BusyMillis: encodeAmounts(t.BusyMillis)}
		}),
	}
}

// DecodeSizing undoes EncodeSizing.
func DecodeSizing(m *wire.Sizing) *scheduler.Sizing {
	t, r := m.GetTuning(), m.GetTuning().GetRules()
	return &scheduler.Sizing{
		Settings: decodeSettings(m.Settings), Topology: decodeTopology(m.Topology), Demand: m.Demand, LatencyMillis: m.LatencyMillis,
		Supervisors: each(m.Supervisors, func(sup *wire.Supervisor) scheduler.Supervisor { return *decodeSupervisor(sup).Supervisor }),
		Least:       decodeSize(m.Least), Most: decodeSize(m.Most), Readings: each(m.Readings, decodeReading),
		Tuning: scheduler.Tuning{
			Utilization: t.GetUtilization(), Low: t.GetLow(), High: t.GetHigh(), ExecutorsPerWorker: int(t.GetExecutorsPerWorker()),
			FailShare: t.GetFailShare(),
			Rules: scheduler.RuleTuning{
				Rise: r.GetRise(), Fall: r.GetFall(), Severity: int(r.GetSeverity()), Capacity: r.GetCapacity(), IdleCapacity: r.GetIdleCapacity(),
			},
		},
		Trials: each(m.Trials, func(t *wire.Trial) scheduler.Trial {
			return scheduler.Trial{Size: decodeSize(t.Size), Rate: t.Rate, BusyMillis: decodeAmounts(t.BusyMillis)}
		}),
	}
}

// EncodeScaling is a scaler's answer as a reply.
func EncodeScaling(s scheduler.Scaling) *wire.Scaling {
	return &wire.Scaling{Size: encodeSize(s.Size), Reasons: sentences(s.Reasons)}
}

// DecodeScaling undoes EncodeScaling.
func DecodeScaling(m *wire.Scaling) scheduler.Scaling {
	return scheduler.Scaling{Size: decodeSize(m.Size), Reasons: sentences(m.Reasons)}
}

func encodeSize(s scheduler.Size) *wire.Size {
	m := &wire.Size{Workers: narrow(s.Workers), Executors: make(map[string]int32, len(s.Executors)), MaxSpoutPending: narrow(s.MaxSpoutPending)}
	for id, n := range s.Executors {
		m.Executors[id] = narrow(n)
	}
	return m
}

func decodeSize(m *wire.Size) scheduler.Size {
	s := scheduler.Size{Workers: int(m.GetWorkers()), Executors: map[string]int{}, MaxSpoutPending: int(m.GetMaxSpoutPending())}
	for id, n := range m.GetExecutors() {
		s.Executors[id] = int(n)
	}
	return s
}

func encodeReading(r scheduler.Reading) *wire.Reading {
	return &wire.Reading{
		Rate: r.Rate, FailRate: r.FailRate, LatencyMillis: r.LatencyMillis, InputRate: r.InputRate, Lag: r.Lag,
		Saturated: r.Saturated, CpuBound: r.CPUBound,
		Components: each(r.Components, func(c scheduler.ComponentReading) *wire.ComponentReading {
			return &wire.ComponentReading{Rate: c.Rate, MeanCapacity: c.MeanCapacity, MaxCapacity: c.MaxCapacity, Partitions: int32(c.Partitions)}
		}),
	}
}

func decodeReading(m *wire.Reading) scheduler.Reading {
	return scheduler.Reading{
		Rate: m.Rate, FailRate: m.FailRate, LatencyMillis: m.LatencyMillis, InputRate: m.InputRate, Lag: m.Lag,
		Saturated: m.Saturated, CPUBound: m.CpuBound,
		Components: each(m.Components, func(c *wire.ComponentReading) scheduler.ComponentReading {
			return scheduler.ComponentReading{Rate: c.Rate, MeanCapacity: c.MeanCapacity, MaxCapacity: c.MaxCapacity, Partitions: int(c.Partitions)}
		}),
	}
}
