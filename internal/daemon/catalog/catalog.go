// Package catalog knows what can place and scale topologies: the built-ins, and the plugins in a folder.
package catalog

import (
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

// Round has the built-in strategies.
func Round() scheduler.Round {
	return scheduler.Round{
		Strategies: map[string]scheduler.Strategy{
			flow.Name: flow.Strategy{}, idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{},
		},
		Default: flow.Name,
	}
}

// Strategies lists the built-ins.
func Strategies() []string { return slices.Sorted(maps.Keys(Round().Strategies)) }

// Scalers likewise lists the built-ins.
func Scalers() []string { return slices.Sorted(maps.Keys(optimizer.BuiltInScalers())) }

// Folder is one of plugins, which may not take the built-ins' names.
func Folder(dir string, log *slog.Logger) host.Folder {
	reserved := slices.Concat(Strategies(), Scalers(), []string{scheduler.FirstFit})
	return host.Folder{Path: dir, Reserved: reserved, Log: log}
}

// pluginsIn lists what settings may name there.
func pluginsIn(dir string) []string { return Folder(dir, nil).Names() }

// OwnSource is for settings that are about this very program.
func OwnSource() settings.Source {
	binary, _ := os.Executable()
	return settings.Source{Strategies: Strategies(), Plugins: pluginsIn, Binary: binary}
}

// SourceFor is for the settings of the optimizer that is installed in a Storm home.
func SourceFor(home stormhome.Home) settings.Source {
	source := OwnSource()
	source.StormHome, source.Binary = home.Dir, stormhome.BinaryFor(home.Jar())
	return source
}
