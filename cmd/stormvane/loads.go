package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

const unknown = "unknown"

func describeHeadroom(saturated bool, headroom float64) string {
	// Beyond this, the utilization is a handful of samples.
	const mostHeadroom = 9
	switch {
	case saturated:
		return "saturated"
	case headroom > mostHeadroom:
		return "over ten times the rate"
	default:
		return fmt.Sprintf("%.0f%% more", 100*headroom)
	}
}

// loadColumns are a topology's rate, bottleneck and headroom.
func loadColumns(load *api.Load) []string {
	columns := []string{unknown, unknown, unknown}
	if load == nil {
		return columns
	}
	if columns[0] = fmt.Sprintf("%.1f", load.Rate); load.Bottleneck != "" {
		columns[1] = fmt.Sprintf("%s, %.0f%% busy", load.Bottleneck, 100*load.Utilization)
	}
	if load.Headroom != nil {
		columns[2] = describeHeadroom(load.Saturated, *load.Headroom)
	}
	return columns
}

// loadNotes names each shortcoming once, with the topologies that have it, and then the advice.
func loadNotes(topologies []api.Topology) (notes []string) {
	names := map[string][]string{}
	for _, t := range topologies {
		for i := 0; t.Load != nil && i < len(t.Load.Notes); i++ {
			names[t.Load.Notes[i]] = append(names[t.Load.Notes[i]], t.Name)
		}
		if restarts := describeRestarts(t.Restarts); restarts != "" {
			names[restarts] = append(names[restarts], t.Name)
		}
		notes = append(notes, topologyNotes(&t)...)
	}
	for _, note := range slices.Sorted(maps.Keys(names)) {
		notes = append(notes, strings.Join(names[note], ", ")+": "+note)
	}
	return notes
}

func describeRestarts(byHost map[string]int) string {
	var counts []string
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		counts = append(counts, fmt.Sprintf("%d on %s", byHost[host], host))
	}
	if counts == nil {
		return ""
	}
	return "Worker restarts that nobody ordered: " + strings.Join(counts, ", ") + "."
}

func describeReports(r api.Reports) string {
	var rejected int64
	for _, count := range r.Rejected {
		rejected += count
	}
	switch {
	case rejected > 0:
		return fmt.Sprintf("Workers' reports: %d taken, %d rejected. The last of those: %s.", r.Accepted, rejected, r.LastRejection)
	case r.Accepted > 0:
		return fmt.Sprintf("Workers' reports: %d taken.", r.Accepted)
	case r.OnStandby > 0:
		return fmt.Sprintf("Workers' reports arrive (%d), and will be used once this Nimbus leads.", r.OnStandby)
	default:
		return ""
	}
}

func printMeasurements(p *page, e api.Explanation) {
	if e.Load == nil || e.Observation == nil {
		p.line("Its load is unknown, as no worker has recent figures.")
	} else {
		columns := loadColumns(e.Load)
		p.line("Measured %.0f s ago: %s tuples a second. Bottleneck: %s. Headroom: %s.", e.Load.AgeSecs, columns[0], columns[1], columns[2])
		if l := e.Load.Latency; l != nil {
			p.line("Latency over the last %.0f s: median %s ms, 99th percentile %s ms.", l.Secs, rate(l.MedianMillis),
				rate(l.P99Millis))
		}
		p.table("  ", componentRows(e.Observation, e.Costs))
		p.bullets("  ", workNotes(e.Observation))
		p.bullets("  ", e.Load.Notes)
	}
	if restarts := describeRestarts(e.Restarts); restarts != "" {
		p.line("%s", restarts)
	}
}

func componentRows(o *scheduler.Observation, costs *scheduler.Costs) [][]string {
	rows := [][]string{{"COMPONENT", "EXECUTED/S", "EMITTED/S", "FAILED/S", "LATENCY MS", "CAPACITY", "CPU µS", "BLOCKED µS"}}
	for _, c := range o.Components {
		if c.Kind == scheduler.System && strings.HasPrefix(c.ID, "$") {
			continue
		}
		var executed, latency, capacity, cpu, blocked string
		if c.Kind != scheduler.Spout {
			executed, capacity = fmt.Sprintf("%.1f", c.ExecuteRate), fmt.Sprintf("%.2f", c.MaxCapacity)
		}
		if c.LatencyMillis != nil {
			latency = fmt.Sprintf("%.3f", *c.LatencyMillis)
		}
		if costs != nil && !costs.Rough {
			cpu, blocked = fmt.Sprintf("%.1f", costs.Components[c.ID].CPUMicros), fmt.Sprintf("%.1f", costs.Components[c.ID].BlockedMicros)
		}
		row := []string{cmp.Or(c.Name, c.ID), executed, fmt.Sprintf("%.1f", c.EmitRate),
			fmt.Sprintf("%.1f", c.FailRate), latency, capacity, cpu, blocked}
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		rows = append(rows, row)
	}
	return rows
}

func printAdvice(p *page, advice *api.Advice) {
	if len(advice.From) == 0 {
		p.line("Relocation (%s) proposes nothing:", advice.Mode)
		p.bullets("  ", advice.Reasons)
		return
	}
	p.line("Relocation (%s) proposes a change:", advice.Mode)
	p.change("  ", advice.Reasons, advice.From, advice.To)
}

func (p *page) change(indent string, reasons []string, from, to []api.Worker) {
	p.bullets(indent, reasons)
	p.line("%sThese workers would end:", indent)
	p.workers(indent+"  ", from)
	p.line("%sThese would start:", indent)
	p.workers(indent+"  ", to)
}

func describeAction(a api.Action) string {
	return fmt.Sprintf("Action %s on %s: %s. %s", a.ID, a.Topology, a.Stage, strings.Join(a.Reasons, " "))
}
