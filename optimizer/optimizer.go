// Package optimizer runs the rounds that the shim asks for, watches the cluster between them, and remembers enough to explain itself.
package optimizer

import (
	"cmp"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/exposition"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/store"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/trends"
	"github.com/stormvane/stormvane/scheduler"
)

// Options are what an optimizer is made of. Round, Now and Log are required.
type Options struct {
	Round scheduler.Round
	Now   func() time.Time
	Log   *slog.Logger
	// DataDir holds the store. Without it, there is no history.
	DataDir string
	// Plugins, if set, adds strategies to the round's.
	Plugins Plugins
	// Scalers, if set, returns the scaling policies that are installed now, beside the built-in ones.
	Scalers func() map[string]scheduler.Scaler
	// Connect, if set, takes the place of Thrift in reaching the Nimbus at an address.
	Connect func(address string) (Nimbus, error)
	// Command, if set, takes the place of running a program to release or wake a host. It must return at once.
	Command func(words []string) error
}

// Optimizer is safe for use from several goroutines.
type Optimizer struct {
	options   Options
	journal   *journal.Journal
	orders    orders
	telemetry telemetry.Telemetry
	// store is nil without a data folder.
	store    *store.Store
	counters *exposition.Counters
	// last is the latest valid round, and picture the latest measurements. Between them, rounds and the loop never wait for each other.
	last       atomic.Pointer[lastRound]
	picture    atomic.Pointer[telemetry.Picture]
	roundEnded chan struct{}
	loop       loop
	autoscaler autoscaler
	trials     trials
	tallies    tallies
	commands   commands
	fronts     fronts
	// forecasts and consolidation are the loop's latest results, or nil.
	forecasts     atomic.Pointer[trends.Outlooks]
	consolidation atomic.Pointer[api.Consolidation]
	consolidator  consolidator
	// attempts is by action id. Only the goroutine that calls Nimbus touches it.
	attempts map[string]*attempt
	// spoutCalls is when the next may be made, after one has failed.
	spoutCalls time.Time

	mutex       sync.Mutex
	ownWarnings []string
	// pollFailure is why Nimbus's statistics could last not be read, or empty.
	pollFailure string
	reports     api.Reports
	// advice is by topology id, and proposals by policy.
	advice    map[string]*api.Advice
	proposals map[string][]proposal
}

// lastRound is what the control loop needs of a round.
type lastRound struct {
	snapshot         *scheduler.Snapshot
	plan             *scheduler.Plan
	config           settings.Config
	began, leaseEnds time.Time
	// nimbus is the address of the one that ran it, and nimbusUser would own a copy.
	nimbus, nimbusUser string
}

// New returns an optimizer that has seen no round. It answers rounds as it is, and measures and acts once it is [Optimizer.Run].
func New(options Options) *Optimizer {
	o := &Optimizer{options: options, journal: journal.New(options.Now()), counters: exposition.NewCounters(), roundEnded: make(chan struct{}, 1)}
	if options.DataDir != "" {
		o.store = store.New(filepath.Join(options.DataDir, store.FileName))
		o.orders.uninstalled = datadir.Dir(options.DataDir).Uninstalled()
	}
	return o
}

// Warn adds a problem of the process itself to its status and to Nimbus's log.
func (o *Optimizer) Warn(warning string) {
	o.options.Log.Warn(warning)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.ownWarnings = append(o.ownWarnings, warning)
}

func (o *Optimizer) withOwnWarnings(others []string) []string {
	ofPlugins := pluginWarnings(o.plugins(false))
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.store != nil {
		others = slices.Concat(o.store.Problems(), others)
	}
	return slices.Concat(o.ownWarnings, ofPlugins, others)
}

// Plan runs one round and records it.
func (o *Optimizer) Plan(request *exchange.Request) (exchange.Reply, error) {
	began := o.options.Now()
	round := o.roundWithPlugins(began, request.Deadline)
	config := settings.Parse(settings.Source{Values: request.Settings, Strategies: slices.Sorted(maps.Keys(round.Strategies))})
	snapshot := &scheduler.Snapshot{Settings: config.Round, Supervisors: request.Supervisors, Topologies: request.Topologies}
	// Naming both in the snapshot lets it replay under a release with other defaults.
	snapshot.Settings.Strategy = cmp.Or(snapshot.Settings.Strategy, round.Default)
	snapshot.Settings.Evaluations = cmp.Or(snapshot.Settings.Evaluations, scheduler.DefaultEvaluations)
	snapshot.Settings.Guarantees = request.Guarantees
	for i := range snapshot.Topologies {
		config.Limit(&snapshot.Topologies[i].Settings)
	}
	hideUnknownNames(snapshot, &config, round.Strategies, o.scalers())
	picture := o.picture.Load()
	ordered := o.orders.enter(actions.Round{Snapshot: snapshot, Picture: picture, Control: config.Control, Now: began}, request)
	o.remember(ordered.entries...)
	holdUnexplainedLosses(snapshot, o.last.Load())
	rivalries := markRivals(snapshot)

	// Searches end at half time. The rest is for the topologies still to place, and for the reply.
	searchEnds := began.Add(request.Deadline.Sub(began) / 2)
	round.Expired = func() bool { return !o.options.Now().Before(searchEnds) }
	plan, err := round.Run(snapshot)
	if err != nil {
		return exchange.Reply{}, err
	}

	o.orders.planned(snapshot, plan)
	warnings := slices.Concat(rivalries, config.Problems, ordered.warnings, warningsAbout(snapshot), crashLoops(snapshot, picture, began))
	took := o.options.Now().Sub(began)
	o.remember(o.journal.Record(journal.Round{
		Request: request, Snapshot: snapshot.Replayable(plan), Plan: plan, Warnings: warnings,
		Began: began, Took: took,
	})...)
	o.counters.Round(took)
	o.last.Store(&lastRound{
		snapshot: snapshot, plan: plan, config: config, began: began, leaseEnds: ordered.leaseEnds,
		nimbus: request.Nimbus, nimbusUser: request.NimbusUser,
	})
	select {
	case o.roundEnded <- struct{}{}:
	default:
	}
	return exchange.Reply{Plan: plan, Warnings: o.withOwnWarnings(warnings), Record: ordered.record}, nil
}

// remember queues entries for the history.
func (o *Optimizer) remember(entries ...api.Entry) {
	o.counters.Events(entries)
	if o.store == nil || len(entries) == 0 {
		return
	}
	rec := o.orders.current()
	for _, e := range entries {
		if first := rec.FirstName(e.Topology); first != e.Topology {
			e.CopyOf = first
		}
		o.store.Add(e)
	}
}

// leading returns the last round if that is recent enough to show that this Nimbus leads.
func (o *Optimizer) leading(now time.Time) *lastRound {
	if round := o.last.Load(); round != nil && !now.After(round.leaseEnds) {
		return round
	}
	return nil
}
