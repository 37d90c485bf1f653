package optimizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Plugins is the plugin host, as the optimizer needs it.
type Plugins interface {
	// Strategies returns those for one round. None of them holds the round past its deadline.
	Strategies(began, deadline time.Time) map[string]scheduler.Strategy
	// List never waits. Refresh reads the folder again, and waits a moment for what is starting.
	List() api.Plugins
	Refresh()
}

// roundWithPlugins is the round of the options, with the plugins that are installed now.
func (o *Optimizer) roundWithPlugins(began, deadline time.Time) scheduler.Round {
	round := o.options.Round
	if o.options.Plugins != nil {
		all := o.options.Plugins.Strategies(began, deadline)
		maps.Copy(all, round.Strategies)
		round.Strategies = all
	}
	return round
}

func (o *Optimizer) plugins(refresh bool) api.Plugins {
	list := api.Plugins{Plugins: []api.Plugin{}}
	if o.options.Plugins != nil {
		if refresh {
			o.options.Plugins.Refresh()
		}
		list = o.options.Plugins.List()
	}
	list.BuiltIn = slices.Sorted(maps.Keys(o.options.Round.Strategies))
	list.Strategy = o.orders.choice(o.configuredStrategy(), o.options.Now())
	return list
}

// configuredStrategy is unknown until a round has brought Nimbus's settings.
func (o *Optimizer) configuredStrategy() string {
	if round := o.last.Load(); round != nil {
		return cmp.Or(round.config.Round.Strategy, o.options.Round.Default)
	}
	return ""
}

// pluginWarnings leave out figures that change, because the shim logs each new wording.
func pluginWarnings(list api.Plugins) (warnings []string) {
	if list.Problem != "" {
		warnings = append(warnings, fmt.Sprintf("No change to a plugin is seen, because %s.", list.Problem))
	}
	for _, p := range list.Plugins {
		if p.State != api.PluginRunning && p.State != api.PluginStarting {
			warnings = append(warnings, fmt.Sprintf("Plugin %s is %s, because %s.", p.Name, p.State, p.Problem))
		}
	}
	if c := list.Strategy; c.Name != c.Configured && !slices.Contains(strategiesIn(list), c.Name) {
		warnings = append(warnings, fmt.Sprintf("`stormvane plugin use` chose the strategy %s, which is not installed on this host.", c.Name))
	}
	return warnings
}

func strategiesIn(list api.Plugins) []string {
	names := slices.Clone(list.BuiltIn)
	for _, p := range list.Plugins {
		names = append(names, p.Name)
	}
	return names
}

// useStrategy takes only one that works now. Naming the configured one ends an earlier choice.
func (o *Optimizer) useStrategy(name string, apply bool) (api.Choice, error) {
	list := o.plugins(true)
	choice := api.Choice{Name: name, Configured: list.Strategy.Configured, Pending: apply}
	switch i := slices.IndexFunc(list.Plugins, func(p api.Plugin) bool { return p.Name == name }); {
	case slices.Contains(list.BuiltIn, name) || name != "" && name == choice.Configured:
	case i < 0:
		return choice, notFoundError{fmt.Errorf("strategy %q is not one of %s. Plugins go into %s", name, strings.Join(strategiesIn(list), ", "), list.Dir)}
	case list.Plugins[i].State != api.PluginRunning:
		p := list.Plugins[i]
		return choice, fmt.Errorf("plugin %s is %s: %s", name, p.State, cmp.Or(p.Problem, "try again shortly"))
	case !slices.Contains(list.Plugins[i].Kinds, api.KindStrategy):
		return choice, fmt.Errorf("plugin %s is not a strategy", name)
	}
	now := o.options.Now()
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	err := o.orders.mayChange(now)
	if change := (strategyChange{Name: name, Since: now.UTC()}); err == nil && apply {
		if name == choice.Configured {
			change = strategyChange{}
		}
		o.orders.ask(change, now)
	}
	return choice, err
}

// strategyChange sets the record's choice or, if it is empty, ends that.
type strategyChange record.Choice

func (strategyChange) subject() string { return "strategy" }

func (c strategyChange) shownIn(r *record.Record) bool { return r.Strategy.Name == c.Name }

func (c strategyChange) applyTo(r *record.Record) { r.Strategy = record.Choice(c) }

func (o *orders) choice(configured string, now time.Time) api.Choice {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	name, pending := o.stored.Strategy.Name, false
	for _, asked := range o.pending {
		if c, ok := asked.change.(strategyChange); ok && !now.After(asked.expires) {
			name, pending = c.Name, true
		}
	}
	return api.Choice{Name: cmp.Or(name, configured), Configured: configured, Pending: pending}
}
