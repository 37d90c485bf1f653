// Package optimizer runs the rounds that the shim asks for, and remembers enough of them to explain itself.
package optimizer

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/scheduler"
)

// Options are what an optimizer is made of. All are required.
type Options struct {
	Round scheduler.Round
	Now   func() time.Time
	Log   *slog.Logger
}

// Optimizer is safe for use from several goroutines.
type Optimizer struct {
	options Options
	journal *journal.Journal
	orders  orders

	mutex       sync.Mutex
	ownWarnings []string
}

// New returns an optimizer that has seen no round.
func New(options Options) *Optimizer {
	return &Optimizer{options: options, journal: journal.New(options.Now())}
}

// Warn adds a problem of the process itself to its status and to Nimbus's log.
func (o *Optimizer) Warn(warning string) {
	o.options.Log.Warn(warning)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.ownWarnings = append(o.ownWarnings, warning)
}

func (o *Optimizer) withOwnWarnings(others []string) []string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.Concat(o.ownWarnings, others)
}

// Plan runs one round and records it.
func (o *Optimizer) Plan(request *exchange.Request) (exchange.Reply, error) {
	began := o.options.Now()
	round := o.options.Round
	config := settings.Parse(settings.Source{Values: request.Settings, Strategies: slices.Sorted(maps.Keys(round.Strategies))})
	snapshot := &scheduler.Snapshot{Settings: config.Round, Supervisors: request.Supervisors, Topologies: request.Topologies}
	// Naming both in the snapshot lets it replay under a release with other defaults.
	snapshot.Settings.Strategy = cmp.Or(snapshot.Settings.Strategy, round.Default)
	snapshot.Settings.Evaluations = cmp.Or(snapshot.Settings.Evaluations, scheduler.DefaultEvaluations)
	snapshot.Settings.Guarantees = request.Guarantees
	for i := range snapshot.Topologies {
		config.Limit(&snapshot.Topologies[i].Settings)
	}
	nextRecord, recordWarnings := o.orders.enter(snapshot, request, began)

	// Searches end at half time. The rest is for the topologies still to place, and for the reply.
	searchEnds := began.Add(request.Deadline.Sub(began) / 2)
	round.Expired = func() bool { return !o.options.Now().Before(searchEnds) }
	plan, err := round.Run(snapshot)
	if err != nil {
		return exchange.Reply{}, err
	}

	o.orders.planned(snapshot)
	warnings := slices.Concat(config.Problems, recordWarnings, warningsAbout(snapshot))
	o.journal.Record(journal.Round{
		Request: request, Snapshot: snapshot.Replayable(plan), Plan: plan, Warnings: warnings,
		Began: began, Took: o.options.Now().Sub(began),
	})
	return exchange.Reply{Plan: plan, Warnings: o.withOwnWarnings(warnings), Record: nextRecord}, nil
}
