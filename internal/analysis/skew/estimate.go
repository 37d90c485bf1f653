package skew

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Share is the hottest task's. Where keys would land is unknown without their hashes, so it is the median over random placements.
// No placement does better than Low, and one in twenty does worse than High. All three are the same if it was measured.
type Share struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	Measured bool    `json:"measured,omitempty"`
}

// Load compares Storm's two keyed groupings at a number of tasks.
type Load struct {
	Tasks           int   `json:"tasks"`
	Fields          Share `json:"fields"`
	PartialKey      Share `json:"partial_key"`
	PartialKeyHelps bool  `json:"partial_key_helps"`
}

// At gives the same answer each time for the same keys.
func (k *Keys) At(tasks int) Load {
	l := Load{Tasks: tasks, Fields: k.estimate(tasks, 1, k.placeWhole), PartialKey: k.estimate(tasks, 2, k.placeSplit)}
	measured := Share{Estimate: k.HottestTask, Low: k.HottestTask, High: k.HottestTask, Measured: true}
	if tasks == k.Tasks && k.Partial {
		l.PartialKey = measured
	} else if tasks == k.Tasks {
		l.Fields = measured
	}
	l.PartialKeyHelps = l.Fields.Estimate >= Worthwhile*l.PartialKey.Estimate
	return l
}

// estimate takes a function that puts the keys on empty tasks, and returns the hottest one's share.
func (k *Keys) estimate(tasks int, tasksPerKey float64, place func(held []float64, random *rand.Rand) float64) Share {
	if tasks == 1 {
		return Share{Estimate: 1, Low: 1, High: 1}
	}
	const placements = 200
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // The same keys must give the same answer.
	held, hottest := make([]float64, tasks), make([]float64, placements)
	for i := range hottest {
		clear(held)
		hottest[i] = place(held, random)
	}
	slices.Sort(hottest)
	n := float64(tasks)
	s := Share{Low: 1 / n}
	if k.HottestKey != nil {
		s.Low = max(s.Low, *k.HottestKey/tasksPerKey)
	}
	// The unlisted keys were spread evenly. This is the most that chance adds to a task, were they all as common as they may be.
	lumps := math.Sqrt(2 * math.Log(n) * k.rest() * k.Unlisted / tasksPerKey / n)
	s.Estimate = min(1, max(s.Low, hottest[placements/2]))
	s.High = min(1, max(s.Estimate, hottest[placements*19/20]+lumps, k.AtMost/tasksPerKey))
	return s
}

// rest is the share of the unlisted keys.
func (k *Keys) rest() float64 {
	rest := 1.0
	for _, share := range k.Shares {
		rest -= share
	}
	return max(0, rest)
}

func (k *Keys) placeWhole(held []float64, random *rand.Rand) float64 {
	for _, share := range k.Shares {
		held[random.IntN(len(held))] += share
	}
	return slices.Max(held) + k.rest()/float64(len(held))
}

// placeSplit sends each key, a little at a time, to the emptier of its two tasks.
func (k *Keys) placeSplit(held []float64, random *rand.Rand) float64 {
	const turns = 64
	tasks, pairs := len(held), make([][2]int, len(k.Shares))
	for i := range pairs {
		first := random.IntN(tasks)
		pairs[i] = [2]int{first, (first + 1 + random.IntN(tasks-1)) % tasks}
	}
	for range turns {
		for i, pair := range pairs {
			emptier := pair[0]
			if held[pair[1]] < held[emptier] {
				emptier = pair[1]
			}
			held[emptier] += k.Shares[i] / turns
		}
	}
	// A rare key avoids the hottest two tasks, unless they are its own two.
	return slices.Max(held) + k.rest()/float64(tasks*(tasks-1))
}
