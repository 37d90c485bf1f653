package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// predicted is an answer, with the lines that put its best size to use.
type predicted struct {
	*prediction.Answer
	Use     []string   `json:"use,omitempty"`
	Applied *api.Scale `json:"applied,omitempty"`
}

func (f found) howToUse(best *prediction.Option) []string {
	switch {
	case best == nil:
		return nil
	case f.running != nil:
		return []string{resizeLine(f.running, best.Size)}
	}
	lines := []string{fmt.Sprint("workers: ", best.Workers), "components:"}
	executors, tasks, section := "executors", "tasks", scheduler.Kind("")
	if f.graph.Flux {
		lines, executors, tasks = []string{"config:", fmt.Sprint("  topology.workers: ", best.Workers)}, "parallelism", "numTasks"
	}
	for _, c := range f.graph.Components {
		if f.graph.Flux && c.Kind != section {
			lines, section = append(lines, string(c.Kind)+"s:"), c.Kind
		}
		line := fmt.Sprintf("  - {id: %q, %s: %d", c.ID, executors, best.Executors[c.ID])
		if c.Tasks > 0 && c.Tasks < best.Executors[c.ID] {
			line += fmt.Sprintf(", %s: %d", tasks, best.Executors[c.ID])
		}
		lines = append(lines, line+"}")
	}
	return lines
}

func resizeLine(t *scheduler.Topology, size scheduler.Size) string {
	line := "storm rebalance "
	if !t.WithinTasks(size).Equal(size) {
		line = "stormvane replace "
	}
	line += fmt.Sprint(shellWord(t.Name), " -n ", size.Workers)
	for _, id := range slices.Sorted(maps.Keys(size.Executors)) {
		line += " -e " + shellWord(fmt.Sprint(id, "=", size.Executors[id]))
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w.=-]+$`)

// shellWord matters because a topology's owner chooses its names, and the admin pastes the line.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func printPrediction(p *page, r predicted) {
	how := map[prediction.Method]string{prediction.Exact: "all %d sizes", prediction.NSGA2: "%d sizes, chosen by NSGA-II"}[r.Method]
	p.line("%s: %.0f tuples at %g a worker-hour, with placement %s. It tried "+how+".",
		cmp.Or(r.Topology, "The topology"), r.Limits.DataSize, r.Limits.Price, r.Placement, r.Evaluated)
	p.line("")
	printOptions(p, r.Answer)
	p.line("")
	if r.Best == nil {
		p.line("%s", r.Infeasible.Reason)
	} else {
		printBest(p, r)
	}
	p.bullets("", r.Notes)
	p.line("")
	printFits(p, r.Components)
	if a := r.Applied; a != nil {
		if p.line(""); a.Jump != "" {
			p.line("A %s to that size is ordered.", a.Jump)
		}
		p.line("%s `stormvane explain %s` shows how it gets on.", describeGoal(a.Goal), a.Goal.Topology)
	}
}

func printOptions(p *page, a *prediction.Answer) {
	rows, starred := [][]string{{"", "WORKERS", "TUPLES/S", "INTERVAL", "TIME", "MONEY", "EXECUTORS"}}, false
	add := func(label string, o *prediction.Option) {
		const mostNamed = 8
		executors := fmt.Sprint(o.Total(), " in all")
		if len(o.Executors) <= mostNamed {
			var counts []string
			for _, id := range slices.Sorted(maps.Keys(o.Executors)) {
				counts = append(counts, fmt.Sprint(id, " ", o.Executors[id]))
			}
			executors = strings.Join(counts, ", ")
		}
		interval := rate(o.Low) + " to " + rate(o.High)
		if o.Extrapolates != nil {
			interval, starred = interval+" *", true
		}
		money := fmt.Sprintf("%.4g", o.Money)
		rows = append(rows, []string{label, fmt.Sprint(o.Workers), rate(o.Rate), interval, prediction.Duration(o.Secs), money, executors})
	}
	if a.Present != nil {
		add("as it is", a.Present)
	}
	isBest := func(o prediction.Option) bool { return a.Best != nil && o.Equal(a.Best.Size) }
	for i := range a.Front {
		add(map[bool]string{false: "front", true: "front, best"}[isBest(a.Front[i])], &a.Front[i])
	}
	if a.Best != nil && !slices.ContainsFunc(a.Front, isBest) {
		add("best", a.Best)
	}
	if p.table("", rows); starred {
		p.line("* It extrapolates beyond the profiles.")
	}
}

func rate(perSecond float64) string {
	if perSecond < 100 {
		return fmt.Sprintf("%.3g", perSecond)
	}
	return fmt.Sprintf("%.0f", perSecond)
}

func printBest(p *page, r predicted) {
	l, best, limit := r.Limits, r.Best, ""
	why := "the fastest"
	switch {
	case l.Target > 0:
		why = fmt.Sprintf("the smallest with time to spare at %g tuples a second", l.Target)
		if best.Rate*l.Utilization < l.Target {
			why = fmt.Sprintf("the fastest, though it has little to spare at %g tuples a second", l.Target)
		}
	case l.MostSecs > 0:
		why = "the cheapest within the limits"
	case l.MostMoney > 0:
		why = "the fastest within the money"
	}
	if best.LimitedBy != "" {
		limit = " It is limited by " + best.LimitedBy + "."
	}
	p.line("The best is %s.%s To use it:", why, limit)
	for _, line := range r.Use {
		p.line("  %s", line)
	}
	if best.Extrapolates != nil {
		p.line("It extrapolates for:")
		p.bullets("  ", best.Extrapolates)
	}
}
