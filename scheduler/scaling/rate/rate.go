// Package rate is the default scaling policy. It sizes every component at once by its true rate per busy second, as DS2 does,
// and takes the fewest workers on which the performance model has that size sustain the demand.
package rate

import (
	"fmt"
	"math"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// Name is the policy's name in settings.
const Name = "rate"

// Scaler implements [scheduler.Scaler].
type Scaler struct{}

// lowest is the utilization below which queues are too short for more executors to save any time.
const lowest = 0.3

// contendedStep limits the growth of a component that scales sub-linearly, since how it goes on is only a guess.
const contendedStep = 3

// Scale gives each component the fewest executors at which its busiest stays within the utilization.
func (Scaler) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) {
	answer, loads := scheduler.Scaling{Size: s.Topology.Size()}, s.Loads()
	utilization, reason := utilizationFor(s, loads)
	answer.Reasons = append(answer.Reasons, reason)
	if lower := withinLatency(s, loads, utilization); lower < utilization {
		utilization = lower
		answer.Reasons = append(answer.Reasons, fmt.Sprintf(
			"By the model, its latency stays within %.0f ms only up to %.0f%%.", s.LatencyMillis, 100*lower))
	}
	var before, after float64
	for _, l := range loads {
		now, least, most := len(l.Executors), s.Least.Executors[l.ID], s.Most.Executors[l.ID]
		if l.Contention > 0 && l.Utilization(now) > utilization {
			most = min(most, contendedStep*now)
			answer.Reasons = append(answer.Reasons, fmt.Sprintf(
				"Tuples in %s got slower when it last grew: twice the executors give only %.0f%% more.", l.ID, 100*(math.Pow(2, 1-l.Contention)-1)))
		}
		n := l.ExecutorsFor(utilization, least, most)
		answer.Size.Executors[l.ID], before, after = n, max(before, l.Utilization(now)), max(after, l.Utilization(n))
	}
	if s.Settings.Packing != scheduler.PackResources {
		now := scheduler.Mean(s.Readings)
		busy := before > s.Tuning.High || now.Saturated && now.Rate < s.Demand
		answer.Size.Workers = workersFor(s, answer.Size, s.Demand/max(after, s.Tuning.High), busy)
	}
	return answer, nil
}

// utilizationFor is lower than the tuning's while tuples wait in queues for longer than the latency limit allows.
func utilizationFor(s *scheduler.Sizing, loads []scheduler.Load) (float64, string) {
	const relief = 0.7
	now, utilization := scheduler.Mean(s.Readings), s.Tuning.Utilization
	if s.LatencyMillis > 0 && now.LatencyMillis != nil && *now.LatencyMillis > s.LatencyMillis && !now.Saturated {
		var busiest float64
		for _, l := range loads {
			busiest = max(busiest, l.Utilization(len(l.Executors)))
		}
		if busiest > lowest {
			utilization = min(utilization, max(lowest, relief*busiest))
			return utilization, fmt.Sprintf("Its latency is %.0f ms, above the limit of %.0f, so executors should be at most %.0f%% busy.",
				*now.LatencyMillis, s.LatencyMillis, 100*utilization)
		}
	}
	return utilization, fmt.Sprintf("Each component is sized to be at most %.0f%% busy at %.0f tuples a second.", 100*utilization, s.Demand)
}

// withinLatency is the highest utilization, up to the given one, at which the model keeps the latency limit.
// Where none does, something other than queues breaks that, and the utilization stays.
func withinLatency(s *scheduler.Sizing, loads []scheduler.Load, utilization float64) float64 {
	const step, margin = 0.05, 0.9
	size := s.Topology.Size()
	for lower := utilization; lower >= lowest && s.LatencyMillis > 0; lower -= step {
		for _, l := range loads {
			size.Executors[l.ID] = l.ExecutorsFor(lower, s.Least.Executors[l.ID], s.Most.Executors[l.ID])
		}
		if s.LatencyMillisAt(size) <= margin*s.LatencyMillis {
			return lower
		}
	}
	return utilization
}

// workersFor tries ever more workers until the model predicts the rate. Only a clear gain is worth another.
func workersFor(s *scheduler.Sizing, size scheduler.Size, rate float64, busy bool) int {
	const gain, mostTries = 1.1, 8
	now, perWorker := size.Workers, max(1, s.Tuning.ExecutorsPerWorker)
	fewest := min(max(s.Least.Workers, (size.Total()+perWorker-1)/perWorker), s.Most.Workers)
	noFewer := max(fewest, min(now, s.Most.Workers))
	if busy {
		fewest = noFewer
	}
	if s.Topology.Costs == nil || fewest >= now && !busy {
		return noFewer
	}
	best, bestRate := noFewer, 0.0
	size.Workers = fewest
	for try := 0; try < mostTries && size.Workers <= min(s.Most.Workers, max(fewest, size.Total())); try++ {
		d, err := s.Plan(size, flow.Strategy{})
		if err != nil || d.Prediction == nil || len(d.Start) < size.Workers {
			break
		}
		if d.Prediction.Rate > gain*bestRate {
			best, bestRate = size.Workers, d.Prediction.Rate
		}
		// Giving up a worker needs more to spare than keeping one, or noise would add it back.
		if size.Workers >= now && bestRate >= rate || bestRate >= rate*s.Tuning.High/s.Tuning.Utilization {
			return best
		}
		size.Workers += max(1, size.Workers/2)
	}
	return best
}
