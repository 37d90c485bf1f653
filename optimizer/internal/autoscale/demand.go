package autoscale

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// usualBacklogSecs of input wait at a source that is read as fast as it fills.
const usualBacklogSecs = 5

func behind(now scheduler.Reading) bool {
	return now.Lag != nil && *now.Lag > usualBacklogSecs*now.Rate
}

// demandOf is the rate to size for. It follows a rise within three readings, and a fall within six.
func demandOf(readings []scheduler.Reading, target float64, interval, catchUp time.Duration) (demand float64, basis string) {
	now, latest := scheduler.Mean(readings), scheduler.Mean(readings[len(readings)-FewestReadings:])
	rate := max(now.Rate, latest.Rate)
	switch first := readings[len(readings)-FewestReadings]; {
	case target > 0:
		return target, fmt.Sprintf("It does %.0f tuples a second, and its target is %.0f.", now.Rate, target)
	case !now.Saturated && !behind(now):
		return rate, fmt.Sprintf("It keeps up with its input of %.0f tuples a second.", rate)
	case now.Lag == nil:
		return 2 * rate, fmt.Sprintf("It is saturated at %.0f tuples a second. Its source does not say how much more there is, so it aims at twice that.", rate)
	case latest.InputRate != nil:
		rate = max(*now.InputRate, *latest.InputRate)
	case first.Lag != nil:
		rate = max(0, latest.Rate+(*now.Lag-*first.Lag)/(interval*(FewestReadings-1)).Seconds())
	}
	return rate + *now.Lag/catchUp.Seconds(), fmt.Sprintf("Its input is %.0f records a second, and a backlog of %.0f is to be cleared in %s.",
		rate, *now.Lag, catchUp)
}
