package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func pluginListCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:   "list",
		Short: "Show the strategies, and how each plugin fares",
		Long: "Show the built-in strategies, and each plugin as the running optimizer knows it.\n" +
			"Where none runs, or with --plugin-dir, start each plugin in the folder once to see that it works.",
		Example: "  stormvane plugin list --storm-home /opt/storm",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if where.PluginDir == "" && where.HomeDir()+where.DataDir != "" {
				var list api.Plugins
				client, err := where.Connect()
				if err == nil {
					list, err = client.Plugins(command.Context())
				}
				if err == nil {
					return show(command, list, printPlugins)
				}
				if where.HomeDir() == "" {
					return err
				}
				command.PrintErrf("The optimizer was not asked, because %v.\n", err)
			}
			plugins, err := where.Plugins(pluginLog(command))
			if err != nil {
				return err
			}
			return show(command, plugins.Try(command.Context()), printPlugins)
		},
	}
	where.addOptimizerFlags(command)
	where.addPluginFlag(command)
	addJSONFlag(command)
	return command
}

func printPlugins(p *page, list api.Plugins) {
	if list.Strategy.Name != "" {
		p.line("%s", describeChoice(list.Strategy))
	}
	p.line("Built in: %s.", strings.Join(list.BuiltIn, ", "))
	if list.Problem != "" {
		p.line("Warning: %s.", list.Problem)
	}
	if len(list.Plugins) == 0 {
		p.line("There is no plugin in %s.", list.Dir)
		return
	}
	p.line("Plugins in %s:", list.Dir)
	p.line("")
	rows, notes := [][]string{{"NAME", "KIND", "STATE", "CALLS", "FAILURES", "SHA-256", "SUMMARY"}}, []string{}
	for _, plugin := range list.Plugins {
		sum := fmt.Sprintf("%.12s", cmp.Or(plugin.SHA256, "-"))
		if plugin.Checked {
			sum += " (checked)"
		}
		rows = append(rows, []string{
			plugin.Name, cmp.Or(strings.Join(plugin.Kinds, ", "), "-"), plugin.State, fmt.Sprint(plugin.Calls), fmt.Sprint(plugin.Failures),
			sum, cmp.Or(plugin.Summary, "-"),
		})
		switch {
		case !plugin.Retry.IsZero():
			notes = append(notes, fmt.Sprintf("%s: %s. It starts again at %s, or as soon as its file changes.",
				plugin.Name, plugin.Problem, when(plugin.Retry)))
		case plugin.State == api.PluginRunning && plugin.Problem != "":
			notes = append(notes, fmt.Sprintf("%s: the last time that it failed, %s.", plugin.Name, plugin.Problem))
		case plugin.Problem != "":
			notes = append(notes, fmt.Sprintf("%s: %s.", plugin.Name, plugin.Problem))
		}
	}
	if p.table("", rows); len(notes) > 0 {
		p.line("")
		p.bullets("", notes)
	}
}

func describeChoice(c api.Choice) string {
	if c.Name == c.Configured {
		return fmt.Sprintf("The default strategy is %s.", c.Name)
	}
	return fmt.Sprintf("The default strategy is %s, chosen with `stormvane plugin use` in place of %s.", c.Name, c.Configured)
}
