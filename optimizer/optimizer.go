// Package optimizer runs the rounds that the shim asks for, and the loop that watches the cluster between them.
package optimizer

import (
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/httpapi"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/policy/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/policy/relocate"
	"github.com/stormvane/stormvane/optimizer/internal/policy/tune"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/scaling/doubling"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
	"github.com/stormvane/stormvane/scheduler/scaling/rules"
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
	// Policies come after the built-in ones.
	Policies []policy.Policy
	// Connect, if set, takes the place of Thrift in reaching the Nimbus at an address.
	Connect func(address string) (Nimbus, error)
	// Command, if set, takes the place of running a program to release or wake a host.
	Command func(words []string) error
}

// Nimbus is the one that runs the rounds, as actions need it.
type Nimbus = action.Nimbus

// Plugins is the plugin host, as the optimizer needs it.
type Plugins interface {
	// Strategies returns those for one round. None of them holds the round past its deadline.
	Strategies(began, deadline time.Time) map[string]scheduler.Strategy
	httpapi.PluginHost
}

// Optimizer is safe for use from several goroutines.
type Optimizer struct {
	options   Options
	telemetry telemetry.Telemetry
	history   *history.History
	path      *action.Path
	policies  []policy.Policy
	tuner     *tune.Policy
	board     *policy.Board
	server    *httpapi.Server

	// mutex lets only the latest round that has begun start and finish.
	mutex      sync.Mutex
	rounds     int
	roundEnded chan struct{}
	// tracked is the snapshot that telemetry has, and led says whether the last pass did. Only the loop touches them.
	tracked *scheduler.Snapshot
	led     bool
}

// New returns one that has seen no round. It answers rounds as it is, and measures and acts once it is [Optimizer.Run].
func New(options Options) *Optimizer {
	o := &Optimizer{options: options, history: history.New(options.DataDir), roundEnded: make(chan struct{}, 1)}
	autoscaler := &autoscale.Policy{Scalers: o.scalers}
	o.tuner = &tune.Policy{}
	o.policies = []policy.Policy{&relocate.Policy{}, autoscaler, o.tuner, &consolidate.Policy{}}
	o.policies = append(o.policies, options.Policies...)

	acting := action.Options{
		Now: options.Now, Log: options.Log, Connect: options.Connect, Command: options.Command,
		Measurements: o.telemetry.Latest, Mode: o.modeOf, Remember: o.history.Add,
	}
	if options.DataDir != "" {
		acting.Uninstalled = datadir.Dir(options.DataDir).Uninstalled()
	}
	o.path = action.NewPath(acting)
	o.board = &policy.Board{Path: o.path, History: o.history}
	o.server = httpapi.NewServer(httpapi.Sources{
		Path: o.path, Board: o.board, Autoscaler: autoscaler, Telemetry: &o.telemetry, History: o.history,
		Plugins: options.Plugins, BuiltIn: options.Round, DataDir: options.DataDir, Now: options.Now,
		Tuner: o.tuner, Guarded: o.guarded,
	})
	return o
}

// modeOf is off for a policy that only a later release has.
func (o *Optimizer) modeOf(name string, c *settings.Control, t *scheduler.Topology) scheduler.Mode {
	i := slices.IndexFunc(o.policies, func(p policy.Policy) bool { return p.Name() == name })
	if i < 0 {
		return scheduler.Off
	}
	return o.policies[i].Mode(c, t)
}

// Verdicts is what the policies last made of the cluster. Nobody modifies them.
func (o *Optimizer) Verdicts() []policy.Verdict { return o.board.Verdicts() }

// BuiltInScalers returns the scaling policies that every optimizer has, by name.
func BuiltInScalers() map[string]scheduler.Scaler {
	return map[string]scheduler.Scaler{
		rate.Name: rate.Scaler{}, rules.Name: rules.Scaler{}, doubling.Name: doubling.Scaler{},
	}
}

func (o *Optimizer) scalers() map[string]scheduler.Scaler {
	all := map[string]scheduler.Scaler{}
	if o.options.Scalers != nil {
		maps.Copy(all, o.options.Scalers())
	}
	maps.Copy(all, BuiltInScalers())
	return all
}

// Handler serves the dashboard and the HTTP API. The routes under /api need the token, as a bearer token.
func (o *Optimizer) Handler(token string) http.Handler { return o.server.Handler(token) }

// Warn adds a problem of the process itself to its status and to Nimbus's log.
func (o *Optimizer) Warn(warning string) {
	o.options.Log.Warn(warning)
	o.server.Warn(warning)
}

// StandBy learns that another Nimbus leads.
func (o *Optimizer) StandBy(leader string) { o.path.StandBy(leader) }

// Stored learns that ZooKeeper holds a reply's record.
func (o *Optimizer) Stored(record string) { o.path.Stored(record) }
