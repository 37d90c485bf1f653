package httpapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
)

// PluginHost knows the plugins. List never waits.
// Refresh reads the folder again, and waits a moment for what is starting.
type PluginHost interface {
	List() api.Plugins
	Refresh()
}

func (s *Server) plugins(refresh bool) api.Plugins {
	list := api.Plugins{Plugins: []api.Plugin{}}
	if s.Plugins != nil {
		if refresh {
			s.Plugins.Refresh()
		}
		list = s.Plugins.List()
	}
	list.BuiltIn = slices.Sorted(maps.Keys(s.BuiltIn.Strategies))
	// The configured strategy is unknown until a round has brought Nimbus's settings.
	v, _ := s.Path.View()
	if v.Config != nil {
		list.Strategy.Configured = cmp.Or(v.Config.Round.Strategy, s.BuiltIn.Default)
	}
	stored, rec := s.Path.Records()
	list.Strategy.Name = cmp.Or(rec.Strategy.Name, list.Strategy.Configured)
	list.Strategy.Pending = rec.Strategy.Name != stored.Strategy.Name
	return list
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
	c := list.Strategy
	if c.Name != c.Configured && !slices.Contains(strategiesIn(list), c.Name) {
		warnings = append(warnings, fmt.Sprintf("`stormvane plugin use` chose the strategy %s, which is not "+
			"installed on this host.", c.Name))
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
func (s *Server) useStrategy(r *http.Request) (api.Choice, *action.Refusal) {
	name, apply, list := r.URL.Query().Get("name"), r.URL.Query().Get("apply") == "true", s.plugins(true)
	choice := api.Choice{Name: name, Configured: list.Strategy.Configured, Pending: apply}
	change := action.Strategy{Name: name, Since: s.Now().UTC()}
	i := slices.IndexFunc(list.Plugins, func(p api.Plugin) bool { return p.Name == name })
	switch {
	case name != "" && name == choice.Configured:
		change = action.Strategy{}
	case slices.Contains(list.BuiltIn, name):
	case i < 0:
		return choice, action.Refuse(action.NotFound, "Strategy %q is not one of %s. Plugins go into %s.",
			name, strings.Join(strategiesIn(list), ", "), list.Dir)
	case list.Plugins[i].State != api.PluginRunning:
		return choice, action.Refuse(action.Failed, "Plugin %s is %s: %s.",
			name, list.Plugins[i].State, cmp.Or(list.Plugins[i].Problem, "try again shortly"))
	case !slices.Contains(list.Plugins[i].Kinds, api.KindStrategy):
		return choice, action.Refuse(action.Forbidden, "Plugin %s is not a strategy.", name)
	}
	v, refusal := s.Path.View()
	if refusal != nil {
		return choice, refusal
	}
	return choice, s.command(v, apply, action.Proposal{Change: change}, "The admin chose the strategy %s.", name)
}
