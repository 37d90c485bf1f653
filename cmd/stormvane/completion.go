package main

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

// addCompletions has the shell offer the names in the running cluster, to the commands whose usage asks for one.
func addCompletions(command *cobra.Command) {
	for _, sub := range command.Commands() {
		addCompletions(sub)
	}
	for _, folder := range []string{"storm-home", "data-dir", "plugin-dir", "library"} {
		_ = command.MarkFlagDirname(folder) // Not every command has it.
	}
	switch {
	case strings.Contains(command.Use, "TOPOLOGY"):
		command.ValidArgsFunction = completeWith(func(ctx context.Context, client *api.Client) (names []string) {
			status, _ := client.Status(ctx)
			for i := range status.Topologies {
				names = append(names, status.Topologies[i].Name)
			}
			return names
		})
	case strings.Contains(command.Use, "HOST"):
		command.ValidArgsFunction = completeWith(func(ctx context.Context, client *api.Client) (hosts []string) {
			cluster, _ := client.Cluster(ctx)
			status, _ := client.Status(ctx)
			for _, n := range cluster.Nodes {
				drained := slices.ContainsFunc(status.Drains, func(d api.Drain) bool { return d.Host == n.Host })
				if drained == (command.Name() == "undrain") {
					hosts = append(hosts, n.Host)
				}
			}
			return hosts
		})
	}
}

// completeWith offers nothing, and says nothing, where the optimizer does not answer.
func completeWith(list func(context.Context, *api.Client) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) (names []string, directive cobra.ShellCompDirective) {
		if !strings.Contains(command.Use, "FILE") {
			directive = cobra.ShellCompDirectiveNoFileComp
		}
		var where location
		for flag, into := range map[string]*string{"storm-home": &where.StormHome, "conf": &where.ConfFile, "data-dir": &where.DataDir} {
			*into, _ = command.Flags().GetString(flag)
		}
		client, err := where.Connect()
		if err != nil || len(args) > 0 && !strings.Contains(command.Use, "...") {
			return nil, directive
		}
		ctx, cancel := context.WithTimeout(command.Context(), 2*time.Second)
		defer cancel()
		// Any owner can name a topology, and bash expands what it is offered.
		unsafe := func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:@+", r)
		}
		return slices.DeleteFunc(slices.Compact(list(ctx, client)), func(name string) bool {
			return !strings.HasPrefix(name, typed) || strings.ContainsFunc(name, unsafe)
		}), directive
	}
}
