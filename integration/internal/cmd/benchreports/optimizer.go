package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/daemon/listen"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

const token = "benchmark"

type endpoints struct{ Reports, HTTP string }

// serve is the optimizer as `stormvane serve` wires it, with a round every ten seconds. It ends with its standard input.
func serve(ctx context.Context, s *scheduler.Snapshot) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	dir, errDir := os.MkdirTemp("", "stormvane-bench-")
	defer func() { _ = os.RemoveAll(dir) }()
	identity, errIdentity := bundle.NewIdentity()
	reports, errReports := listen.TCP(ctx, listen.AnyLoopbackPort, listen.Certificate{})
	web, errWeb := listen.TCP(ctx, listen.AnyLoopbackPort, listen.Certificate{})
	if err := errors.Join(errDir, errIdentity, errReports, errWeb); err != nil {
		return err
	}
	if profilePath != "" {
		time.AfterFunc(settling, startProfile)
		defer pprof.StopCPUProfile()
	}
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	o := optimizer.New(optimizer.Options{Round: round, Now: time.Now, Log: slog.Default(), DataDir: dir})
	go o.Run(ctx)
	go (&bridge.ReportServer{Token: token, Collector: o, Log: slog.Default()}).Serve(ctx, tls.NewListener(reports, identity.TLS()))
	go func() { _ = (&http.Server{Handler: o.Handler(token), ReadHeaderTimeout: interval}).Serve(web) }()
	go func() {
		defer end()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	for announced := false; ; announced = true {
		_, err := o.Plan(&exchange.Request{
			Supervisors: slices.Clone(s.Supervisors), Topologies: slices.Clone(s.Topologies), Deadline: time.Now().Add(interval),
			Settings: map[string]string{"stormvane.record.enabled": "false", "stormvane.action.settle.secs": "10"},
		})
		if err == nil && !announced {
			err = json.NewEncoder(os.Stdout).Encode(endpoints{Reports: reports.Addr().String(), HTTP: "http://" + web.Addr().String()})
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}

func startProfile() {
	file, err := os.Create(profilePath)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
}
