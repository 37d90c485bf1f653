package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// raceWindow runs one topology with the window beside its twins with fixed limits. Their bolts block, so that all can
// run at once, and none spins, so that only the limit differs.
func (t *track) raceWindow(ctx context.Context, targets *report.Targets) error {
	const ceiling, follows = 2000, 75 * time.Second
	costFile := t.Path("cost")
	limited := func(pending int) lab.Submission {
		conf := lab.Set(lab.Set(nil, "topology.max.spout.pending", pending), "lab.cost", costFile)
		lab.Set(lab.Set(conf, "topology.bolt.wait.progressive.level2.count", 0), "lab.witness.one.in", 1)
		lab.Set(conf, "topology.worker.childopts", "-XX:TieredStopAtLevel=1")
		return lab.Submission{Workload: "KindShifting", Executors: map[string]int{"work": 6}, Conf: conf}
	}
	err := errors.Join(t.capNodes(false), setCost(costFile, 3))
	var fixed []*twin
	for _, pending := range []int{12, 25, 50, 100, 200, 400} {
		w, failure := t.enterTwin(ctx, fmt.Sprint("a limit of ", pending), alone(limited(pending)))
		fixed, err = append(fixed, w), errors.Join(err, failure)
	}
	windowed, failure := t.enterTwin(ctx, "the window",
		withConf(limited(ceiling), lab.Set(nil, "topology.stormvane.tune", "act")))
	if err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	_, err = t.Stormvane(ctx, "tune", windowed.name, "--wait")
	for i, millis := range []byte{3, 30, 3} {
		err = errors.Join(err, setCost(costFile, millis))
		if err != nil {
			return err
		}
		if i > 0 {
			time.Sleep(follows)
		}
		fmt.Printf("\ntune/window, with %d ms a tuple\n", millis)
		best := bestOf(fixed, windowed)
		what := fmt.Sprintf("the window at %d ms, beside %s: ", millis, best.contender)
		targets.AtLeast(what+"throughput", windowed.over(best, turn.throughput), 0.95)
		targets.AtMost(what+"mean latency", windowed.over(best, turn.latency), 2)
	}
	return t.clear(ctx, t.entered)
}

// bestOf measures all, and returns the smallest of the fixed limits that is within 1% of the fastest.
func bestOf(fixed []*twin, windowed *twin) *twin {
	all, ends := append(slices.Clip(fixed), windowed), []func(){}
	for _, w := range all {
		w.turns = nil
		ends = append(ends, w.watch())
	}
	time.Sleep(20 * time.Second)
	for _, end := range ends {
		end()
	}
	printTwins(all)
	fastest := slices.MaxFunc(fixed, func(a, b *twin) int { return cmp.Compare(a.turns[0].rate, b.turns[0].rate) })
	return fixed[slices.IndexFunc(fixed, func(w *twin) bool { return w.over(fastest, turn.throughput) >= 0.99 })]
}

// setCost writes in place, as the bolts have the file mapped.
func setCost(path string, millis byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte{millis})
	return errors.Join(err, file.Close())
}
