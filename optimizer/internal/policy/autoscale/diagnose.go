package autoscale

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
)

// uneven is how many times as much one executor or host must take as the others to be the cause.
const uneven = 2

func (r *review) find(cause scheduler.Cause, component, format string, args ...any) {
	r.Size.Findings = append(r.Size.Findings,
		scheduler.Finding{Cause: cause, Component: component, Text: fmt.Sprintf(format, args...)})
}

// findFirst is for a cause that explains what the others only show. The first finding is the one that `status` gives.
func (r *review) findFirst(cause scheduler.Cause, component, format string, args ...any) {
	r.Size.Findings = slices.Insert(r.Size.Findings, 0,
		scheduler.Finding{Cause: cause, Component: component, Text: fmt.Sprintf(format, args...)})
}

// diagnose names what limits each component, and keeps those from growing that more executors would not help.
func (r *review) diagnose() {
	r.diagnoseCollection()
	r.diagnoseAckers()
	r.diagnoseTimeouts()
	busiestFirst := slices.SortedStableFunc(slices.Values(r.loads), func(a, b scheduler.Load) int {
		return cmp.Compare(b.Utilization(len(b.Executors)), a.Utilization(len(a.Executors)))
	})
	for i := range busiestFirst {
		l := &busiestFirst[i]
		observed := r.Observation.Component(l.ID)
		switch {
		case r.diagnoseWrappers(l, observed):
		case l.Kind == scheduler.Spout:
			r.diagnoseSource(l, observed)
		default:
			r.diagnoseBolt(l, observed)
		}
	}
}

func (r *review) diagnoseBolt(l *scheduler.Load, observed *scheduler.ComponentLoad) {
	now, hottest := len(l.Executors), observed.Hottest()
	needed := l.Utilization(now)
	hot, sketched := r.hotKeys[l.ID]
	switch {
	case sketched && r.diagnoseKeys(l, observed, hot),
		hottest.Capacity >= scheduler.SaturatedFrom && (!sketched && r.skewed(l, observed, *hottest) || r.slowHost(l, observed)):
		r.sizing.Most.Executors[l.ID] = now
	case needed <= r.sizing.Tuning.High:
	case needed*(1-r.collecting(hottest.Slot)) <= r.sizing.Tuning.High:
		r.sizing.Most.Executors[l.ID] = now
	case l.Contention >= scheduler.SinkBound ||
		r.Now.Before(r.State.Limit.Until) && slices.Contains(r.State.Limit.SlowSinks, l.ID):
		r.sizing.Most.Executors[l.ID] = now
		r.find(scheduler.SlowSink, l.ID, "Each tuple in %s got slower about as fast as its executors grew in "+
			"number, so they wait for something that they share, such as a database. Make that faster, or write "+
			"to it in batches.", observed.Name)
	case hottest.HandsOff():
		r.diagnoseHelpers(l, observed, needed)
	case now >= r.sizing.Most.Executors[l.ID]:
		r.find(scheduler.TooFewExecutors, l.ID,
			"%s would be %.0f%% busy at the demand, and its bounds allow no more than its %d executors.%s",
			observed.Name, 100*needed, now, r.inChores(hottest))
	default:
		r.find(scheduler.TooFewExecutors, l.ID, "%s has too few executors: its busiest would be %.0f%% busy at the "+
			"demand.%s", observed.Name, 100*needed, r.inChores(hottest))
	}
}

// inChores is a sentence with its space before it, where most of the work is not done tuple by tuple.
func (r *review) inChores(e *scheduler.ExecutorLoad) string {
	if 2*e.Chores <= e.Capacity {
		return ""
	}
	what := "ticks or checkpoints"
	if r.Topology.IsTrident() {
		what = "finishing batches"
	}
	return fmt.Sprintf(" It spends %.0f%% of its time on %s.", 100*min(1, e.Chores), what)
}

