package trends

import (
	"hash/fnv"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
)

// mostKept is three weeks at the default step, which is what a weekly season needs.
const mostKept = 3 * 7 * 288

// gap stands for an unknown step in what is kept, as JSON has no NaN.
const gap = -1

// Kept is a series as it outlives the process.
type Kept struct {
	// Owner is that of the topologies whose input it is.
	Owner    string `json:"owner,omitempty"`
	StepSecs int64  `json:"step_secs"`
	// Next numbers the step after the last of the values, counting from 1970.
	Next   int64     `json:"next"`
	Values []float32 `json:"values"`
}

// series turns readings into the mean of each step, and forecasts those.
type series struct {
	Kept
	sum, readings float64
	// forecaster is nil until it has been given the values that were kept.
	forecaster *forecast.Forecaster
	outlook    *Outlook
}

func (s *series) step() time.Duration { return time.Duration(s.StepSecs) * time.Second }

// advance ends the steps that lie before now, and says whether there were any.
func (s *series) advance(now time.Time) bool {
	// A reading is of the interval that ends with it.
	present := (now.Unix() - 1) / s.StepSecs
	// A clock that was set back by more than this would otherwise stop the series until it has caught up.
	const mostBack = 12
	if s.Next == 0 || present-s.Next > mostKept || s.Next-present > mostBack {
		*s = series{Kept: Kept{Owner: s.Owner, StepSecs: s.StepSecs, Next: present}}
	}
	ended := s.Next < present
	for ; s.Next < present; s.Next++ {
		mean := float32(gap)
		if s.readings > 0 {
			mean = float32(s.sum / s.readings)
		}
		s.Values, s.sum, s.readings = append(s.Values[max(0, len(s.Values)+1-mostKept):], mean), 0, 0
		if s.forecaster != nil {
			s.forecaster.Observe(known(mean))
		}
	}
	return ended
}

// abandoned means that it has been unknown for longer than it was known.
func (s *series) abandoned() bool {
	const grace = 12
	gaps := s.trailingGaps()
	return gaps > len(s.Values)-gaps+grace
}

func known(value float32) float64 {
	if value < 0 {
		return math.NaN()
	}
	return float64(value)
}

func (s *series) start(name string, seasonal bool) {
	// A longer season would take more memory and time than it is worth.
	const day, week, longestDay, staggers = 24 * 60 * 60, 7, 288, 1000
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name))
	options := forecast.Options{Seasons: []int{}, Stagger: float64(hash.Sum32()%staggers) / staggers}
	steps := int(day / s.StepSecs)
	if seasonal && day%s.StepSecs == 0 && steps <= longestDay {
		options.Seasons = []int{steps, week * steps}
	}
	values := make([]float64, len(s.Values))
	for i, value := range s.Values {
		values[i] = known(value)
	}
	s.forecaster = forecast.New(options)
	if len(values) > 0 {
		s.forecaster.ObserveAll(values)
	}
}

// look has no outlook unless the last step is known, so that nothing acts on a stale series.
func (s *series) look(horizon time.Duration) {
	const recentSteps, pastSteps, mostPoints = 2, 72, 1000
	s.outlook = nil
	if len(s.Values) == 0 || s.Values[len(s.Values)-1] < 0 {
		return
	}
	s.outlook = &Outlook{
		From: time.Unix(s.Next*s.StepSecs, 0).UTC(), Step: s.step(),
		past:   slices.Clone(s.Values[max(0, len(s.Values)-pastSteps):]),
		Last:   float64(s.Values[len(s.Values)-1]),
		Recent: float64(slices.Max(s.Values[max(0, len(s.Values)-recentSteps):])),
	}
	if s.forecaster != nil {
		// With too few points there is no forecast, and the outlook is just the past.
		s.outlook.Forecast, _ = s.forecaster.Forecast(min(mostPoints, int(horizon/s.step())+2))
	}
}
