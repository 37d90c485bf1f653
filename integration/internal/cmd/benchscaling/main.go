// Command benchscaling measures, on the lab, how fast each scaling policy reaches a target, how soon a topology
// keeps up with a rise, and how long a change interrupts the output.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

var laps = flag.Int("laps", 3, "of each way to change a topology, in the parts gaps and resizes")

// part is one of the benchmark's, which starts its own labs.
type part struct {
	name string
	run  func(context.Context, *report.Targets) error
}

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	only := flag.String("only", "", "run only this part: policies, gaps, resizes, growth/spare or growth/copy; or instead: hybrid")
	flag.Parse()
	parts := []part{
		{"policies", inOneLab(policiesConf, comparePolicies)},
		{"gaps", inOneLab(stormsTimers+quickReports, compareGaps)},
		{"resizes", compareResizes},
		{"growth/spare", inOneLab(growthConf, growBySpareTasks)},
		{"growth/copy", inOneLab(growthConf, growByCopy)},
		{"hybrid", inOneLab(policiesConf, compareHybrid)},
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return !strings.HasPrefix(p.name, *only) || *only == "" && p.name == "hybrid" })
	if len(parts) == 0 {
		log.Fatalf("-only %s names no part: see -h", *only)
	}
	var targets report.Targets
	for _, p := range parts {
		err := p.run(context.Background(), &targets)
		if err != nil {
			log.Fatal(err)
		}
	}
	targets.Exit()
}

func inOneLab(conf string, run func(context.Context, *lab.Lab, *report.Targets) error) func(context.Context, *report.Targets) error {
	return func(ctx context.Context, targets *report.Targets) error {
		return onLab(ctx, conf, true, func(l *lab.Lab) error { return run(ctx, l, targets) })
	}
}

// onLab keeps the lab's folder if the work fails.
func onLab(ctx context.Context, conf string, withStormvane bool, work func(*lab.Lab) error) error {
	return lab.Use("bench", lab.Options{Nodes: []lab.Node{{Slots: 4}, {Slots: 4}}, Conf: conf}, func(l *lab.Lab) (err error) {
		if withStormvane {
			err = l.InstallPlugin(ctx)
		}
		if err == nil {
			err = l.Start(ctx)
		}
		if err == nil {
			err = work(l)
		}
		if err != nil && withStormvane {
			history, _ := l.Stormvane(ctx, "history")
			fmt.Println(history)
		}
		return err
	})
}
