package main

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
)

func printConsolidation(p *page, c api.Consolidation) {
	rows := [][]string{{"HOST", "WORKERS", "CLASS", "CPU", "MEMORY", "BANDWIDTH", "DISK", "GOING BY"}}
	for _, n := range c.Nodes {
		row := []string{n.Host, fmt.Sprint(n.Workers), string(n.Class)}
		for _, resource := range settings.Resources {
			if share, known := n.Shares[resource]; known {
				row = append(row, fmt.Sprintf("%.0f%%", 100*share))
			} else {
				row = append(row, "-")
			}
		}
		rows = append(rows, append(row, n.Basis))
	}
	if len(c.Nodes) > 0 {
		p.table("", rows)
		p.line("")
		p.line("Consolidation (%s), %s ago:", c.Mode, time.Since(c.Time).Round(time.Second))
	}
	p.bullets("  ", c.Reasons)
}

// printHosts sums up a long list, which is mostly released hosts.
func printHosts(p *page, hosts []api.HostPower) {
	const mostNamed = 10
	named, more := 0, 0
	for _, h := range hosts {
		if h.Stage == "in use" {
			continue
		}
		if named++; named > mostNamed {
			more++
		} else {
			p.line("Host %s is %s since %s. %s", h.Host, h.Stage, when(h.Since), h.Reason)
		}
	}
	if more > 0 {
		p.line("%d more hosts are out of use: --json lists them.", more)
	}
}

func printInputForecast(p *page, f *api.Forecast) {
	last := f.Points[len(f.Points)-1]
	p.line("Its input is forecast at %s tuples a second by %s (%s to %s), by %s.",
		rate(last.Value), when(last.Time), rate(last.Low), rate(last.High), f.Method)
}
