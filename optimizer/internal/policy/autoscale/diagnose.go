package autoscale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// uneven is how many times as much one executor or host must take as the others to be the cause.
const uneven = 2

func (r *review) find(cause scheduler.Cause, component, format string, args ...any) {
	r.Size.Findings = append(r.Size.Findings,
		scheduler.Finding{Cause: cause, Component: component, Text: fmt.Sprintf(format, args...)})
}

// diagnose names what limits each component, and keeps those from growing that more executors would not help.
func (r *review) diagnose() {
	for i := range r.loads {
		l := &r.loads[i]
		observed, now := r.Observation.Component(l.ID), len(l.Executors)
		if r.diagnoseWrappers(l, observed) {
			continue
		}
		if l.Kind == scheduler.Spout {
			r.diagnoseSource(l, observed)
			continue
		}
		hottest := slices.MaxFunc(observed.Executors,
			func(a, b scheduler.ExecutorLoad) int { return cmp.Compare(a.Capacity, b.Capacity) })
		needed := l.Utilization(now)
		switch {
		case hottest.Capacity >= scheduler.SaturatedFrom &&
			(r.skewed(l, observed, hottest) || r.slowHost(l, observed, hottest)):
			r.sizing.Most.Executors[l.ID] = now
		case needed <= r.sizing.Tuning.High:
		case l.Contention >= scheduler.SinkBound ||
			r.Now.Before(r.State.Limit.Until) && slices.Contains(r.State.Limit.SlowSinks, l.ID):
			r.sizing.Most.Executors[l.ID] = now
			r.find(scheduler.SlowSink, l.ID, "Each tuple in %s got slower about as fast as its executors grew in "+
				"number, so they wait for something that they share, such as a database. Make that faster, or write "+
				"to it in batches.", l.ID)
		case now >= r.sizing.Most.Executors[l.ID]:
			r.find(scheduler.TooFewExecutors, l.ID,
				"%s would be %.0f%% busy at the demand, and its bounds allow no more than its %d executors.",
				l.ID, 100*needed, now)
		default:
			r.find(scheduler.TooFewExecutors, l.ID,
				"%s has too few executors: its busiest would be %.0f%% busy at the demand.", l.ID, 100*needed)
		}
	}
}

func (r *review) skewed(l *scheduler.Load, observed *scheduler.ComponentLoad, hottest scheduler.ExecutorLoad) bool {
	const littleGain = 1.25
	now := len(l.Executors)
	share, otherTasks := hottest.Rate/observed.ExecuteRate, float64(l.Tasks()-hottest.Executor.Tasks())
	if l.HotKey() > 0 {
		if l.Tuples*l.HotKey()*l.BusySecs <= r.sizing.Tuning.Utilization ||
			l.Utilization(now) > littleGain*l.Utilization(max(l.Tasks(), now)*uneven) {
			return false
		}
	} else if now == 1 || share <= uneven*(1-share)/float64(now-1) ||
		share/float64(hottest.Executor.Tasks()) <= uneven*(1-share)/otherTasks {
		return false
	}
	in := l.Inputs[max(0, slices.IndexFunc(l.Inputs, func(in scheduler.Input) bool {
		return in.Grouping != scheduler.Shuffle && in.Grouping != scheduler.LocalOrShuffle &&
			in.Grouping != scheduler.None
	}))]
	advice := "Use a key with more values, or partial-key grouping."
	switch in.Grouping {
	case scheduler.Global:
		advice = "Aggregate in a bolt before it."
	case scheduler.Shuffle, scheduler.LocalOrShuffle:
		advice = "That grouping stays in its worker: give each worker a sender, or use a shuffle with " +
			"topology.disable.loadaware.messaging."
	}
	r.find(scheduler.KeySkew, l.ID, "The load on %s is skewed: executor %s gets %.0f%% of its tuples, by the %s "+
		"grouping from %s. More executors would not help. %s",
		l.ID, hottest.Executor, 100*share, in.Grouping, in.From, advice)
	return true
}

// slowHost is only the cause if the component would do at the pace of the other hosts.
func (r *review) slowHost(l *scheduler.Load, observed *scheduler.ComponentLoad, hottest scheduler.ExecutorLoad) bool {
	type sums struct{ capacity, rate float64 }
	bySupervisor := map[string]sums{}
	for _, e := range observed.Executors {
		s := bySupervisor[e.Supervisor]
		if e.Rate > 0 {
			bySupervisor[e.Supervisor] = sums{s.capacity + e.Capacity, s.rate + e.Rate}
		}
	}
	slow := bySupervisor[hottest.Supervisor]
	delete(bySupervisor, hottest.Supervisor)
	var others []float64
	for s := range maps.Values(bySupervisor) {
		others = append(others, s.capacity/s.rate)
	}
	slices.Sort(others)
	if len(others) == 0 || l.BusySecs == 0 {
		return false
	}
	usual := others[len(others)/2]
	if usual == 0 || slow.capacity/slow.rate < uneven*usual ||
		l.Utilization(len(l.Executors))*usual/l.BusySecs > r.sizing.Tuning.High {
		return false
	}
	host := hottest.Supervisor
	i := slices.IndexFunc(r.sizing.Supervisors, func(s scheduler.Supervisor) bool { return s.ID == host })
	if i >= 0 {
		host = r.sizing.Supervisors[i].Host
	}
	r.find(scheduler.SlowHost, l.ID,
		"A tuple in %s takes %.1f ms on %s, and %.1f ms elsewhere. It needs another host, not more executors: "+
			"`stormvane drain %[3]s` moves it.", l.ID, 1000*slow.capacity/slow.rate, host, 1000*usual)
	return true
}

func (r *review) diagnoseSource(l *scheduler.Load, observed *scheduler.ComponentLoad) {
	now, partitions := len(l.Executors), observed.Partitions
	slow := l.Utilization(now) > r.sizing.Tuning.High
	switch {
	case partitions == 0:
	case now > partitions:
		r.find(scheduler.FewPartitions, l.ID, "%s has %d executors for %d partitions, so the rest are idle. Give it "+
			"at most %[3]d tasks.", l.ID, now, partitions)
	case now < partitions && slow:
		r.find(scheduler.TooFewExecutors, l.ID, "%s reads its %d partitions too slowly with %d executors.",
			l.ID, partitions, now)
	case slow:
		r.find(scheduler.FewPartitions, l.ID, "%s cannot read its %d partitions any faster, and has an executor for "+
			"each. Give the source more partitions.",
			l.ID, partitions)
	}
}
