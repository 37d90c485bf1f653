package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/datadir"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/internal/stormhome"
	"github.com/stormvane/stormvane/internal/stormyaml"
)

// location holds the flags that say which Storm, or which optimizer, a command is about.
type location struct {
	stormHome string
	confFile  string
	dataDir   string
}

func (l *location) addHomeFlags(command *cobra.Command) {
	command.Flags().StringVar(&l.stormHome, "storm-home", "", "Storm's `folder` (default $STORM_HOME)")
	command.Flags().StringVar(&l.confFile, "conf", "", "Nimbus's storm.yaml, as a `file` (default in $STORM_CONF_DIR, else in conf/)")
}

func (l *location) addOptimizerFlags(command *cobra.Command) {
	l.addHomeFlags(command)
	command.Flags().StringVar(&l.dataDir, "data-dir", "", "the optimizer's data `folder` (default from storm.yaml)")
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
	source := settings.Source{Strategies: strategyNames()}
	if l.dataDir == "" || l.homeDir() != "" {
		home, err := l.home()
		if err != nil {
			return settings.Config{}, err
		}
		conf, err := stormyaml.Read(home.ConfFile)
		if err != nil {
			return settings.Config{}, err
		}
		source.Values, source.StormHome = conf.Values, home.Dir
	}
	config := settings.Parse(source)
	config.DataDir = cmp.Or(l.dataDir, config.DataDir)
	return config, nil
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
