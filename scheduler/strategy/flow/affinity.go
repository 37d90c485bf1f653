package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// affinity measures how much of a topology's traffic stays within a group of executors, such as a worker's or a node's.
// Unlike the model, it prices a change by looking only at the groups that it touches.
type affinity struct {
	// ties holds each component's streams, in and out.
	ties [][]tie
	// each is one executor's share of its component.
	each []float64
}

type tie struct {
	other  int
	weight float64
	// nearby streams stay in a group as far as an even load on the receivers allows. Others go anywhere.
	nearby bool
}

func newAffinity(p *scheduler.Problem, streams []model.Stream) *affinity {
	components := p.Topology.Components
	a := &affinity{ties: make([][]tie, len(components)), each: make([]float64, len(components))}
	for c := range components {
		a.each[c] = 1 / float64(max(1, len(components[c].Executors)))
	}
	streams = slices.DeleteFunc(slices.Clone(streams), func(s model.Stream) bool { return s.Ack || s.From == s.To })
	var tuples, senders float64
	for _, s := range streams {
		tuples, senders = tuples+s.Tuples, senders+1/a.each[s.From]
	}
	for _, s := range streams {
		weight := s.Tuples / cmp.Or(tuples, 1)
		if p.Topology.Costs == nil {
			// One tuple out per tuple in is a guess. How many executors the owner gave a sender is as good a one.
			weight = (weight + 1/a.each[s.From]/senders) / 2
		}
		nearby := s.Routing != model.Anywhere
		a.tie(s.From, tie{s.To, weight, nearby})
		a.tie(s.To, tie{s.From, weight, nearby})
	}
	return a
}

func (a *affinity) tie(component int, t tie) {
	if i := slices.IndexFunc(a.ties[component], func(known tie) bool { return known.other == t.other && known.nearby == t.nearby }); i >= 0 {
		a.ties[component][i].weight += t.weight
	} else {
		a.ties[component] = append(a.ties[component], t)
	}
}

// gain is the share of all traffic that stays in the group if it gets n more executors of the component.
func (a *affinity) gain(counts []int, component, n int) (gain float64) {
	before, after := float64(counts[component])*a.each[component], float64(counts[component]+n)*a.each[component]
	for _, t := range a.ties[component] {
		if other := float64(counts[t.other]) * a.each[t.other]; t.nearby {
			gain += t.weight * (min(after, other) - min(before, other))
		} else {
			gain += t.weight * (after - before) * other
		}
	}
	return gain
}

// tradeGain is the gain of a group that gives n executors of one component and gets m of another.
func (a *affinity) tradeGain(counts []int, gives, n, gets, m int) float64 {
	gain := a.gain(counts, gives, -n)
	if m > 0 {
		counts[gives] -= n
		gain += a.gain(counts, gets, m)
		counts[gives] += n
	}
	return gain
}

// pipelines splits the components into groups that send each other nothing. It leaves out the one named.
func (a *affinity) pipelines(except int) (groups [][]int) {
	seen := make([]bool, len(a.ties))
	for first := range a.ties {
		if seen[first] || first == except {
			continue
		}
		group := []int{first}
		seen[first] = true
		for i := 0; i < len(group); i++ {
			for _, t := range a.ties[group[i]] {
				if !seen[t.other] {
					seen[t.other], group = true, append(group, t.other)
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}
