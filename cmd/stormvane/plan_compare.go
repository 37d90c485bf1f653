package main

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/replay"
	"github.com/stormvane/stormvane/scheduler"
)

func printComparison(p *page, s *scheduler.Snapshot, c replay.Comparison) {
	if c.Fresh {
		p.line("Every topology is placed anew.")
		p.line("")
	}
	rows := [][]string{{"TOPOLOGY", "STRATEGY", "WORKERS", "NODES", "PREDICTED RATE", "LEAVES WORKER", "LEAVES NODE", "LIMITED BY"}}
	var notes []string
	for i := range s.Topologies {
		t := &s.Topologies[i]
		for _, one := range c.Strategies {
			d, name := &one.Plan.Decisions[i], one.Name
			if d.Outcome == scheduler.Unchanged {
				continue
			}
			if d.Strategy != name && d.Strategy != "" {
				name += " (by " + d.Strategy + ")"
				notes = append(notes, t.Name+": "+d.Reasons[len(d.Reasons)-1])
			}
			rows = append(rows, append([]string{t.Name, name}, decisionColumns(t, d)...))
		}
	}
	p.table("", rows)
	p.line("")
	rows = [][]string{{"STRATEGY", "PLACED BY IT", "WAITING EXECUTORS", "ROUND"}}
	for _, one := range c.Strategies {
		placed, waiting := 0, 0
		for _, d := range one.Plan.Decisions {
			if waiting += d.Waiting; d.Strategy == one.Name {
				placed++
			}
		}
		rows = append(rows, []string{one.Name, fmt.Sprint(placed), fmt.Sprint(waiting), fmt.Sprintf("%.1f ms", one.Millis)})
	}
	if p.table("", rows); len(notes) > 0 {
		p.line("")
		p.bullets("", notes)
	}
}

func decisionColumns(t *scheduler.Topology, d *scheduler.Decision) []string {
	workers := slices.DeleteFunc(slices.Clone(t.Workers), func(w scheduler.Worker) bool {
		return slices.ContainsFunc(d.Stop, func(stop scheduler.Stop) bool { return stop.Slot == w.Slot })
	})
	workers = append(workers, d.Start...)
	nodes := map[string]bool{}
	for _, w := range workers {
		nodes[w.Supervisor] = true
	}
	columns, predicted := []string{fmt.Sprint(len(workers)), fmt.Sprint(len(nodes))}, d.Prediction
	if predicted == nil {
		return append(columns, "-", "-", "-", d.Status)
	}
	rate := fmt.Sprintf("%.3g × declared", predicted.Rate)
	if predicted.Measured {
		rate = fmt.Sprintf("%.0f tuples/s", predicted.Rate)
	}
	return append(columns, rate, fmt.Sprintf("%.0f%%", 100*predicted.CrossWorker), fmt.Sprintf("%.0f%%", 100*predicted.CrossNode), predicted.Limit)
}
