// Command benchdiagnosis plants causes in topologies of many kinds on real Storm, and checks what Stormvane says
// of them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// The workers keep Storm's own settings. Only Stormvane's waits are shortened.
const (
	interval = 5 * time.Second
	conf     = `stormvane.metrics.interval.secs: 5
stormvane.action.settle.secs: 15
stormvane.scale.quiet.secs: 0
stormvane.relocate: "off"
`
)

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "run only the cases whose names match this `expression`, and print all that is said of them")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	var targets report.Targets
	ctx := context.Background()
	options := lab.Options{Nodes: []lab.Node{{Slots: 4}, {Slots: 4}}, Conf: conf, StockWorkers: true}
	err = lab.Use("bench", options, func(l *lab.Lab) error {
		err := l.InstallPlugin(ctx)
		if err == nil {
			err = l.Start(ctx)
		}
		b := &bench{Lab: l, chosen: chosen, verbose: *only != "", targets: &targets}
		if err == nil {
			err = b.diagnoseAll(ctx)
		}
		if err == nil {
			err = b.scaleAll(ctx)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	targets.Exit()
}

type bench struct {
	*lab.Lab
	chosen  *regexp.Regexp
	verbose bool
	targets *report.Targets
}

// together runs the chosen ones of a group side by side, and kills them. They are light enough to share the machine.
func together[Result outcome | ascent](
	ctx context.Context, b *bench, group []planted, run func(context.Context, planted) (Result, error),
) ([]Result, error) {
	group = slices.DeleteFunc(slices.Clone(group), func(p planted) bool { return !b.chosen.MatchString(p.Name) })
	results, failures := make([]Result, len(group)), make([]error, len(group))
	var running sync.WaitGroup
	for i, p := range group {
		running.Go(func() {
			submission, err := b.Witnessed(p.Submission)
			if err == nil {
				err = b.Submit(submission)
			}
			if err == nil {
				results[i], err = run(ctx, p)
			}
			if b.verbose || err != nil {
				said, _ := b.Stormvane(ctx, "explain", p.Name)
				fmt.Println(said)
			}
			if err != nil {
				failures[i] = fmt.Errorf("%s: %w", p.Name, err)
			}
		})
	}
	running.Wait()
	return results, errors.Join(errors.Join(failures...), b.clear(ctx))
}

func (b *bench) clear(ctx context.Context) error {
	return lab.Await(ctx, "the topologies to end", func() error {
		cluster, err := b.Cluster()
		for _, name := range cluster.Topologies {
			err = errors.Join(err, b.Kill(name), errors.New(name+" is still there"))
		}
		return err
	})
}
