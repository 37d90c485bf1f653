package scheduler

import (
	"cmp"
	"math"
	"slices"
)

// Load is what the demand asks of one component.
type Load struct {
	*Component
	// Tuples is what it must take in a second, and BusySecs the time of one in an executor, as it runs now.
	Tuples, BusySecs float64
	// Contention is the power of the executors by which that time was seen to grow: 0 scales perfectly, and 1 not at all.
	Contention float64

	// shares holds each task's part of the tuples, and is nil where executors get equal parts.
	shares []float64
	// hotKey is nil unless it was measured.
	hotKey *float64
	// copies means that each task gets every tuple.
	copies bool
	// byTask means that each task has threads or a subprocess of its own and gets tuples, in however few executors.
	byTask bool
}

// Loads has one for each of the user's components. Tuples follow the performance model through the graph, so
// that a component behind a saturated one is sized for what it will get.
func (s *Sizing) Loads() (loads []Load) {
	t, now := s.Topology, Mean(s.Readings)
	graph := t.Graph()
	_, tuplesIn := graph.Streams()
	for c := range t.Components {
		component, read := &t.Components[c], now.Components[c]
		if component.Kind == System || len(component.Executors) == 0 {
			continue
		}
		l, modelled := Load{Component: component}, 0.0
		if now.Rate > 0 {
			l.Tuples = s.Demand * read.Rate / now.Rate
		}
		if t.Costs != nil {
			cost := &graph.Components[c]
			modelled = (cost.CPUSecs + cost.BlockedSecs) / max(1, cost.Cores)
			l.byTask = t.Costs.Components[l.ID].Concurrency > 0 && t.feedsEveryTask(component)
			l.Tuples = cmp.Or(s.Demand*tuplesIn[c], l.Tuples)
		}
		if l.BusySecs = modelled; component.Kind == Bolt && read.Rate > 0 {
			l.BusySecs = read.MeanCapacity * float64(len(component.Executors)) / read.Rate
		}
		// A backlog is the whole topology's, so of several spouts it is laid only on those that have partitions.
		lags := read.Partitions > 0 || component.Kind == Spout && read.Rate >= now.Rate
		if lags && read.Rate > 0 && SourceBound(s.Readings) {
			readers := min(len(component.Executors), cmp.Or(read.Partitions, math.MaxInt))
			l.BusySecs = max(l.BusySecs, float64(readers)/read.Rate)
		}
		if now.CPUBound && modelled > 0 {
			// The rest of the measured time is spent waiting for a core, which more executors do not shorten.
			l.BusySecs = min(l.BusySecs, modelled)
		}
		l.Contention = Contention(s.Trials, l.ID, len(l.Executors), l.BusySecs)
		l.findShares(t, read)
		if share, measured := s.hotKeys[l.ID]; measured {
			l.hotKey = &share
		}
		loads = append(loads, l)
	}
	return loads
}

// SinkBound is the contention from which executors mostly wait for each other.
const SinkBound = 0.8

// Contention compares a tuple's time in so many executors of a component with that in the last trial that had clearly fewer.
func Contention(trials []Trial, component string, executors int, busySecs float64) float64 {
	// A smaller step, or a smaller effect, is lost in the noise.
	const leastStep, leastEffect = 1.2, 1.15
	for _, trial := range slices.Backward(trials) {
		step, then := float64(executors)/float64(max(1, trial.Size.Executors[component])), trial.BusyMillis[component]/1000
		if step >= leastStep && then > 0 {
			if effect := busySecs / then; effect >= leastEffect {
				return min(1, math.Log(effect)/math.Log(step))
			}
			break
		}
	}
	return 0
}

func (l *Load) findShares(t *Topology, read ComponentReading) {
	tasks, byTask := l.Tasks(), t.feedsEveryTask(l.Component)
	for _, in := range l.Inputs {
		measured := t.Costs.stream(in, l.ID).TaskShares
		switch {
		case IsStormsStream(in.Stream):
		case in.Grouping == Global:
			// The spare share keeps a single task from looking like an even split.
			l.shares = append([]float64{1}, make([]float64, tasks)...)
			return
		case in.Grouping == All:
			l.copies = true
		case len(measured) == tasks && (l.shares == nil || slices.Max(measured) > slices.Max(l.shares)):
			l.shares = measured
		}
	}
	if read.Partitions > 0 {
		tasks, byTask = read.Partitions, true
	}
	// Chance alone makes some tasks look hotter than others, the more so the fewer tuples each gets in a short measurement.
	const deviations, shortestSecs, negligible = 4, 2, 0.1
	byChance := 1 + max(negligible, deviations/math.Sqrt(shortestSecs*read.Rate/float64(tasks)))
	if l.shares == nil && byTask || l.shares != nil && slices.Max(l.shares)*float64(tasks) < byChance {
		l.shares = slices.Repeat([]float64{1 / float64(tasks)}, tasks)
	}
}

// HotKey is the share of the tuples that no number of executors can split.
// Unless keys were counted, it is what the hottest task gets beyond the others.
func (l *Load) HotKey() float64 {
	if l.hotKey != nil {
		return *l.hotKey
	}
	if len(l.shares) < 2 {
		return 0
	}
	hottest := slices.Max(l.shares)
	return max(0, hottest-(1-hottest)/float64(len(l.shares)-1))
}

// Utilization is how busy the busiest of so many executors would be under the demand.
func (l *Load) Utilization(executors int) float64 {
	busySecs := l.BusySecs * math.Pow(max(1, float64(executors)/float64(len(l.Executors))), l.Contention)
	if l.byTask {
		executors, busySecs = max(executors, l.Tasks()), busySecs*float64(l.Tasks())/float64(len(l.Executors))
	}
	share := 1 / float64(executors)
	switch {
	case l.copies:
		share = math.Ceil(float64(l.Tasks())/float64(executors)) / float64(l.Tasks())
	case executors > len(l.shares):
		share = l.HotKey() + (1-l.HotKey())*share
	default:
		for _, e := range splitTasks(0, len(l.shares), executors) {
			var sum float64
			for _, part := range l.shares[e.FirstTask : e.LastTask+1] {
				sum += part
			}
			share = max(share, sum)
		}
	}
	return l.Tuples * share * busySecs
}

// ExecutorsFor is the fewest within the bounds that are no busier than asked or, if none are, the fewest that come close to the best.
func (l *Load) ExecutorsFor(utilization float64, least, most int) int {
	const near = 1.03
	if l.byTask {
		// Fewer would save no thread or process.
		least = max(least, len(l.Executors))
	}
	best := l.Utilization(max(least, most))
	for n := least; n < most; n++ {
		if l.Utilization(n) <= max(utilization, near*best) {
			return n
		}
	}
	return max(least, most)
}
