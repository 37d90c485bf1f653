package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/install/locate"
)

// location holds the flags that say which Storm, or which optimizer, a command is about.
type location struct{ locate.Location }

func (l *location) addHomeFlags(command *cobra.Command) {
	command.Flags().StringVar(&l.StormHome, "storm-home", "", "Storm's `folder` (default $STORM_HOME, else where this or storm is installed)")
	command.Flags().StringVar(&l.ConfFile, "conf", "", "Nimbus's storm.yaml, as a `file` (default in $STORM_CONF_DIR, else in conf/)")
}

func (l *location) addSettingsFlags(command *cobra.Command) {
	l.addHomeFlags(command)
	command.Flags().StringArrayVarP(&l.Overrides, "config", "c", nil, "a `KEY=VALUE` that Nimbus was started with, over its storm.yaml")
}

func (l *location) addOptimizerFlags(command *cobra.Command) {
	l.addSettingsFlags(command)
	command.Flags().StringVar(&l.DataDir, "data-dir", "", "the optimizer's data `folder` (default from storm.yaml)")
}

func (l *location) addPluginFlag(command *cobra.Command) {
	command.Flags().StringVar(&l.PluginDir, "plugin-dir", "", "the plugins' `folder` (default stormvane.plugin.dir)")
}

func (l *location) addLibraryFlags(command *cobra.Command) {
	l.addOptimizerFlags(command)
	command.Flags().StringVar(&l.LibraryDir, "library", "", "the profiles' `folder` (default profiles/ in the data folder)")
	addJSONFlag(command)
}

// ask has a command put one question to the running optimizer, and print the answer.
func ask[Result any](
	command *cobra.Command, asText func(*page, Result), question func(context.Context, *api.Client, []string) (Result, error),
) {
	var where location
	where.addOptimizerFlags(command)
	addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := where.Connect()
		if err != nil {
			return err
		}
		return shown(command, asText)(question(command.Context(), client, args))
	}
}
