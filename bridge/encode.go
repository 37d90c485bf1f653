package bridge

import (
	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

func wirePlan(reply exchange.Reply) *wire.Plan {
	plan := &wire.Plan{Decisions: each(reply.Plan.Decisions, wireDecision), Warnings: reply.Warnings}
	plan.Presets = wirePresets(reply.Presets)
	if reply.Record != "" {
		plan.Record = &reply.Record
	}
	return plan
}

func wirePresets(p exchange.Presets) *wire.Presets {
	return &wire.Presets{
		ActsUnasked: p.ActsUnasked, ActsIfAsked: p.ActsIfAsked, Equipped: p.Equipped,
		ScalesUnasked: &p.ScalesUnasked, ScalesIfAsked: &p.ScalesIfAsked,
		Known: each(p.Known, func(known exchange.Preset) *wire.Preset { return new(wire.Preset(known)) }),
	}
}

func wireDecision(d scheduler.Decision) *wire.Decision {
	return &wire.Decision{
		Topology: d.Topology, Start: each(d.Start, wireWorker), Waiting: int32(d.Waiting),
		Strategy: d.Strategy, Status: d.Status, Reasons: d.Reasons,
		Stop: each(d.Stop, func(s scheduler.Stop) *wire.Stop {
			return &wire.Stop{Supervisor: s.Supervisor, Port: int32(s.Port), ActionId: s.ActionID}
		}),
	}
}

func wireWorker(w scheduler.Worker) *wire.Worker {
	return &wire.Worker{Supervisor: w.Supervisor, Port: int32(w.Port), Executors: wireExecutors(w.Executors)}
}
