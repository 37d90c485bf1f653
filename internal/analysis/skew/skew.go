// Package skew says what the shares of a running stream's keys mean for the bolt that is grouped by them.
// Both `advise` and the autoscaler's diagnosis ask it. It knows no key and no hash.
package skew

import "math"

// Worthwhile is the gain for which a partial-key grouping is worth the bolt that must merge its results, and more executors a restart.
const Worthwhile = 1.25

// KeyedInput is a bolt's input by fields or by partial keys.
type KeyedInput struct {
	Bolt   string `json:"bolt"`
	From   string `json:"from"`
	Stream string `json:"stream"`
	// Keys is absent while they are unknown. Unknown then says why, as a clause.
	Keys    *Keys  `json:"keys,omitempty"`
	Unknown string `json:"unknown,omitempty"`
}

// Keys is the sketches of all of a bolt's tasks for one input. Shares are of that input's tuples, and run from 0 to 1.
type Keys struct {
	// Partial means that the grouping is by partial keys, and not by fields.
	Partial bool `json:"partial"`
	Tasks   int  `json:"tasks"`
	// Samples were taken in the last Secs, from Rate tuples a second.
	Samples     int64   `json:"samples"`
	Secs        float64 `json:"secs"`
	Rate        float64 `json:"rate"`
	HottestTask float64 `json:"hottest_task_share"`
	// HottestKey is absent where even that is too rare to be measured. No key has more than AtMost.
	HottestKey *float64 `json:"hottest_key_share,omitempty"`
	AtMost     float64  `json:"hottest_key_share_at_most"`
	// Shares are those of the commonest keys, falling. No other key has more than Unlisted.
	Shares   []float64 `json:"shares,omitempty"`
	Unlisted float64   `json:"unlisted_share_at_most"`
}

// MostExecutors is how many a fields grouping can keep busy, since one task has all of a key with that share.
func MostExecutors(share float64) float64 {
	// Rounding must not turn ten keys into eleven executors.
	return math.Ceil(1/share - 1e-6)
}

// UsefulExecutors is the count beyond which no number is worthwhile. Up to it, more still take other keys off the hottest one's executor.
func UsefulExecutors(share float64) int {
	return max(1, int(MostExecutors(share)), int(math.Ceil((1-share)/share/(Worthwhile-1)-1e-6)))
}

// Unsplit is the share of the tuples that one task gets however many there are, or zero if that is too small to be measured.
func (k *Keys) Unsplit() float64 {
	if k.HottestKey == nil {
		return 0
	}
	return *k.HottestKey / k.tasksPerKey()
}

// Scale is how far the bolt can go under its present grouping.
type Scale struct {
	// Busy is how many executors it can keep busy. Where the hottest key is unknown, it is at least so many, and Useful is absent.
	Busy int `json:"busy_executors"`
	// Useful is the count beyond which no number of executors adds a quarter.
	Useful int `json:"useful_executors,omitempty"`
}

// Scale goes by the hottest key alone.
func (k *Keys) Scale() Scale {
	if k.HottestKey == nil {
		return Scale{Busy: int(k.tasksPerKey() / k.AtMost)}
	}
	return Scale{Busy: int(MostExecutors(k.Unsplit())), Useful: UsefulExecutors(k.Unsplit())}
}

func (k *Keys) tasksPerKey() float64 {
	if k.Partial {
		return 2
	}
	return 1
}
