//go:build linux

// Command demo shows Stormvane placing a word count on a real local Storm.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

const topologyName = "word-count"

func main() {
	keep := flag.Bool("keep", false, "stay up until interrupted")
	flag.Parse()
	ports := sandbox.Enter(lab.FixedPorts)
	if err := run(ports, *keep); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ports []int, keep bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	nodes := []lab.Node{{Slots: 2, CPUPercent: 200}, {Slots: 2, CPUPercent: 300}}
	options := lab.Options{Ports: ports, Nodes: nodes, Conf: "stormvane.metrics.interval.secs: 2\n"}
	err := lab.Use("demo", options, func(l *lab.Lab) error {
		err := demonstrate(ctx, l)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if err == nil && keep {
			stayUp(ctx, l)
		}
		return nil
	})
	if err == nil {
		fmt.Println("\nThe lab is stopped.")
	}
	return err
}

func demonstrate(ctx context.Context, l *lab.Lab) error {
	if err := show(ctx, l, "install", "--apply"); err != nil {
		return err
	}
	fmt.Println("\nUnpacking the supervisor bundle, and switching the metrics plugin on ...")
	if err := l.InstallPlugin(ctx); err != nil {
		return err
	}
	fmt.Println("Starting ZooKeeper, Nimbus, and supervisors that declare 2 and 3 cores ...")
	if err := l.Start(ctx); err != nil {
		return err
	}
	fmt.Println("Submitting " + topologyName + " with 2 workers ...")
	err := l.Submit(lab.Submission{
		Name: topologyName, Executors: map[string]int{"sentences": 2, "split": 4, "count": 4}, Rate: 500,
		Conf: lab.Set(lab.Set(nil, "topology.workers", 2), "topology.max.spout.pending", 1000),
	})
	if err != nil {
		return err
	}
	err = lab.Await(ctx, "Nimbus to apply the optimizer's plan", func() error {
		explanation, err := l.Stormvane(ctx, "explain", topologyName)
		if err == nil && !strings.Contains(explanation, "(applied)") {
			err = errors.New(explanation)
		}
		return err
	})
	if err = errors.Join(err, show(ctx, l, "explain", topologyName)); err != nil {
		return err
	}
	if err := watchAcks(ctx, l); err != nil {
		return err
	}
	err = lab.Await(ctx, "the workers to report", func() error {
		e, err := l.Explain(ctx, topologyName)
		if err == nil && (e.Load == nil || e.Load.Completeness < 1) {
			err = errors.New("not all have")
		}
		return err
	})
	return errors.Join(err, show(ctx, l, "status"))
}

func show(ctx context.Context, l *lab.Lab, args ...string) error {
	output, err := l.Stormvane(ctx, args...)
	fmt.Printf("\n$ stormvane %s\n%s", strings.Join(args, " "), output)
	return err
}

func watchAcks(ctx context.Context, l *lab.Lab) error {
	const readings = 5
	fmt.Println("\nAcked tuples, read from Nimbus once the workers are up:")
	var acked int64
	for range readings {
		err := lab.Await(ctx, "more tuples to be acked", func() error {
			t, err := l.Topology(topologyName)
			if err == nil && t.Acked <= acked {
				return fmt.Errorf("the count stays at %d", t.Acked)
			}
			acked = max(acked, t.Acked)
			return err
		})
		if err != nil {
			return err
		}
		fmt.Printf("  %s  %d\n", time.Now().Format(time.TimeOnly), acked)
		time.Sleep(time.Second)
	}
	return nil
}

func stayUp(ctx context.Context, l *lab.Lab) {
	fmt.Println("\nThe lab stays up until Ctrl-C.")
	for _, address := range append(l.Addresses(), [2]string{"Logs", l.LogDir()}) {
		fmt.Printf("  %-16s %s\n", address[0], address[1])
	}
	if link, err := l.Stormvane(ctx, "dashboard"); err == nil {
		fmt.Printf("  %-16s %s", "Dashboard", link)
	}
	fmt.Printf("\nIn another terminal:\n  export STORM_HOME=%s\n  $STORM_HOME/bin/stormvane status\n", l.Home)
	<-ctx.Done()
}
