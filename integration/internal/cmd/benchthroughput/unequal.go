package main

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/stormvane/stormvane/integration/internal/report"
)

var unequal = []int{45, 135}

func unequalHeats() []heat {
	return append(heatsOf("unequal/usual", workloads), heatsOf("unequal/other", resized)...)
}

// benchUnequal races the schedulers on a small and a large node that declare their sizes.
func benchUnequal(ctx context.Context, targets *report.Targets, heats []heat, o options) error {
	if len(heats) == 0 {
		return nil
	}
	contenders := []string{"default", "RAS", uncappedRAS, "flow"}
	switch {
	case o.tried != nil:
		contenders = append([]string{uncappedRAS}, o.tried...)
	case o.allStrategies:
		contenders = slices.Insert(contenders, len(contenders)-1, "idp", "bat")
	}
	races := map[selection][]race{}
	return onTrack(ctx, layout{cpuPercent: unequal}, func(t *track) error {
		return t.each(ctx, heats, func(h heat) error {
			r, err := t.race(ctx, h, contenders, o.laps)
			if err != nil || o.tried != nil {
				return err
			}
			group := selection(path.Dir(h.name))
			races[group] = append(races[group], r)
			if len(races[group]) == len(chosen(group, unequalHeats())) {
				judgeUnequal(targets, string(group), races[group], contenders)
			}
			return nil
		})
	})
}

// judgeUnequal takes the races of one parallelism, so that a lead at one cannot hide a loss at the other.
func judgeUnequal(targets *report.Targets, group string, races []race, contenders []string) {
	fmt.Printf("\n%s: as the geometric mean, flow gives %s.\n", group, describeGains(races, contenders))
	targets.AtLeast(group+", flow ÷ default", meanGain(races, "default"), 2.5)
	targets.AtLeast(group+", flow ÷ RAS", meanGain(races, "RAS"), 1.4)
	targets.AtLeast(group+", flow ÷ RAS without its heap cap", meanGain(races, uncappedRAS), 1.1)
}
