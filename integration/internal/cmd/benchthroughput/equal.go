package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
)

// equalCPUPercent is shared among the equal nodes.
const equalCPUPercent = 180

var (
	equalNodeCounts = []int{2, 3}
	flowAndDefault  = []string{"default", "flow"}
)

func equalHeats() (heats []heat) {
	for _, nodes := range equalNodeCounts {
		for workers := 2; workers <= 5; workers++ {
			for _, w := range slices.Concat(workloads[:2], resized[2:], []workload{waiting}, stormPerf) {
				w.workers = workers
				name := fmt.Sprintf("equal/%d-nodes/%d-workers/%s", nodes, workers, w.name)
				heats = append(heats, heat{name: name, nodes: nodes, workload: w})
			}
		}
	}
	return heats
}

// noiseHeats has one workload that the CPU limits, and one that waits.
func noiseHeats() []heat {
	spread := waiting
	spread.workers = 4
	return []heat{
		{name: "equal/noise/WordCount", nodes: 2, workload: workloads[0]},
		{name: "equal/noise/Waiting", nodes: 3, workload: spread},
	}
}

// benchEqual holds flow to the throughput of Storm's default scheduler, on nodes that give it nothing to gain from.
func benchEqual(ctx context.Context, targets *report.Targets, heats, noise []heat, o options) (err error) {
	for _, nodes := range equalNodeCounts {
		elsewhere := func(h heat) bool { return h.nodes != nodes }
		heats := slices.DeleteFunc(slices.Clone(heats), elsewhere)
		noise := slices.DeleteFunc(slices.Clone(noise), elsewhere)
		if len(heats)+len(noise) == 0 {
			continue
		}
		l := layout{cpuPercent: slices.Repeat([]int{equalCPUPercent / nodes}, nodes)}
		if !o.fullJIT {
			l.conf = "topology.worker.childopts: -XX:TieredStopAtLevel=1\n"
		}
		err = errors.Join(err, onTrack(ctx, l, func(t *track) error {
			differing, err := t.comparePlacements(ctx, heats)
			if o.noRaces {
				return err
			}
			return errors.Join(err,
				t.each(ctx, noise, func(h heat) error { return t.raceItself(ctx, h, o.laps) }),
				t.each(ctx, differing, func(h heat) error {
					r, err := t.race(ctx, h, flowAndDefault, o.laps)
					if err == nil {
						targets.AtLeast(h.name+", flow ÷ default", r.ratio("flow", "default"), 0.97)
					}
					return err
				}))
		}))
	}
	return err
}

// comparePlacements returns the heats that need a race.
func (t *track) comparePlacements(ctx context.Context, heats []heat) (differing []heat, failures error) {
	if len(heats) == 0 {
		return nil, nil
	}
	began := time.Now()
	var previews []preview
	for _, h := range heats {
		previews = append(previews, t.askPreview(ctx, h.workload, flowAndDefault))
	}
	fmt.Println()
	same := 0
	for i, h := range heats {
		placements, err := previews[i].placements(ctx)
		switch {
		case err != nil:
			fmt.Printf("FAILED %s: %v\n", h.name, err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", h.name, err))
		case placements["flow"] == placements["default"]:
			fmt.Printf("same   %s: flow places it as the default does, so there is no race\n", h.name)
			same++
		default:
			fmt.Printf("differ %s\n  default  %s\n  flow     %s\n", h.name, placements["default"], placements["flow"])
			differing = append(differing, h)
		}
	}
	fmt.Printf("On %d equal nodes, %d of %d placements are the same, and %d differ. That took %s.\n",
		len(t.layout.cpuPercent), same, len(heats), len(differing), time.Since(began).Round(time.Second))
	return differing, failures
}

// raceItself shows how far apart two topologies come out that differ only in their JVMs.
func (t *track) raceItself(ctx context.Context, h heat, laps int) error {
	const first, second = "default", "default, again"
	r := race{}
	for _, contender := range []string{first, second} {
		e, err := t.warmEntry(ctx, h.workload, contender)
		if err != nil {
			return err
		}
		r[contender] = e
	}
	if r[first].placement != r[second].placement {
		return fmt.Errorf("the default chose %s, and then %s", r[first].placement, r[second].placement)
	}
	err := t.run([]*entry{r[first], r[second]}, laps)
	if err == nil {
		r.print(h.name, []string{first, second})
		fmt.Printf("noise  %s, default ÷ default: %.3f\n", h.name, r.ratio(second, first))
	}
	return err
}
