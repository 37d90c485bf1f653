package autoscale

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// demandOf is the rate to size for. It follows a rise within three readings, and a fall within six.
func demandOf(
	readings []scheduler.Reading, target float64, interval, catchUp time.Duration,
) (demand float64, basis string) {
	now, latest := scheduler.Mean(readings), scheduler.Mean(readings[len(readings)-FewestReadings:])
	rate := max(now.Rate, latest.Rate-catchingUp(readings, interval))
	first := readings[len(readings)-FewestReadings]
	switch {
	case target > 0:
		return target, fmt.Sprintf("It does %.0f tuples a second, and its target is %.0f.", now.Rate, target)
	case !now.Saturated && !now.Behind():
		return rate, fmt.Sprintf("It keeps up with its input of %.0f tuples a second.", rate)
	case now.Lag == nil:
		return 2 * rate, fmt.Sprintf("It is saturated at %.0f tuples a second. Its input is unknown, so it aims at "+
			"twice that.", rate)
	case latest.InputRate != nil:
		// A burst that is over by the next reading leaves only its backlog.
		rate = max(*now.InputRate, min(*latest.InputRate, medianInput(readings[len(readings)-FewestReadings:])))
	case first.Lag != nil:
		rate = max(0, latest.Rate+(*now.Lag-*first.Lag)/(interval*(FewestReadings-1)).Seconds())
	}
	return toClear(rate, *now.Lag, catchUp)
}

// catchingUp is the part of the latest readings' rate that came from a backlog.
func catchingUp(readings []scheduler.Reading, interval time.Duration) float64 {
	before, last := readings[max(0, len(readings)-1-FewestReadings)], readings[len(readings)-1]
	if before.Lag == nil || last.Lag == nil {
		return 0
	}
	return max(0, *before.Lag-*last.Lag) / (FewestReadings * interval).Seconds()
}

func medianInput(readings []scheduler.Reading) float64 {
	var inputs []float64
	for _, r := range readings {
		if r.InputRate != nil {
			inputs = append(inputs, *r.InputRate)
		}
	}
	slices.Sort(inputs)
	return inputs[len(inputs)/2]
}

func toClear(input, backlog float64, catchUp time.Duration) (demand float64, basis string) {
	return input + backlog/catchUp.Seconds(),
		fmt.Sprintf("Its input is %.0f records a second, and a backlog of %.0f is to be cleared in %s.",
			input, backlog, catchUp)
}

// lowerToReach sizes for no more than the slowest component can do within its bounds.
// Growing the others beyond that would bring nothing.
func (r *review) lowerToReach() {
	limitedBy := ""
	for _, l := range r.loads {
		reach := max(r.now.Rate, r.Size.Demand/l.Utilization(r.sizing.Most.Executors[l.ID]))
		if reach < r.sizing.Demand {
			r.sizing.Demand, limitedBy = reach, r.Topology.NameOf(l.ID)
		}
	}
	if limitedBy != "" {
		r.loads = r.sizing.Loads()
		r.say("%s cannot do more than about %.0f tuples a second, so nothing else is sized for more.",
			limitedBy, r.sizing.Demand)
	}
}
