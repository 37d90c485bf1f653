package table

import (
	"maps"
	"slices"
	"time"
)

// sum has a gap where a series has one. Well before a series starts and after it ends, that series counts as 0.
func (t *Table) sum(all [][]Point) (sums []Point) {
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	step := t.align(all)
	// A series that lacks only the first or last samples of an export has not ended.
	margin := 2 * step
	totals, counts := map[int64]Point{}, map[int64]int{}
	var starts, ends []int64
	for _, points := range all {
		starts, ends = append(starts, points[0].Time.Add(-margin).UnixMilli()), append(ends, points[len(points)-1].Time.Add(margin).UnixMilli())
		for _, p := range points {
			at := p.Time.UnixMilli()
			p.Value += totals[at].Value
			totals[at], counts[at] = p, counts[at]+1
		}
	}
	slices.Sort(starts)
	slices.Sort(ends)
	partial := 0
	for _, at := range slices.Sorted(maps.Keys(totals)) {
		started, _ := slices.BinarySearch(starts, at+1)
		ended, _ := slices.BinarySearch(ends, at)
		if counts[at] >= started-ended {
			if sums = append(sums, totals[at]); counts[at] < len(all) {
				partial++
			}
		}
	}
	if gaps := len(totals) - len(sums); gaps > 0 {
		t.notef("Times at which a series has no value, so that the sum is unknown: %d.", gaps)
	}
	if partial > 0 {
		t.notef("Times at which a series has not started or has ended, and counts as 0: %d.", partial)
	}
	return sums
}

// align moves series that were sampled at different moments onto the steps of the coarsest, which it returns.
func (t *Table) align(all [][]Point) (step time.Duration) {
	longest, times := all[0], map[int64]bool{}
	for _, points := range all {
		if len(points) > len(longest) {
			longest = points
		}
		for _, p := range points {
			times[p.Time.UnixMilli()] = true
		}
	}
	if len(longest) < 2 {
		return 0
	}
	step = UsualStep(longest)
	origin, shared := longest[0].Time, len(times) == len(longest)
	for _, points := range all {
		// A few points say little about their step.
		if len(points) > 4 {
			step = max(step, UsualStep(points))
		}
	}
	if shared && step == UsualStep(longest) {
		return step
	}
	for i, points := range all {
		all[i] = onSteps(points, origin, step)
	}
	t.notef("The series have different times. Each is averaged over steps of %v before they are added.", step)
	return step
}

func onSteps(points []Point, origin time.Time, step time.Duration) (means []Point) {
	count := 0.0
	for _, p := range points {
		p.Time = origin.Add(p.Time.Sub(origin).Round(step))
		if last := len(means) - 1; last >= 0 && means[last].Time.Equal(p.Time) {
			count++
			means[last].Value += (p.Value - means[last].Value) / count
		} else {
			means, count = append(means, p), 1
		}
	}
	return means
}
