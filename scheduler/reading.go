package scheduler

import "slices"

// recentReadings are enough for a burst or a pause not to decide anything.
const recentReadings = 6

// Mean averages the last few readings. A flag is set if most have it, Saturated only if the last has too, and Lag is the latest.
func Mean(readings []Reading) (mean Reading) {
	readings = readings[max(0, len(readings)-recentReadings):]
	if len(readings) == 0 {
		return mean
	}
	last, each := &readings[len(readings)-1], 1/float64(len(readings))
	mean.Lag, mean.Components = last.Lag, make([]ComponentReading, len(last.Components))
	saturated, bound := 0, 0
	for _, r := range readings {
		mean.Rate, mean.FailRate = mean.Rate+each*r.Rate, mean.FailRate+each*r.FailRate
		if r.Saturated {
			saturated++
		}
		if r.CPUBound {
			bound++
		}
		for c, one := range r.Components[:min(len(r.Components), len(mean.Components))] {
			sum := &mean.Components[c]
			sum.Rate, sum.Partitions = sum.Rate+each*one.Rate, one.Partitions
			sum.MeanCapacity, sum.MaxCapacity = sum.MeanCapacity+each*one.MeanCapacity, sum.MaxCapacity+each*one.MaxCapacity
		}
	}
	mean.Saturated, mean.CPUBound = 2*saturated > len(readings) && last.Saturated, 2*bound > len(readings)
	mean.LatencyMillis = meanOfKnown(readings, func(r Reading) *float64 { return r.LatencyMillis })
	mean.InputRate = meanOfKnown(readings, func(r Reading) *float64 { return r.InputRate })
	return mean
}

// Behind says whether more records wait than at a source that is read as fast as it fills.
func (r *Reading) Behind() bool {
	// A source without input may never look empty: Kafka's markers of transactions count as records.
	const usualSecs, markers = 5, 100
	if r.Rate == 0 {
		return r.Lag != nil && *r.Lag > markers
	}
	return r.Lag != nil && *r.Lag > usualSecs*r.Rate
}

// SourceBound says whether records have waited throughout the last readings though nothing held the spouts back, so that those are too slow.
func SourceBound(readings []Reading) bool {
	recent := readings[max(0, len(readings)-recentReadings):]
	return len(recent) > 0 && !slices.ContainsFunc(recent, func(r Reading) bool { return r.Saturated || !r.Behind() })
}

func meanOfKnown(readings []Reading, figure func(Reading) *float64) *float64 {
	var sum, count float64
	for _, r := range readings {
		if f := figure(r); f != nil {
			sum, count = sum+*f, count+1
		}
	}
	if count == 0 {
		return nil
	}
	return new(sum / count)
}
