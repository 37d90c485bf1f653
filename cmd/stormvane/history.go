package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func historyCommand() *cobra.Command {
	var where location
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
		RunE: func(command *cobra.Command, args []string) (err error) {
			if query.Since, err = parseMoment("--since", since, time.Now()); err != nil {
				return err
			}
			if query.Until, err = parseMoment("--until", until, time.Now()); err != nil {
				return err
			}
			if !query.Until.IsZero() && query.Until.Before(query.Since) {
				return badInputf("--until, %s, is before --since, %s", query.Until.Format(time.DateTime), query.Since.Format(time.DateTime))
			}
			if query.Topology = strings.Join(args, ""); query.Limit < 1 || query.Limit > api.MostHistoryLimit {
				return badInputf("--limit is %d, and must be from 1 to %d", query.Limit, api.MostHistoryLimit)
			}
			client, err := where.connect()
			if err != nil {
				return err
			}
			history, err := client.History(command.Context(), query)
			if err != nil {
				return err
			}
			return show(command, history, printHistory)
		},
	}
	where.addOptimizerFlags(command)
	command.Flags().StringVar(&query.Host, "host", "", "only what ended or started a worker on this `host`")
	command.Flags().StringVar(&since, "since", "", "only from this `time` on: 90m, 2d, 03:00, 2026-01-31, or \"2026-01-31 03:00\"")
	command.Flags().StringVar(&until, "until", "", "only up to this `time`")
	command.Flags().IntVar(&query.Limit, "limit", api.DefaultHistoryLimit, "only so many of the latest `entries`")
	addJSONFlag(command)
	return command
}

// parseMoment reads an age, a date in now's zone, or a time of day, which is the last such before now.
func parseMoment(flag, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			if t = time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location()); t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
			return t, nil
		}
	}
	return time.Time{}, badInputf("%s is %q, and not an age such as 90m or 2d, or a time such as 03:00 or 2026-01-31", flag, text)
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