func (r *review) diagnoseHelpers(l *scheduler.Load, observed *scheduler.ComponentLoad, needed float64) {
	helpers, waiting := observed.Hottest().Helpers, ""
	if observed.Held != nil && observed.ProcessMillis != nil {
		waiting = fmt.Sprintf(" It holds %.0f tuples, each for %.0f ms.", *observed.Held, *observed.ProcessMillis)
	}
	if helpers.Subprocess {
		r.find(scheduler.SlowSubprocess, l.ID, "The subprocess of %s is %.0f%% busy, on %.2f cores, and would be "+
			"%.0f%% at the demand.%s It needs more tasks at work, as each has a process of its own.",
			observed.Name, 100*helpers.Busy, helpers.SubprocessCores, 100*needed, waiting)
		return
	}
	r.find(scheduler.FullPool, l.ID, "%s hands its tuples to threads of its own, %d for a task. They are %.0f%% busy, "+
		"and would be %.0f%% at the demand.%s It needs more tasks at work, or more threads.",
		observed.Name, helpers.Threads, 100*helpers.Busy, 100*needed, waiting)
}

// skewed is for a bolt whose keys are not counted.
func (r *review) skewed(l *scheduler.Load, observed *scheduler.ComponentLoad, hottest scheduler.ExecutorLoad) bool {
	now := len(l.Executors)
	share, otherTasks := hottest.Rate/observed.ExecuteRate, float64(l.Tasks()-hottest.Executor.Tasks())
	if l.HotKey() > 0 {
		if !r.overloadedByKey(l) || l.Utilization(now) > skew.Worthwhile*l.Utilization(max(l.Tasks(), now)*uneven) {
			return false
		}
	} else if now == 1 || share <= uneven*(1-share)/float64(now-1) ||
		share/float64(hottest.Executor.Tasks()) <= uneven*(1-share)/otherTasks {
		return false
	}
	in := l.Inputs[max(0, slices.IndexFunc(l.Inputs, func(in scheduler.Input) bool { return !isShuffled(in) }))]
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
		observed.Name, hottest.Executor, 100*share, in.Grouping, r.Topology.NameOf(in.From), advice)
	return true
}

// slowHost is only the cause if the component would do at the pace of the other hosts.
func (r *review) slowHost(l *scheduler.Load, observed *scheduler.ComponentLoad) bool {
	slow := observed.SlowHost()
	if slow == nil || l.BusySecs == 0 ||
		l.Utilization(len(l.Executors))*slow.UsualSecs/l.BusySecs > r.sizing.Tuning.High {
		return false
	}
	r.find(scheduler.SlowHost, l.ID, "%s It needs another host, not more executors.",
		r.DescribeSlowness(r.Topology, slow))
	return true
}

// leaveSlowHost is for a topology that the autoscaler may restart, and relocation may only advise on.
func (r *review) leaveSlowHost(confirmed bool) {
	own := &r.Topology.Settings
	isCause := func(f scheduler.Finding) bool { return f.Cause == scheduler.SlowHost }
	if own.Scaling.Mode != scheduler.Act || own.Relocate != scheduler.Advise ||
		!slices.ContainsFunc(r.Size.Findings, isCause) {
		return
	}
	slow := r.SlowHost(r.Topology)
	if slow == nil {
		return
	}
	move, reason := r.Leave(r.Topology, slow)
	r.say("%s %s", r.DescribeSlowness(r.Topology, slow), reason)
	if move != nil {
		advice := r.MoveAdvice(*move, r.Reasons)
		advice.Confirmed, r.watch.wantedChange = confirmed, true
		r.Advice = []policy.Advice{advice}
	}
}

func (r *review) diagnoseSource(l *scheduler.Load, observed *scheduler.ComponentLoad) {
	now, partitions := len(l.Executors), observed.Partitions
	slow := l.Utilization(now) > r.sizing.Tuning.High
	switch {
	case partitions == 0 && slow:
		r.find(scheduler.TooFewExecutors, l.ID, "%s would be %.0f%% busy at the demand with its %d executors.",
			observed.Name, 100*l.Utilization(now), now)
	case partitions == 0:
	case now > partitions:
		r.find(scheduler.FewPartitions, l.ID, "%s has %d executors for %d partitions, so the rest are idle. Give it "+
			"at most %[3]d tasks.", l.ID, now, partitions)
	case now < partitions && slow:
		r.find(scheduler.TooFewExecutors, l.ID, "%s reads its %d partitions too slowly with %d executors.",
			l.ID, partitions, now)
	case slow && !r.now.Saturated:
		r.find(scheduler.FewPartitions, l.ID, "%s cannot read its %d partitions any faster, and has an executor for "+
			"each. Give the source more partitions.",
			l.ID, partitions)
	}
}
