package autoscale

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/scheduler"
)

// hotKey is what the sketches say of a bolt.
type hotKey struct {
	// share is the part of all its tuples that no number of tasks can split.
	share float64
	// input is the one that has the most of those.
	input skew.KeyedInput
}

// findHotKeys is by bolt. It leaves out those with any input that may load tasks unevenly, and whose keys are unknown.
func (r *review) findHotKeys() map[string]hotKey {
	sketched := map[string][]skew.KeyedInput{}
	for _, in := range r.Measurements.KeyedInputs(r.Topology, r.Now) {
		if in.Keys != nil {
			sketched[in.Bolt] = append(sketched[in.Bolt], in)
		}
	}
	all := map[string]hotKey{}
	for id, inputs := range sketched {
		unshuffled := slices.DeleteFunc(slices.Clone(r.Topology.Component(id).Inputs), isShuffled)
		if len(unshuffled) == len(inputs) {
			all[id] = hotKeyOf(inputs, r.shuffledRate(id))
		}
	}
	return all
}

// isShuffled includes Storm's own streams, whose tuples are not counted.
func isShuffled(in scheduler.Input) bool {
	return in.Grouping == scheduler.Shuffle || in.Grouping == scheduler.LocalOrShuffle || in.Grouping == scheduler.None ||
		scheduler.IsStormsStream(in.Stream)
}

// shuffledRate is what a bolt gets beside its keyed inputs, which alone have shares of tasks.
func (r *review) shuffledRate(bolt string) (rate float64) {
	for _, s := range r.Observation.Streams {
		if s.To == bolt && s.TaskShares == nil && !scheduler.IsStormsStream(s.Stream) {
			rate += s.Rate
		}
	}
	return rate
}

// hotKeyOf takes the inputs' hottest keys to be the same one, as they are in a join.
func hotKeyOf(inputs []skew.KeyedInput, shuffled float64) hotKey {
	hot, unsplit, all := hotKey{input: inputs[0]}, 0.0, shuffled
	for _, in := range inputs {
		own := in.Keys.Unsplit() * in.Keys.Rate
		if own > hot.input.Keys.Unsplit()*hot.input.Keys.Rate {
			hot.input = in
		}
		unsplit, all = unsplit+own, all+in.Keys.Rate
	}
	hot.share = unsplit / all
	return hot
}

// overloadedByKey says whether the key by itself is more than an executor should have.
func (r *review) overloadedByKey(l *scheduler.Load) bool {
	return l.Tuples*l.HotKey()*l.BusySecs > r.sizing.Tuning.Utilization
}

// diagnoseKeys keeps a bolt within what its hottest key allows, and says whether it has got there.
func (r *review) diagnoseKeys(l *scheduler.Load, observed *scheduler.ComponentLoad, hot hotKey) bool {
	now, needed := len(l.Executors), l.Utilization(len(l.Executors))
	if needed <= r.sizing.Tuning.High {
		return false
	}
	// Sharing a task or an executor with other keys makes it that much busier than the key alone would.
	crowded := needed > skew.Worthwhile*l.Tuples*hot.share*l.BusySecs
	colliding := collides(l, observed, hot)
	if r.overloadedByKey(l) {
		useful := skew.UsefulExecutors(hot.share)
		if !crowded || now >= useful && !colliding {
			r.findHotKey(l, observed, hot)
			return true
		}
		if now < useful {
			r.sizing.Most.Executors[l.ID] = min(r.sizing.Most.Executors[l.ID], useful)
		} else {
			// Any other number of tasks deals the keys anew.
			r.sizing.Most.Executors[l.ID] = min(r.sizing.Most.Executors[l.ID], l.Tasks()+1)
		}
	}
	if colliding {
		r.findCollision(l, observed, hot)
	}
	return false
}

// collides says whether an executor gets clearly more than the hottest key and an even part of the others.
func collides(l *scheduler.Load, observed *scheduler.ComponentLoad, hot hotKey) bool {
	fair := hot.share + (1-hot.share)/float64(len(l.Executors))
	// Tasks that do not divide evenly among the executors are no matter of keys.
	fair = max(fair, float64(observed.Hottest().Executor.Tasks())/float64(l.Tasks()))
	// One interval has few tuples, so the shares over many, which the load goes by, must agree.
	return observed.Hottest().Rate > skew.Worthwhile*fair*observed.ExecuteRate &&
		l.Utilization(len(l.Executors)) > skew.Worthwhile*fair*l.Tuples*l.BusySecs
}

func (r *review) findHotKey(l *scheduler.Load, observed *scheduler.ComponentLoad, hot hotKey) {
	keys := hot.input.Keys
	load := keys.At(max(2, keys.Tasks))
	advice := "Nor would partial-key grouping at this size. Use a key with more values."
	if keys.Partial {
		advice = "Partial keys already split it over two tasks. Use a key with more values."
	} else if load.PartialKeyHelps {
		advice = fmt.Sprintf("Partial-key grouping would: the hottest of %d tasks would get about %.0f%%, not %.0f%%.",
			load.Tasks, 100*load.PartialKey.Estimate, 100*load.Fields.Estimate)
	}
	r.find(scheduler.KeySkew, l.ID, "One key has %.0f%% of the tuples that %s gets from %s, so more executors would not help. %s",
		100**keys.HottestKey, observed.Name, r.Topology.NameOf(hot.input.From), advice)
}

func (r *review) findCollision(l *scheduler.Load, observed *scheduler.ComponentLoad, hot hotKey) {
	hottest, keys, remedy := observed.Hottest(), hot.input.Keys, "More tasks would deal the keys anew."
	if hottest.Executor.Tasks() > 1 {
		remedy = "More executors, or more tasks, would part them."
	}
	share := keys.AtMost
	if keys.HottestKey != nil {
		share = *keys.HottestKey
	}
	r.find(scheduler.KeySkew, l.ID, "Keys collide in %s: executor %s gets %.0f%% of its tuples, though no key from %s has more than %.0f%%. %s",
		observed.Name, hottest.Executor, 100*hottest.Rate/observed.ExecuteRate, r.Topology.NameOf(hot.input.From), 100*share, remedy)
}
