package optimizer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/scheduler"
)

// Plan runs one round and records it. One that a later round has overtaken leaves no trace:
// the shim has given up on it.
func (o *Optimizer) Plan(request *exchange.Request) (reply exchange.Reply, err error) {
	o.mutex.Lock()
	o.rounds++
	number, began := o.rounds, o.options.Now()
	o.mutex.Unlock()

	round := o.strategies(began, request.Deadline)
	v := o.viewOf(request, round, began)
	last, _ := o.path.View()
	var warnings []string
	if !o.ifLatest(number, func() { reply.Record, warnings = o.path.Enter(v, request) }) {
		return reply, errors.New("a later round has begun")
	}
	holdUnexplainedLosses(v.Snapshot, last.Snapshot)
	warnings = slices.Concat(markDuplicates(v), v.Config.Problems, warnings, warningsAbout(v))

	// Searches end at half time. The rest is for the topologies still to place, and for the reply.
	searchEnds := began.Add(request.Deadline.Sub(began) / 2)
	round.Expired = func() bool { return !o.options.Now().Before(searchEnds) }
	v.Plan, err = round.Run(v.Snapshot)
	if err != nil {
		return exchange.Reply{}, err
	}
	o.ifLatest(number, func() { o.finish(v, request, warnings) })
	reply.Plan, reply.Warnings, reply.Presets = v.Plan, o.server.Warnings(warnings), o.path.Presets(v)
	return reply, nil
}

func (o *Optimizer) ifLatest(round int, do func()) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if round == o.rounds {
		do()
	}
	return round == o.rounds
}

func (o *Optimizer) finish(v action.View, request *exchange.Request, warnings []string) {
	took := o.options.Now().Sub(v.Began)
	o.history.Add(o.history.Journal.Record(history.Round{
		Request: request, Snapshot: v.Snapshot.Replayable(v.Plan), Plan: v.Plan, Warnings: warnings,
		Began: v.Began, Took: took,
	})...)
	o.server.CountRound(took)
	o.path.Finish(v)
	select {
	case o.roundEnded <- struct{}{}:
	default:
	}
}

// strategies is the round of the options, with the plugins that are installed now.
func (o *Optimizer) strategies(began, deadline time.Time) scheduler.Round {
	round := o.options.Round
	if o.options.Plugins != nil {
		round.Strategies = o.options.Plugins.Strategies(began, deadline)
		maps.Copy(round.Strategies, o.options.Round.Strategies)
	}
	return round
}

func (o *Optimizer) viewOf(request *exchange.Request, round scheduler.Round, began time.Time) action.View {
	names := slices.Sorted(maps.Keys(round.Strategies))
	config := settings.Parse(settings.Source{Values: request.Settings, Strategies: names})
	s := &scheduler.Snapshot{Settings: config.Round, Supervisors: request.Supervisors, Topologies: request.Topologies}
	// Naming both in the snapshot lets it replay under a release with other defaults.
	s.Settings.Strategy = cmp.Or(s.Settings.Strategy, round.Default)
	s.Settings.Evaluations = cmp.Or(s.Settings.Evaluations, scheduler.DefaultEvaluations)
	s.Settings.Guarantees = request.Guarantees
	var placedBy string
	if request.Shadow != nil && request.Shadow.PlacesOnly {
		placedBy = request.Shadow.Class
		config.Relocate, config.RelocateCeiling, config.Consolidation.Mode = scheduler.Off, scheduler.Off, scheduler.Off
	}
	for i := range s.Topologies {
		config.Limit(&s.Topologies[i].Settings)
	}
	hideUnknownNames(s, &config, round.Strategies, o.scalers())
	// A plugin gets as long for a what-if as for a round.
	allowed := request.Deadline.Sub(began)
	return action.View{
		Snapshot: s, Config: &config, Measurements: o.telemetry.Latest(), Began: began, Now: began,
		Nimbus: request.Nimbus, NimbusUser: request.NimbusUser, Relay: request.Relay,
		ReportSecrets: request.ReportSecrets, PlacedBy: placedBy, WorkerUser: request.WorkerUser,
		Tunables: request.Tunables, NimbusTunables: request.NimbusTunables, Validates: request.Validates,
		Strategies: func() scheduler.Round { return o.strategies(o.options.Now(), o.options.Now().Add(allowed)) },
	}
}

// holdUnexplainedLosses spares the survivors for one round where it is unknown which workers a topology has lost, as
// after a failover. One may only have timed out, and then its slot is back in the next round.
func holdUnexplainedLosses(s, last *scheduler.Snapshot) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if t.Complete() || len(t.Workers) == 0 || len(t.Previous) > 0 {
			continue
		}
		before := cmp.Or(last, &scheduler.Snapshot{}).Find(t.ID)
		if before == nil || scheduler.CountExecutors(before.Workers) != scheduler.CountExecutors(t.Workers) {
			s.Holds = append(s.Holds,
				scheduler.Hold{Topology: t.ID, Cause: "Nimbus may be hiding a dead worker's port"})
		}
	}
}
