// Command benchscaling measures, on the lab, how fast each scaling policy reaches a target, and how long a replacement interrupts the output.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	only := flag.String("only", "", "run only this part: policies or gaps; or instead: hybrid")
	laps := flag.Int("laps", 3, "of each way to change a topology, in the part gaps")
	flag.Parse()
	if !slices.Contains([]string{"", "policies", "gaps", "hybrid"}, *only) {
		log.Fatal("-only takes policies, gaps or hybrid")
	}
	var targets report.Targets
	if *only == "hybrid" {
		onLab(policiesConf, func(ctx context.Context, l *lab.Lab, dir string) error { return compareHybrid(ctx, l, dir, &targets) })
	}
	if *only == "" || *only == "policies" {
		onLab(policiesConf, func(ctx context.Context, l *lab.Lab, dir string) error { return comparePolicies(ctx, l, dir, &targets) })
	}
	if *only == "" || *only == "gaps" {
		onLab(stormsTimers, func(ctx context.Context, l *lab.Lab, dir string) error {
			return compareGaps(ctx, l, dir, max(1, *laps), &targets)
		})
	}
	targets.Exit()
}

// onLab keeps the lab's folder if the part fails.
func onLab(conf string, part func(ctx context.Context, l *lab.Lab, dir string) error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "stormvane-bench-")
	if err != nil {
		log.Fatal(err)
	}
	l, err := lab.New(dir, lab.Options{Nodes: []lab.Node{{Slots: 2}, {Slots: 2}}, Conf: conf})
	if err != nil {
		log.Fatal(err)
	}
	if err = l.InstallPlugin(ctx); err == nil {
		err = l.Start(ctx)
	}
	if err == nil {
		err = part(ctx, l, dir)
	}
	if err != nil {
		history, _ := l.Stormvane(ctx, "history")
		fmt.Println(history)
	}
	if l.Stop(); err != nil {
		log.Fatalf("%v\nThe lab's logs are in %s.", err, l.LogDir())
	}
	_ = os.RemoveAll(dir)
}
