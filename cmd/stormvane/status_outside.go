package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/nimbusclient"
)

func addAccessFlags(command *cobra.Command, o *assess.Access) {
	flags := command.Flags()
	flags.StringSliceVar(&o.Seeds, "nimbus", nil, "ask Nimbus itself, at `HOST[:PORT]`; name several with commas")
	flags.StringVar(&o.UI, "ui", "", "ask Storm's UI, at `URL`")
	flags.StringVar(&o.PasswordFile, "ui-password-file", "",
		"`file` with the password of the user in the UI's URL (default $"+assess.UIPassword+")")
	flags.BoolVar(&o.UseTLS, "tls", false, "--nimbus names TLS ports; implied by the next three")
	flags.StringVar(&o.CAFile, "tls-ca", "", "trust the PEM certificates in this `file`, and not the system's")
	flags.StringVar(&o.CertFile, "tls-cert", "", "PEM client certificate `file`")
	flags.StringVar(&o.KeyFile, "tls-key", "", "its PEM key `file`")
	flags.DurationVar(&o.Timeout, "timeout", nimbusclient.DefaultTimeout, "for each request to Nimbus or the UI")
}

func printAssessment(p *page, r assess.Report) {
	if r.Leader != "" {
		p.line("Storm %s, led by the Nimbus at %s.", r.StormVersion, r.Leader)
	}
	p.line("Supervisors: %d. Slots in use: %d of %d.", r.Supervisors, r.UsedSlots, r.Slots)
	if len(r.Topologies) == 0 {
		p.line("No topology runs.")
		return
	}
	perSecond := func(rate *float64) string {
		if rate == nil {
			return unknown
		}
		return fmt.Sprintf("%.1f", *rate)
	}
	rows := [][]string{{"TOPOLOGY", "STATUS", "WORKERS", "TUPLES/S", "FAILED/S", "BOTTLENECK", "HEADROOM"}}
	var notes []string
	for _, t := range r.Topologies {
		bottleneck, headroom := unknown, unknown
		if t.Bottleneck != nil {
			bottleneck, headroom = describeBottleneck(t.Bottleneck)
		}
		rows = append(rows, []string{t.Name, t.Status, fmt.Sprint(t.Workers), perSecond(t.Rate), perSecond(t.FailRate), bottleneck, headroom})
		if t.Note != "" {
			notes = append(notes, t.Name+": "+t.Note)
		}
	}
	p.line("")
	p.table("", rows)
	p.line("")
	p.bullets("", append(notes, "These are Storm's own sampled statistics, over ten minutes and up to a minute old. "+
		"They show only how busy bolts' threads are: CPU, network or a spout may give out sooner."))
}

func describeBottleneck(b *assess.Bottleneck) (bottleneck, headroom string) {
	bottleneck = fmt.Sprintf("%s, capacity %.3f", b.Component, b.Capacity)
	if b.Host != "" {
		bottleneck += " on " + b.Host
	}
	return bottleneck, describeHeadroom(b.Saturated, b.Headroom)
}
