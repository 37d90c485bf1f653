package catalog

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/plugins/conformance"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/scheduler"
)

// oneAtATime lets the runs of a scenario share a plugin.
type oneAtATime struct {
	mutex  sync.Mutex
	scaler scheduler.Scaler
}

func (o *oneAtATime) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.scaler.Scale(s)
}

// Hosted is the plugin host for the optimizer, which knows only the API's types.
type Hosted struct {
	*host.Host
	Dir string
}

// List never waits.
func (h Hosted) List() api.Plugins {
	statuses, err := h.Statuses()
	return describe(h.Dir, statuses, err)
}

// Refresh reads the folder again, and waits a moment for what is starting.
func (h Hosted) Refresh() {
	const timeout = 3 * time.Second
	timeUp := time.Now().Add(timeout)
	h.Host.Refresh(timeout)
	starting := func(p api.Plugin) bool { return p.State == api.PluginStarting }
	for time.Now().Before(timeUp) && slices.ContainsFunc(h.List().Plugins, starting) {
		time.Sleep(20 * time.Millisecond)
	}
}

func describe(dir string, statuses []host.Status, unreadable error) api.Plugins {
	list := api.Plugins{Dir: dir, Plugins: []api.Plugin{}}
	if unreadable != nil {
		list.Problem = unreadable.Error()
	}
	for _, s := range statuses {
		p := api.Plugin{
			Name: s.Name, State: string(s.State), Summary: s.Summary, SHA256: s.SHA256, Checked: s.Checked, PID: s.PID,
			Calls: s.Calls, Failures: s.Failures, Problem: s.Problem, Retry: s.Retry,
		}
		if s.Strategy {
			p.Kinds = append(p.Kinds, api.KindStrategy)
		}
		if s.Scaler {
			p.Kinds = append(p.Kinds, api.KindScaler)
		}
		list.Plugins = append(list.Plugins, p)
	}
	return list
}

// Plugins are those of one folder, for a command that runs them itself. Close them afterwards.
type Plugins struct {
	Dir string
	All []*host.Direct
}

// Close ends those that were started.
func (ps Plugins) Close() {
	for _, p := range ps.All {
		p.Close()
	}
}

// Try starts each once, to see that it works.
func (ps Plugins) Try(ctx context.Context) api.Plugins {
	statuses := make([]host.Status, len(ps.All))
	for i, p := range ps.All {
		statuses[i] = p.Start(ctx)
		if statuses[i].State == host.Running {
			statuses[i].State, statuses[i].PID = "ready", 0
		}
		p.Close()
	}
	list := describe(ps.Dir, statuses, nil)
	list.BuiltIn = Strategies()
	return list
}

// AddTo starts them at once if asked to, so that starting is no part of a round's time.
// It then leaves out those that are no strategies.
func (ps Plugins) AddTo(ctx context.Context, round scheduler.Round, start bool) {
	for _, p := range ps.All {
		if round.Strategies[p.Name()] != nil {
			continue
		}
		if start {
			if status := p.Start(ctx); status.Problem == "" && !status.Strategy {
				continue
			}
		}
		round.Strategies[p.Name()] = p
	}
}

// Scalers may be called from several goroutines.
func (ps Plugins) Scalers() map[string]scheduler.Scaler {
	scalers := map[string]scheduler.Scaler{}
	for _, p := range ps.All {
		scalers[p.Name()] = &oneAtATime{scaler: p}
	}
	return scalers
}

// Checked has the report on a strategy, and the outcome for a scaler.
type Checked struct {
	Passed bool `json:"passed"`
	conformance.Report
	Sizings       int    `json:"sizings,omitempty"`
	ScalerProblem string `json:"scaler_problem,omitempty"`
}

// restarting starts a plugin again after it has ended, so that smaller cases can be tried on it.
type restarting struct{ *host.Direct }

func (r restarting) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	placement, err := r.Direct.Place(p)
	if r.Ended() {
		r.Close()
	}
	return placement, err
}

// SaveFailure writes the failing case as a snapshot, if there are both a case and a path.
func (c Checked) SaveFailure(path string) error {
	if path == "" || c.Failure == nil {
		return nil
	}
	content, err := snapshotfile.Encode(c.Failure.Snapshot)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// Check tries a plugin as the optimizer would run it, with a limit on the time for each answer.
func Check(
	ctx context.Context, binary string, limit time.Duration, options conformance.Options, log *slog.Logger,
) (c Checked, err error) {
	info, err := os.Stat(binary)
	if err != nil {
		return c, input.Bad(err)
	}
	if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return c, input.Badf("%s is not an executable file: name the plugin as it was built", binary)
	}
	plugin := host.Open(binary, log)
	plugin.Limit = limit
	defer plugin.Close()
	status := plugin.Start(ctx)
	if status.Problem != "" || !status.Strategy && !status.Scaler {
		problem := cmp.Or(status.Problem, "it is neither a strategy nor a scaler")
		return c, fmt.Errorf("%s does not work as a plugin: %s", binary, problem)
	}
	if status.Strategy {
		c.Report = conformance.Run(ctx, restarting{plugin}, options)
	}
	if status.Scaler {
		c.Sizings, err = conformance.RunScaler(ctx, plugin, options)
	}
	if err != nil {
		c.ScalerProblem = err.Error()
	}
	c.Passed = err == nil && (!status.Strategy || c.Err() == nil)
	return c, nil
}
