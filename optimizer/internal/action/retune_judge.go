package action

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// harmful is the gain that a trial counts for if it broke a limit, or could not be measured.
	harmful = 0.5
	// leastNoise is what two sets of workers differ by, however steady each is.
	leastNoise = 0.05
	// holds is the share of a rate that counts as all of it.
	holds = 0.98
	// tailAllowedMillis is how much later the slowest tuples may be, for the CPU that longer sleeps save.
	tailAllowedMillis = 8
)

// checkTrial takes what is unknown for no gain.
func (r round) checkTrial(a *state.Action, t *scheduler.Topology, tuning *state.Tuning) {
	// Workers get their orders with the reply to their next report.
	since, waited := a.Last().Time.Add(r.Config.Interval), r.Now.Sub(a.Last().Time)
	now := r.Measured(t).FiguresSince(since)
	switch {
	case !tuning.Restored.IsZero():
		r.goBack(a, t, tuning, restoredMeanwhile)
	case t.Rebalancing:
		r.end(a, state.Abandoned, rebalancedMeanwhile)
	case r.crashes(t) != "":
		r.reject(a, t, tuning, harmful, r.crashes(t))
	case !t.Complete() && waited > r.Config.Scaling.Timeout:
		r.reject(a, t, tuning, harmful, "Not all its executors have a worker.")
	case now != nil && waited >= r.Config.Settle:
		r.judgeTrial(a, t, tuning, now)
	case waited > r.Config.Settle+checkTimeout:
		r.reject(a, t, tuning, harmful, outcomeUnknown)
	}
}

func (r round) judgeTrial(a *state.Action, t *scheduler.Topology, tuning *state.Tuning, now *state.Figures) {
	search := &tuning.Search
	noise := max(leastNoise, 2*math.Hypot(search.After.Noise, now.Noise))
	gain, figures := compare(search, now, noise)
	if shortensQueues(a, tuning, now) {
		gain = max(gain, 1+noise+leastNoise)
		figures += fmt.Sprintf(", with %.1f%% of the wait in its queues", 100*now.QueuedMillis/search.After.QueuedMillis)
	}
	harm := harmIn(search, now, t.Settings.Scaling.LatencyMillis)
	switch {
	case harm == "" && gain > 1+noise:
		noteTrial(a, search, gain)
		search.After, search.Gain = *now, search.Gain*gain
		tuning.KeepAsBest(a.Retune.To, r.Conf(t))
		r.endRetune(a, state.Kept, figures+".")
	case r.awaitsLostTuples(a, t, now, gain):
	case gain < 1-noise:
		r.reject(a, t, tuning, gain, figures+", which is worse.")
	case harm != "":
		r.reject(a, t, tuning, min(gain, harmful), figures+", but "+harm+".")
	case a.Retune.Restarts:
		// Going back now would only add a restart to that of the next trial.
		noteTrial(a, search, min(gain, 1))
		r.endRetune(a, state.Kept, figures+", which is within the noise. It stays only until the search's next step.")
	default:
		r.reject(a, t, tuning, min(gain, 1), figures+", which is within the noise.")
	}
}

// shortensQueues says whether the trial has brought stepwise backpressure, which is a gain if it works and the rate holds.
func shortensQueues(a *state.Action, tuning *state.Tuning, now *state.Figures) bool {
	const muchShorter = 0.5
	best := &tuning.Search.After
	return a.Retune.To[knob.QueueWaitMillis] != "" && tuning.Best[knob.QueueWaitMillis] == "" &&
		now.Rate >= holds*best.Rate && now.QueuedMillis < muchShorter*best.QueuedMillis
}

// awaitsLostTuples is for those that a worker sent to another which had yet to restart. They hold their places among
// the pending until they time out, and neither that nor their failing is the setting's fault.
func (r round) awaitsLostTuples(a *state.Action, t *scheduler.Topology, now *state.Figures, gain float64) bool {
	const timeouts, intervals = 2, 12
	longest := timeouts*time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second + intervals*r.Config.Interval
	suspect := now.FailShare > 0 || gain < harmful
	return a.Retune.Restarts && len(t.Workers) > 1 && suspect && r.Now.Sub(a.Last().Time) < longest
}

// compare says how many times better the figures are than the best so far.
func compare(search *state.Search, now *state.Figures, noise float64) (gain float64, figures string) {
	// A rate that holds with a quarter less CPU is a gain, and so is one that has caught up with the input.
	const muchLess = 0.75
	best := &search.After
	figures = fmt.Sprintf("It went from %.0f tuples a second on %.2f cores to %.0f on %.2f",
		best.Rate, best.Cores, now.Rate, now.Cores)
	if best.Rate == 0 || now.Cores == 0 {
		return 1, figures
	}
	gain = now.Rate / best.Rate
	switch {
	case search.Load == state.KeepsUp && gain < 1-2*noise:
		return gain, figures
	case search.Load == state.KeepsUp:
		return best.Cores / now.Cores, figures
	case gain >= holds && (now.Load == state.KeepsUp || now.Cores <= muchLess*best.Cores):
		return max(gain, 1+noise+leastNoise), figures
	default:
		return gain, figures
	}
}

// harmIn is a clause that names what no gain makes up for, or is empty. Latency goes by the search's start.
func harmIn(search *state.Search, now *state.Figures, limitMillis float64) string {
	const fewFailures, byChance, roundingMillis = 0.001, 1.05, 1
	before := &search.Before
	tailLimit := max(before.P99Millis+tailAllowedMillis, byChance*before.P99Millis)
	switch {
	case now.FailShare > fewFailures+byChance*before.FailShare:
		return fmt.Sprintf("%.1f%% of its tuples fail", 100*now.FailShare)
	case limitMillis > 0 && now.StormsMillis > max(limitMillis, before.StormsMillis):
		return fmt.Sprintf("its latency is %.0f ms, above the limit of %.0f", now.StormsMillis, limitMillis)
	case search.Load == state.Saturated && now.LatencyMillis > byChance*before.LatencyMillis+roundingMillis:
		return fmt.Sprintf("its latency rose from %.0f to %.0f ms", before.LatencyMillis, now.LatencyMillis)
	case search.Load == state.KeepsUp && now.Load == state.Saturated:
		return "it no longer keeps up with its input"
	case search.Load == state.KeepsUp && now.P99Millis > tailLimit:
		return fmt.Sprintf("its 99th percentile rose from %.0f to %.0f ms", before.P99Millis, now.P99Millis)
	default:
		return ""
	}
}

func noteTrial(a *state.Action, search *state.Search, gain float64) {
	search.Trials = append(slices.Clip(search.Trials), state.Trial{Setting: a.Retune.To, Gain: search.Gain * gain})
	search.Tried++
}

func (r round) reject(a *state.Action, t *scheduler.Topology, tuning *state.Tuning, gain float64, reason string) {
	noteTrial(a, &tuning.Search, max(gain, harmful))
	if a.Retune.Restarts && !r.mayGoOn(a, t) {
		r.setBack(a, state.Kept, reason+staysForMode)
		return
	}
	r.goBack(a, t, tuning, reason)
}
