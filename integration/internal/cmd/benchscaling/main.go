// Command benchscaling measures, on the lab, how fast each scaling policy reaches a target, and how long a replacement interrupts the output.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

var laps = flag.Int("laps", 3, "of each way to change a topology, in the part gaps")

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	only := flag.String("only", "", "run only this part: policies or gaps; or instead: hybrid")
	flag.Parse()
	if !slices.Contains([]string{"", "policies", "gaps", "hybrid"}, *only) {
		log.Fatal("-only takes policies, gaps or hybrid")
	}
	var targets report.Targets
	if *only == "hybrid" {
		onLab(policiesConf, &targets, compareHybrid)
	}
	if *only == "" || *only == "policies" {
		onLab(policiesConf, &targets, comparePolicies)
	}
	if *only == "" || *only == "gaps" {
		onLab(stormsTimers, &targets, compareGaps)
	}
	targets.Exit()
}

// onLab keeps the lab's folder if the part fails.
func onLab(conf string, targets *report.Targets, part func(context.Context, *lab.Lab, *report.Targets) error) {
	ctx := context.Background()
	err := lab.Use("bench", lab.Options{Nodes: []lab.Node{{Slots: 2}, {Slots: 2}}, Conf: conf}, func(l *lab.Lab) error {
		err := l.InstallPlugin(ctx)
		if err == nil {
			err = l.Start(ctx)
		}
		if err == nil {
			err = part(ctx, l, targets)
		}
		if err != nil {
			history, _ := l.Stormvane(ctx, "history")
			fmt.Println(history)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
