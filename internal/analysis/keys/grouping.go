package keys

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/skew"
)

// Grouping is what a stream's keys mean for a bolt that is grouped by them.
type Grouping struct {
	// HottestKey is empty for uniform keys, where only chance made one the commonest.
	HottestKey      string  `json:"hottest_key,omitempty"`
	HottestKeyShare float64 `json:"hottest_key_share"`
	// MostExecutors is how many a fields grouping can keep busy, since one task has all of the hottest key.
	MostExecutors int64         `json:"most_executors"`
	Loads         []HottestTask `json:"by_tasks"`
}

// HottestTask is the hottest task's share of the tuples, under Storm's own two groupings.
type HottestTask struct {
	Tasks           int     `json:"tasks"`
	Fields          float64 `json:"fields"`
	PartialKey      float64 `json:"partial_key"`
	PartialKeyHelps bool    `json:"partial_key_helps"`
}

// Group sends the sample's keys where Storm would, for each number of tasks.
func Group(s Sample, shape Shape, tasks []int) Grouping {
	counts := s.Counts()
	g := Grouping{HottestKey: counts[0].Key.Text, HottestKeyShare: float64(counts[0].Times) / float64(len(s.Keys))}
	if shape.Distribution == Uniform {
		keys := shape.Cardinality.Estimate
		if shape.Cardinality.High == nil {
			keys = shape.Cardinality.Low
		}
		g.HottestKey, g.HottestKeyShare = "", 1/keys
	}
	g.MostExecutors = int64(min(skew.MostExecutors(g.HottestKeyShare), shape.Cardinality.Estimate))
	for _, n := range tasks {
		load := HottestTask{Tasks: n, Fields: hottestByCounts(counts, len(s.Keys), n), PartialKey: hottestByPartialKey(s.Keys, n)}
		if shape.Distribution == Uniform {
			load.Fields = hottestOfEquals(counts, g.HottestKeyShare, n)
		}
		load.Fields = max(load.Fields, g.HottestKeyShare)
		load.PartialKeyHelps = load.Fields >= skew.Worthwhile*load.PartialKey
		g.Loads = append(g.Loads, load)
	}
	return g
}

// hottestOfEquals gives each key that was seen the same share, and spreads the others evenly.
func hottestOfEquals(counts []Count, share float64, tasks int) float64 {
	held := make([]float64, tasks)
	for _, c := range counts {
		held[c.Key.task(tasks)]++
	}
	return share*slices.Max(held) + (1-share*float64(len(counts)))/float64(tasks)
}

// hottestByCounts takes out the part of the tasks' differences that sampling alone would make, as their maximum would otherwise be too high.
func hottestByCounts(counts []Count, sampled, tasks int) float64 {
	held, mean, squares := make([]float64, tasks), float64(sampled)/float64(tasks), 0.0
	for _, c := range counts {
		held[c.Key.task(tasks)] += float64(c.Times)
	}
	for _, n := range held {
		squares += (n - mean) * (n - mean)
	}
	genuine := 0.0
	if byChance := mean * float64(tasks-1); squares > byChance {
		genuine = math.Sqrt(1 - byChance/squares)
	}
	return (mean + genuine*(slices.Max(held)-mean)) / float64(sampled)
}

func hottestByPartialKey(keys []Key, tasks int) float64 {
	held := make([]float64, tasks)
	for _, key := range keys {
		first, second := key.candidates(tasks)
		if held[second] < held[first] {
			first = second
		}
		held[first]++
	}
	return slices.Max(held) / float64(len(keys))
}
