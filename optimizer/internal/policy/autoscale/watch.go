package autoscale

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// watch is what is remembered of one topology between reviews. Losing it only makes the autoscaler wait.
type watch struct {
	size     scheduler.Size
	readings []scheduler.Reading
	// inflows are those of the latest readings, oldest first.
	inflows [FewestReadings]inflow
	// wishes are the sizes that the policy asked for of late, and since is when that record began.
	wishes []wish
	since  time.Time
	// wantedChange means that the last review found a change due, without waiting for the scale-down delay.
	wantedChange bool
}

type wish struct {
	size scheduler.Size
	time time.Time
}

// FewestReadings are needed for a review.
// The most that are kept let the policy rules reach any severity that may be set.
const FewestReadings, mostReadings = 3, 30

// observe takes the measurements of one interval. Anything but a settled, active topology starts the readings anew.
func (w *watch) observe(t *scheduler.Topology, p *telemetry.Measurements) {
	measured, size := p.Of(t.ID, p.Time), t.Size()
	usable := measured.Settled && !measured.Observation.Inactive
	if !usable || !size.Equal(w.size) {
		w.size, w.readings, w.wantedChange = size, nil, false
	}
	if usable {
		kept := w.readings[max(0, len(w.readings)+1-mostReadings):]
		w.readings = append(slices.Clip(kept), readingOf(t, measured.Observation, p))
		copy(w.inflows[:], w.inflows[1:])
		w.inflows[FewestReadings-1] = inflowOf(&w.readings[len(w.readings)-1], measured.Observation)
	}
}

// ready says whether there are enough readings of the topology's present size.
func (w *watch) ready(t *scheduler.Topology) bool {
	return len(w.readings) >= FewestReadings && w.size.Equal(t.Size())
}

func readingOf(t *scheduler.Topology, o *scheduler.Observation, p *telemetry.Measurements) scheduler.Reading {
	r := scheduler.Reading{
		Rate: o.Rate, FailRate: o.FailRate, LatencyMillis: o.LatencyMillis(), Saturated: o.Saturated(),
		CPUBound:   p.BusyNode(t) != nil,
		Components: make([]scheduler.ComponentReading, len(t.Components)),
	}
	var input, lag float64
	for c := range t.Components {
		load := o.Component(t.Components[c].ID)
		if load == nil {
			continue
		}
		r.Components[c] = scheduler.ComponentReading{
			Rate: load.ExecuteRate, MeanCapacity: load.MeanCapacity, MaxCapacity: load.MaxCapacity,
			Partitions: load.Partitions,
		}
		if load.Kind != scheduler.Spout {
			continue
		}
		r.Components[c].Rate = load.EmitRate
		if load.InputRate == nil {
			input += load.EmitRate
		} else {
			input, r.InputRate = input+*load.InputRate, &input
		}
		if load.Lag != nil {
			lag, r.Lag = lag+*load.Lag, &lag
		}
	}
	return r
}

// envelope notes a wish, and returns the least size that would have met all of those in the delay, and since when they
// are known.
func (w *watch) envelope(
	size scheduler.Size, now time.Time, delay, longestGap time.Duration,
) (scheduler.Size, time.Time) {
	if len(w.wishes) == 0 || now.Sub(w.wishes[len(w.wishes)-1].time) > longestGap {
		w.wishes, w.since = nil, now
	}
	// A wish that a later one covers can never decide the envelope.
	w.wishes = append(slices.DeleteFunc(slices.Clone(w.wishes), func(old wish) bool {
		return now.Sub(old.time) > delay || old.size.Growth(size) == 0
	}), wish{size: size, time: now})
	for _, old := range w.wishes {
		size = atLeast(size, old.size)
	}
	return size, w.since
}

func atLeast(size, other scheduler.Size) scheduler.Size {
	size = size.Clone()
	for id, n := range size.Executors {
		size.Executors[id] = max(n, other.Executors[id])
	}
	size.Workers = max(size.Workers, other.Workers)
	return size
}
