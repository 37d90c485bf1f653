package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/nimbusclient"
)

// outside holds the flags that reach a cluster through Storm's own interfaces.
type outside struct {
	seeds                     []string
	ui, passwordFile          string
	useTLS                    bool
	caFile, certFile, keyFile string
	timeout                   time.Duration
}

func (o *outside) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&o.seeds, "nimbus", nil, "ask Nimbus itself, at `HOST[:PORT]`; name several with commas")
	flags.StringVar(&o.ui, "ui", "", "ask Storm's UI, at `URL`")
	flags.StringVar(&o.passwordFile, "ui-password-file", "",
		"`file` with the password of the user in the UI's URL (default $"+uiPassword+")")
	flags.BoolVar(&o.useTLS, "tls", false, "--nimbus names TLS ports; implied by the next three")
	flags.StringVar(&o.caFile, "tls-ca", "", "trust the PEM certificates in this `file`, and not the system's")
	flags.StringVar(&o.certFile, "tls-cert", "", "PEM client certificate `file`")
	flags.StringVar(&o.keyFile, "tls-key", "", "its PEM key `file`")
	flags.DurationVar(&o.timeout, "timeout", nimbusclient.DefaultTimeout, "for each request to Nimbus or the UI")
}

// reader is nil if the flags name no cluster.
func (o *outside) reader(command *cobra.Command) (assess.Reader, error) {
	nimbus, ui := command.Flags().Changed("nimbus"), command.Flags().Changed("ui")
	security, err := o.tlsConfig()
	switch {
	case err != nil:
		return nil, err
	case nimbus && ui:
		return nil, badInputf("give --nimbus or --ui, not both")
	case o.timeout <= 0:
		return nil, badInputf("--timeout must be above zero")
	case nimbus:
		return nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: o.seeds, TLS: security, Timeout: o.timeout})
	case ui:
		return o.uiReader(security)
	case security != nil:
		return nil, badInputf("the --tls flags are for --nimbus and --ui")
	default:
		return nil, nil
	}
}

const uiPassword = "STORMVANE_UI_PASSWORD" //nolint:gosec // It is a variable's name.

func (o *outside) uiReader(security *tls.Config) (assess.Reader, error) {
	options := nimbusclient.UIOptions{URL: o.ui, Password: os.Getenv(uiPassword), TLS: security, Timeout: o.timeout}
	if o.passwordFile != "" {
		content, err := os.ReadFile(o.passwordFile)
		if err != nil {
			return nil, badInputf("--ui-password-file: %w", err)
		}
		options.Password = strings.TrimRight(string(content), "\r\n")
	}
	return nimbusclient.NewUI(options)
}

func (o *outside) tlsConfig() (*tls.Config, error) {
	if !o.useTLS && o.caFile+o.certFile+o.keyFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.caFile != "" {
		content, err := os.ReadFile(o.caFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(content) {
			return nil, fmt.Errorf("%s holds no PEM certificate: `keytool -exportcert -rfc` takes one out of a key store", o.caFile)
		}
	}
	if o.certFile+o.keyFile != "" {
		pair, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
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
