package main

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/plugins/host"
)

// hosted is the plugin host for the optimizer, which knows only the API's types.
type hosted struct {
	*host.Host
	dir string
}

func (h hosted) List() api.Plugins {
	statuses, err := h.Statuses()
	return describePlugins(h.dir, statuses, err)
}

func (h hosted) Refresh() {
	const patience = 3 * time.Second
	timeUp := time.Now().Add(patience)
	h.Host.Refresh(patience)
	for time.Now().Before(timeUp) && slices.ContainsFunc(h.List().Plugins, func(p api.Plugin) bool { return p.State == api.PluginStarting }) {
		time.Sleep(20 * time.Millisecond)
	}
}

func describePlugins(dir string, statuses []host.Status, unreadable error) api.Plugins {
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
