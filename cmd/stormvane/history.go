package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/input"
)

func historyCommand() *cobra.Command {
	var query api.HistoryQuery
	var since, until string
	command := &cobra.Command{
		Use:   "history [TOPOLOGY]",
		Short: "Say when workers were placed or moved, where, and why",
		Long: "Say when workers were placed or moved, where, and why. TOPOLOGY is a name or an id, and need not run any more.\n" +
			"Each Nimbus host has the history of the time in which it led.",
		Example: "  stormvane history word-count --storm-home /opt/storm\n" +
			"  stormvane history --host node-7 --since 2d\n" +
			"  stormvane history --since 02:50 --until 03:10",
		Args: cobra.MaximumNArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if query.Since, err = input.Moment("--since", since, time.Now()); err != nil {
				return err
			}
			if query.Until, err = input.Moment("--until", until, time.Now()); err != nil {
				return err
			}
			if !query.Until.IsZero() && query.Until.Before(query.Since) {
				return badInputf("--until, %s, is before --since, %s", query.Until.Format(time.DateTime), query.Since.Format(time.DateTime))
			}
			if query.Topology = strings.Join(args, ""); query.Limit < 1 || query.Limit > api.MostHistoryLimit {
				return badInputf("--limit is %d, and must be from 1 to %d", query.Limit, api.MostHistoryLimit)
			}
			return nil
		},
	}
	ask(command, printHistory, func(ctx context.Context, client *api.Client, _ []string) (api.History, error) {
		return client.History(ctx, query)
	})
	command.Flags().StringVar(&query.Host, "host", "", "only what ended or started a worker on this `host`")
	command.Flags().StringVar(&since, "since", "", "only from this `time` on: 90m, 2d, 03:00, 2026-01-31, or \"2026-01-31 03:00\"")
	command.Flags().StringVar(&until, "until", "", "only up to this `time`")
	command.Flags().IntVar(&query.Limit, "limit", api.DefaultHistoryLimit, "only so many of the latest `entries`")
	return command
}

func printHistory(p *page, h api.History) {
	if h.Warning != "" {
		p.line("Warning: %s", h.Warning)
	}
	if len(h.Entries) == 0 {
		p.line("The history has no such entry.")
	}
	if h.More {
		p.line("Older entries are left out: raise --limit, or give --until.")
	}
	for _, e := range h.Entries {
		what := e.Event
		if what == "drained" && e.State == "" {
			// The stages that follow say when it is empty.
			what = "drain ordered"
		}
		if e.ActionID != "" {
			what += ", action " + e.ActionID
		}
		if e.State != "" && e.State != api.ByShim {
			what += fmt.Sprintf(" (%s)", e.State)
		}
		p.line("%s  %s: %s", e.Time.Local().Format(time.DateTime), cmp.Or(e.Topology, "cluster"), what)
		p.addresses("  from", e.From)
		p.addresses("  to  ", e.To)
		p.bullets("  ", e.Reasons)
	}
}

func (p *page) addresses(label string, addresses []string) {
	const shown = 12
	if len(addresses) > shown {
		p.line("%s %s and %d more, which --json has", label, strings.Join(addresses[:shown], " "), len(addresses)-shown)
	} else if len(addresses) > 0 {
		p.line("%s %s", label, strings.Join(addresses, " "))
	}
}
