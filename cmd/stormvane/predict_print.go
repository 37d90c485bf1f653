package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/sizing"
)

func printPrediction(p *page, r *sizing.Result) {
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

func printBest(p *page, r *sizing.Result) {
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
	if best.LatencyMillis > 0 && l.Target > 0 {
		limit += fmt.Sprintf(" Its mean latency would be about %s ms.", rate(best.LatencyMillis))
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
