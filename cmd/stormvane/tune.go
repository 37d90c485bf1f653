package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

// tuneResult is the reply with what was asked for, which is not part of the JSON.
type tuneResult struct {
	api.Tuning
	request api.TuneRequest
}

func tuneCommand() *cobra.Command {
	var request api.TuneRequest
	var wait bool
	command := &cobra.Command{
		Use:   "tune TOPOLOGY",
		Short: "Get more work from the same machines, by a topology's waits, batches and other settings",
		Long: "Show what a topology wastes, what tuning would change first, the gain to expect and the restarts.\n" +
			"With --apply it searches for better settings, whatever stormvane.tune says, and may change what the owner set.",
		Example: "  stormvane tune word-count --storm-home /opt/storm\n" +
			"  stormvane tune word-count --storm-home /opt/storm --apply --wait\n" +
			"  stormvane tune word-count --restore --storm-home /opt/storm --apply",
		Args: cobra.ExactArgs(1),
	}
	ask(command, printTuneResult, func(ctx context.Context, client *api.Client, args []string) (tuneResult, error) {
		t, err := client.Tune(ctx, args[0], request)
		if err == nil && (request.Apply || wait) {
			t, err = client.AwaitTuning(ctx, args[0], wait, progressTo(command.ErrOrStderr(), wait))
		}
		if err == nil && request.Apply && request.Restore && t.State == api.Restored && len(t.Changed) > 0 {
			err = fmt.Errorf("%s does not have its owner's values: `stormvane history %[1]s` says why", t.Topology)
		}
		return tuneResult{t, request}, err
	})
	flags := command.Flags()
	flags.BoolVar(&request.Apply, "apply", false, "let tuning act on the topology, and search afresh")
	flags.BoolVar(&request.Restore, "restore", false,
		"instead, put the owner's values back, and leave the topology alone")
	flags.BoolVar(&wait, "wait", false, "show progress, and return once the search has ended")
	return command
}

// progressTo prints each step of an action once, and between actions each reason to wait.
func progressTo(out io.Writer, wanted bool) func(api.Tuning) {
	printed := map[[2]string]bool{}
	return func(t api.Tuning) {
		action, steps := cmp.Or(t.Action, &api.Action{}), t.Reasons[max(0, len(t.Reasons)-1):]
		if t.Action != nil {
			steps = []string{strings.Join(action.Reasons, " ")}
		}
		if !action.CooldownUntil.IsZero() && time.Since(action.Since) > verdictLags {
			steps = append(steps, t.Reasons[max(0, len(t.Reasons)-1):]...)
		}
		for _, step := range steps {
			if wanted && !printed[[2]string{action.ID, step}] {
				printed[[2]string{action.ID, step}] = true
				_, _ = fmt.Fprintln(out, time.Now().Format(time.TimeOnly), printable(withLocalTimes(step)))
			}
		}
	}
}

// verdictLags is how long after an action's end the reasons may still be about that, at the default interval.
const verdictLags = 12 * time.Second

func printTuneResult(p *page, r tuneResult) {
	printTuned(p, r.Tuning)
	if len(r.Conf) > 0 && r.State == api.Tuned {
		p.line("")
		p.line("For the owner to keep, in the topology's conf:")
		for _, line := range r.Conf {
			p.line("  %s", line)
		}
	}
	p.line("")
	switch {
	case r.request.Restore && !r.request.Apply:
		p.line("Nothing was changed. With --apply, it gets its owner's values back, which may restart its workers.")
	case r.State == api.Restored && r.request.Restore:
		p.line("%s has its owner's values, and is left alone.", r.Topology)
	case r.State == api.Tuned && (r.request.Apply || r.Next == nil):
		p.line("`stormvane tune %s --restore --apply` puts the owner's values back.", r.Topology)
	case r.request.Apply || r.State == api.Searching:
		p.line("`stormvane tune %s --wait` follows it.", r.Topology)
	default:
		p.line("Nothing was changed. With --apply, a search restarts each worker at most %d times.", r.MostRestarts)
	}
}

func printTuned(p *page, t api.Tuning) {
	p.line("Tuning (%s): %s.", t.Mode, t.State)
	p.bullets("  ", t.Wastes)
	p.bullets("  ", t.Reasons)
	if t.Window > 0 {
		p.line("  - Its pending window lets each spout executor have %d tuples in flight.", t.Window)
	}
	if t.Search != nil {
		printSearch(p, t.Search)
	}
	printChanges(p, t.Changed, "CHANGED", "THE OWNER'S", "NOW")
	printChanges(p, t.Next, "THE NEXT TRIAL", "NOW", "THEN")
	if t.Next != nil {
		p.line("  %s It restarts %s.", t.Benefit,
			[]string{"no worker", "each worker once", "each worker twice"}[t.Restarts])
	}
	since := time.Since(t.PeaksSince).Round(time.Minute)
	printChanges(p, t.Requests, fmt.Sprintf("REQUESTS, BY THE PEAKS OF %.0f MIN", since.Minutes()), "NOW", "ADVISED")
}

func printSearch(p *page, s *api.Search) {
	millis := func(figure float64) string {
		if figure == 0 {
			return "unknown"
		}
		return fmt.Sprintf("%.1f ms", figure)
	}
	row := func(title string, f api.Figures) []string {
		return []string{title, fmt.Sprintf("%.0f", f.Rate), fmt.Sprintf("%.2f", f.Cores), millis(f.LatencyMillis),
			millis(f.P99Millis)}
	}
	after := "after"
	if s.Ended.IsZero() {
		after = "best so far"
	}
	p.line("")
	p.table("  ", [][]string{{"", "TUPLES/S", "CORES", "LATENCY", "99TH PERCENTILE"}, row("before", s.Before),
		row(after, s.After)})
	p.line("  Trials: %d. Restarts of each worker: %d.", s.Trials, s.Restarts)
}

func printChanges(p *page, changes []api.Change, headings ...string) {
	if len(changes) == 0 {
		return
	}
	rows := [][]string{headings}
	for _, c := range changes {
		rows = append(rows, []string{c.Setting, c.From, c.To})
	}
	p.line("")
	p.table("  ", rows)
}

// tuningNote is what the status says of a topology's tuning, or is empty.
func tuningNote(t *api.Topology) string {
	tuning := t.Tuning
	switch {
	case tuning == nil:
		return ""
	case tuning.State == api.Searching:
		return fmt.Sprintf("%s: Tuning is searching. `stormvane tune %[1]s --wait` follows it.", t.Name)
	case tuning.State == api.Tuned && tuning.Search != nil && len(tuning.Changed) > 0:
		return fmt.Sprintf("%s: Tuning took it from %.0f tuples a second on %.2f cores to %.0f on %.2f.", t.Name,
			tuning.Search.Before.Rate, tuning.Search.Before.Cores, tuning.Search.After.Rate, tuning.Search.After.Cores)
	case tuning.Next != nil:
		return fmt.Sprintf("%s: It can be tuned. %s `stormvane tune %[1]s` says how.", t.Name, tuning.Benefit)
	default:
		return ""
	}
}
