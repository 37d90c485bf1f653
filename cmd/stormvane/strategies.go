package main

import (
	"log/slog"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

func newRound() scheduler.Round {
	return scheduler.Round{
		Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}, idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}},
		Default:    flow.Name,
	}
}

// strategyNames lists the built-ins.
func strategyNames() []string { return slices.Sorted(maps.Keys(newRound().Strategies)) }

func scalerNames() []string { return slices.Sorted(maps.Keys(optimizer.BuiltInScalers())) }

func pluginFolder(dir string, log *slog.Logger) host.Folder {
	return host.Folder{Path: dir, Reserved: slices.Concat(strategyNames(), scalerNames(), []string{scheduler.FirstFit}), Log: log}
}

// pluginsIn lists what settings may name there.
func pluginsIn(dir string) []string { return pluginFolder(dir, nil).Names() }
