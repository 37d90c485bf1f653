//go:build linux

// Command demo shows Stormvane finding and mending the waste of a word count on a real local Storm.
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

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

const topologyName = "word-count"

// conf shortens the timers. Workers keep Storm's settings, but for a JVM that is done compiling within seconds.
const conf = `stormvane.metrics.interval.secs: 2
stormvane.action.settle.secs: 10
supervisor.localizer.update.blob.interval.secs: 1
worker.childopts: "-Xmx%HEAP-MEM%m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
`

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
	options := lab.Options{Ports: ports, Nodes: []lab.Node{{Slots: 2}, {Slots: 2}}, StockWorkers: true, Conf: conf}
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
	fmt.Println("Starting ZooKeeper, Nimbus, and two supervisors ...")
	if err := l.Start(ctx); err != nil {
		return err
	}
	fmt.Println("Submitting " + topologyName + ": 2 workers with Storm's default waits, and 500 sentences a second ...")
	err := l.Submit(lab.Submission{
		Name: topologyName, Executors: map[string]int{"sentences": 2, "split": 4, "count": 4}, Rate: 250,
		Conf: lab.Set(lab.Set(nil, "topology.workers", 2), "topology.max.spout.pending", 1000),
	})
	if err != nil {
		return err
	}
	fmt.Println("Measuring it, which takes about a minute ...")
	err = lab.Await(ctx, "its waste to be found", func() error {
		e, err := l.Explain(ctx, topologyName)
		if err == nil && (e.Tuning == nil || e.Tuning.Next == nil) {
			err = fmt.Errorf("its tuning is %+v", e.Tuning)
		}
		return err
	})
	for _, args := range [][]string{{"status"}, {"tune", topologyName}, {"tune", topologyName, "--apply", "--wait"}} {
		if err == nil {
			err = show(ctx, l, args...)
		}
	}
	if err != nil {
		return err
	}
	return sumUp(ctx, l)
}

// show prints as the command does, since a search takes minutes.
func show(ctx context.Context, l *lab.Lab, args ...string) error {
	fmt.Printf("\n$ stormvane %s\n", strings.Join(args, " "))
	command := l.Command(ctx, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stdout
	return command.Run()
}

func sumUp(ctx context.Context, l *lab.Lab) error {
	e, err := l.Explain(ctx, topologyName)
	if err != nil {
		return err
	}
	if e.Tuning == nil || e.Tuning.Search == nil {
		return errors.New("no search has run")
	}
	s := e.Tuning.Search
	fmt.Printf("\nMeasured in this run: %.0f tuples a second on %.2f cores before, and %.0f on %.2f after.\n",
		s.Before.Rate, s.Before.Cores, s.After.Rate, s.After.Cores)
	fmt.Printf("That is %.1f times the work from each core, with no change to the topology's code.\n", s.Gain())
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
