package autoscale

import (
	"github.com/stormvane/stormvane/scheduler"
)

// inflow compares, for one interval, what reached the source with what the topology got done.
type inflow struct{ input, done float64 }

// inflowOf has no input where that is unknown.
func inflowOf(reading *scheduler.Reading, o *scheduler.Observation) (f inflow) {
	for i := range o.Components {
		if o.Components[i].Kind == scheduler.Spout {
			f.done += o.Components[i].AckRate
		}
	}
	// Until the pending limit is reached, spouts emit whatever comes.
	if f.done == 0 || f.done > reading.Rate {
		f.done = reading.Rate
	}
	if reading.InputRate != nil && reading.Lag != nil {
		f.input = *reading.InputRate
	}
	return f
}

// overloaded says whether the input is so far beyond the topology that no noise explains it.
// The rise must have begun an interval earlier, or the last would show only a part of it.
func (w *watch) overloaded() bool {
	const clearly, begun = 1.5, 1.15
	first, before, last := w.inflows[0], w.inflows[1], w.inflows[2]
	return last.done > 0 && last.input > clearly*last.done && before.input > begun*min(before.done, first.done)
}
