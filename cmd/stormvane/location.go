package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/plugins/host"
)

// location holds the flags that say which Storm, or which optimizer, a command is about.
type location struct {
	stormHome string
	confFile  string
	dataDir   string
	pluginDir string
}

func (l *location) addHomeFlags(command *cobra.Command) {
	command.Flags().StringVar(&l.stormHome, "storm-home", "", "Storm's `folder` (default $STORM_HOME)")
	command.Flags().StringVar(&l.confFile, "conf", "", "Nimbus's storm.yaml, as a `file` (default in $STORM_CONF_DIR, else in conf/)")
}

func (l *location) addOptimizerFlags(command *cobra.Command) {
	l.addHomeFlags(command)
	command.Flags().StringVar(&l.dataDir, "data-dir", "", "the optimizer's data `folder` (default from storm.yaml)")
}

func (l *location) addPluginFlag(command *cobra.Command) {
	command.Flags().StringVar(&l.pluginDir, "plugin-dir", "", "the plugins' `folder` (default stormvane.plugin.dir)")
}

func (l *location) homeDir() string { return cmp.Or(l.stormHome, os.Getenv("STORM_HOME")) }

func (l *location) home() (stormhome.Home, error) {
	if l.homeDir() == "" {
		return stormhome.Home{}, badInputf("name Storm's folder with --storm-home or STORM_HOME")
	}
	home, err := stormhome.Open(l.homeDir(), l.confFile)
	if err != nil {
		return home, badInput{err}
	}
	return home, nil
}

// config is the settings in storm.yaml. With --data-dir and no Storm home, it is the defaults.
func (l *location) config() (settings.Config, error) {
	source := ownSource()
	if l.dataDir == "" || l.homeDir() != "" {
		home, err := l.home()
		if err != nil {
			return settings.Config{}, err
		}
		conf, err := stormyaml.Read(home.ConfFile)
		if err != nil {
			return settings.Config{}, err
		}
		source = sourceFor(home)
		source.Values = conf.Values
	}
	if l.pluginDir != "" {
		source.Plugins = func(string) []string { return pluginsIn(l.pluginDir) }
	}
	config := settings.Parse(source)
	config.DataDir, config.PluginDir = cmp.Or(l.dataDir, config.DataDir), cmp.Or(l.pluginDir, config.PluginDir)
	return config, nil
}

// ownSource is for settings that are about this very program.
func ownSource() settings.Source {
	binary, _ := os.Executable()
	return settings.Source{Strategies: strategyNames(), Plugins: pluginsIn, Binary: binary}
}

// sourceFor is for the settings of the optimizer that is installed in a Storm home.
func sourceFor(home stormhome.Home) settings.Source {
	source := ownSource()
	source.StormHome, source.Binary = home.Dir, stormhome.BinaryFor(home.Jar())
	return source
}

// openPlugins finds those of the flag's folder, else of the Storm home, else beside this program. Close those that were used.
func (l *location) openPlugins(command *cobra.Command) (dir string, plugins []*host.Direct, err error) {
	switch dir = l.pluginDir; {
	case dir != "":
		if _, err := os.Stat(dir); err != nil {
			return dir, nil, badInput{err}
		}
	case l.homeDir() == "":
		dir = settings.PluginDirBeside(ownSource().Binary)
	default:
		config, err := l.config()
		if err != nil {
			return dir, nil, err
		}
		dir = config.PluginDir
	}
	if plugins, err = pluginFolder(dir, pluginLog(command)).Open(); err != nil {
		err = badInput{err}
	}
	return dir, plugins, err
}

func (l *location) connect() (*api.Client, error) {
	if l.dataDir != "" {
		return api.Connect(datadir.Dir(l.dataDir))
	}
	config, err := l.config()
	if err != nil {
		return nil, err
	}
	return api.Connect(datadir.Dir(config.DataDir))
}
