package forecast

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/format/table"
)

// The limits keep a series to some tens of megabytes, and its span within a Duration.
const mostSteps, mostStepsPerPoint, mostYears = 2_000_000, 20, 250

// Series is values at even steps, with NaN for gaps.
type Series struct {
	Values []float64
	Last   time.Time
	Step   time.Duration
	// Unit is that in which the file counts its times from 0, and 0 if it has dates.
	Unit time.Duration
	// Moved counts the points that lay more than a tenth of a step from theirs, or shared it.
	Moved int
}

// Time is that of a value by its index, which may lie beyond the last.
func (s Series) Time(index int) time.Time {
	return s.Last.Add(time.Duration(index-len(s.Values)+1) * s.Step)
}

// Regular puts a table's series on steps of its usual interval, and averages points that share one. The name is for messages.
func Regular(name string, points []table.Point) (Series, error) {
	first, last := points[0], points[len(points)-1]
	intervals := make([]time.Duration, len(points)-1)
	for i := range intervals {
		intervals[i] = points[i+1].Time.Sub(points[i].Time)
	}
	span, usual := last.Time.Sub(first.Time), table.UsualStep(points)
	if span/usual > time.Duration(mostStepsPerPoint*len(points)) {
		i := slices.Index(intervals, slices.Max(intervals))
		return Series{}, fmt.Errorf("%s:%d: nothing lies between %s and %s in line %d, and the usual step is %v: correct the time, or keep one side",
			name, points[i].Line, points[i].Time.Format(time.DateTime), points[i+1].Time.Format(time.DateTime), points[i+1].Line, usual)
	}
	if span/usual > mostSteps || last.Time.Year()-first.Time.Year() > mostYears {
		return Series{}, fmt.Errorf("%s spans more than %d steps or %d years, the limit for a series: keep its later part", name, mostSteps, mostYears)
	}
	step, steps := evenStep(intervals, span, usual)
	s := Series{Values: make([]float64, int(steps)+1), Last: last.Time, Step: step}
	counts := make([]float64, len(s.Values))
	for _, p := range points {
		if !isKnown(p.Value) {
			return Series{}, fmt.Errorf("%s:%d: %g is too large to forecast: use a larger unit, or leave it out", name, p.Line, p.Value)
		}
		position := steps - float64(last.Time.Sub(p.Time))/float64(step)
		i := max(0, int(steps-math.Round(steps-position)))
		if counts[i] > 0 || math.Abs(position-float64(i)) > 0.1 {
			s.Moved++
		}
		s.Values[i], counts[i] = s.Values[i]+p.Value, counts[i]+1
	}
	for i, count := range counts {
		s.Values[i] /= count // Without a point that is 0/0, a gap.
	}
	return s, nil
}

// evenStep divides the span.
func evenStep(intervals []time.Duration, span, usual time.Duration) (step time.Duration, steps float64) {
	odd := 0
	for _, interval := range intervals {
		if steps += math.Round(float64(interval) / float64(usual)); interval%usual != 0 {
			odd++
		}
	}
	// A rare shift, as when a collector restarts, does not change the step.
	if odd <= max(1, len(intervals)/100) {
		return usual, math.Round(float64(span) / float64(usual))
	}
	// Jitter, or months of unequal length, put the usual interval beside the true one. Over a long series that would add up.
	return span / time.Duration(steps), steps
}
