package prediction

import (
	"fmt"
	"slices"
	"time"
)

const secsPerHour = 3600

// Limits is a job of a given size, or a stream.
type Limits struct {
	// DataSize is in the spouts' tuples, and Price is per worker-hour.
	DataSize float64 `json:"data_size"`
	Price    float64 `json:"price"`
	MostSecs float64 `json:"most_secs,omitempty"`
	// MostMoney is in the unit of Price.
	MostMoney float64 `json:"most_money,omitempty"`
	// Target is a rate to keep up, with executors that are busy for Utilization of their time.
	Target      float64 `json:"target,omitempty"`
	Utilization float64 `json:"-"`
	// LatencyMillis limits the mean complete latency at the target.
	LatencyMillis float64 `json:"latency_millis,omitempty"`
}

// Infeasible is why nothing meets the limits.
type Infeasible struct {
	// Binds is time, money, both where each alone could be met, target, or latency.
	Binds  []string `json:"binds"`
	Reason string   `json:"reason"`
	// Nearest has the options that need the least change to a limit.
	Nearest []Option `json:"nearest"`
}

// Duration words seconds to about three digits.
func Duration(secs float64) string {
	const day, longest = 24 * secsPerHour, 4 * 24 * secsPerHour
	switch {
	case secs > longest:
		return fmt.Sprintf("%.1f days", secs/day)
	case secs >= 100:
		return time.Duration(secs * float64(time.Second)).Round(time.Second).String()
	default:
		return fmt.Sprintf("%.3gs", secs)
	}
}

// choose takes the cheapest within a time limit, and else the fastest within the money.
func (l Limits) choose(front []Option) (*Option, *Infeasible) {
	// Along the front, time falls and money rises.
	inTime := slices.IndexFunc(front, func(o Option) bool { return l.MostSecs == 0 || o.Secs <= l.MostSecs*(1+sameRate) })
	affordable := len(front) - 1
	for affordable >= 0 && l.MostMoney > 0 && front[affordable].Money > l.MostMoney*(1+sameRate) {
		affordable--
	}
	cheapest, fastest := front[0], front[len(front)-1]
	tooSlow := fmt.Sprintf("The time limit of %s binds: the fastest size takes %s, and costs %.4g.",
		Duration(l.MostSecs), Duration(fastest.Secs), fastest.Money)
	tooDear := fmt.Sprintf("The money limit of %.4g binds: the cheapest size costs %.4g, and takes %s.",
		l.MostMoney, cheapest.Money, Duration(cheapest.Secs))
	switch {
	case inTime < 0 && affordable < 0:
		return nil, &Infeasible{Binds: []string{"time", "money"}, Reason: tooSlow + " " + tooDear, Nearest: []Option{cheapest, fastest}}
	case inTime < 0:
		return nil, &Infeasible{Binds: []string{"time"}, Reason: tooSlow, Nearest: []Option{fastest}}
	case affordable < 0:
		return nil, &Infeasible{Binds: []string{"money"}, Reason: tooDear, Nearest: []Option{cheapest}}
	case affordable < inTime:
		return nil, &Infeasible{Binds: []string{"both"}, Nearest: []Option{front[affordable], front[inTime]}, Reason: fmt.Sprintf(
			"Each limit can be met, but not both: for %.4g it takes at least %s, and within %s it costs at least %.4g.",
			l.MostMoney, Duration(front[affordable].Secs), Duration(l.MostSecs), front[inTime].Money)}
	case l.MostSecs > 0:
		return &front[inTime], nil
	default:
		return &front[affordable], nil
	}
}

// reach takes the fewest workers and executors that meet the target with time to spare or, failing that, the fastest size.
// Either must keep the latency limit.
func (s *search) reach(l Limits) (*Option, *Infeasible) {
	quickEnough := func(o outcome) bool { return l.LatencyMillis == 0 || s.latencyMillis(o, l.Target) <= l.LatencyMillis }
	enough := func(o outcome) bool { return o.rate >= l.Target/l.Utilization && quickEnough(o) }
	var fastest outcome
	for _, o := range s.byWorkers() {
		if enough(o) {
			return new(s.describe(s.trim(o, enough), l)), nil
		}
		if o.rate > fastest.rate*(1+sameRate) {
			fastest = o
		}
	}
	nearest := s.describe(fastest, l)
	switch {
	case fastest.rate < l.Target:
		return nil, &Infeasible{Binds: []string{"target"}, Nearest: []Option{nearest}, Reason: fmt.Sprintf(
			"The target of %g tuples a second is out of reach: the fastest size does %.0f.", l.Target, fastest.rate)}
	case !quickEnough(fastest):
		return nil, &Infeasible{Binds: []string{"latency"}, Nearest: []Option{nearest}, Reason: fmt.Sprintf(
			"The latency limit of %g ms binds: at the target, the fastest size takes %.3g.", l.LatencyMillis,
			nearest.LatencyMillis)}
	default:
		return &nearest, nil
	}
}
