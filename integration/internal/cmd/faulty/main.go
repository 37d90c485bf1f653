// Command faulty stands in for the optimizer, and spoils each placement in the way that the file "fault" beside it names.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/daemon/supervised"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

type spoiler struct{}

func (spoiler) Plan(request *exchange.Request) (exchange.Reply, error) {
	snapshot := &scheduler.Snapshot{Supervisors: request.Supervisors, Topologies: request.Topologies}
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{idp.Name: idp.Strategy{}}, Default: idp.Name}.Run(snapshot)
	if err != nil {
		return exchange.Reply{}, err
	}
	fault, err := os.ReadFile(filepath.Join(filepath.Dir(os.Args[0]), "fault"))
	var live scheduler.Slot
	for _, t := range snapshot.Topologies {
		if len(t.Workers) > 0 {
			live = t.Workers[0].Slot
		}
	}
	for _, d := range plan.Decisions {
		if len(d.Start) > 0 {
			spoil(&d.Start[0], string(fault), live)
		}
	}
	return exchange.Reply{Plan: plan}, err
}

func (spoiler) StandBy(string) {}

// Stored is ignored too.
func (spoiler) Stored(string) {}

func spoil(w *scheduler.Worker, fault string, live scheduler.Slot) {
	switch fault {
	case "occupied":
		w.Slot = live
	case "unknown":
		w.Supervisor = "nowhere"
	case "twice":
		w.Executors = append(w.Executors, w.Executors[0])
	case "missing":
		w.Executors = w.Executors[1:]
	}
}

func main() {
	ctx, child, err := supervised.Start(context.Background(), os.Stdin, os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	(&bridge.Server{Token: child.Token, Planner: spoiler{}, Log: supervised.Logger(os.Stderr)}).Serve(ctx, child.Listener)
}
