package tune

import (
	"math"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

var waitKeys = []string{
	knob.SpoutWait, knob.BoltWait, knob.BackpressureWait, knob.BoltPolls, knob.BackpressurePolls,
	knob.BoltSleepMillis, knob.SpoutSleepMillis, knob.SpinMicros, knob.SleepMicros,
}

// equipped says whether our wait strategy may be named. A worker that cannot find it crashes.
func (r *review) equipped() bool { return r.conf.HasOurWait() || r.Measurements.Equips(r.Snapshot) }

// spins says whether the owner's values have idle bolts do so.
func (r *review) spins() bool {
	owners := r.conf.Owners
	if owners[knob.BoltWait] == knob.OurWait && owners[knob.SleepMicros] != knob.Null {
		return owners.Number(knob.SpinMicros) > 0
	}
	progressive := owners[knob.BoltWait] == knob.StormsWait || owners[knob.BoltWait] == knob.OurWait
	return !progressive || owners.Number(knob.BoltPolls) > 0
}

// waitLever's promises are round figures from the lab, which the trials then correct.
func (r *review) waitLever() lever {
	if !r.spins() || !r.mayChange(waitKeys...) {
		return nil
	}
	if !r.equipped() && r.conf.Owners[knob.BoltWait] == knob.StormsWait {
		r.say("It gets Storm's wait strategy and not Stormvane's, as no worker has yet shown that %s has the metrics "+
			"jar of this release.", r.Measurements.Unequipped(r.Snapshot))
	}
	if r.tuning.Search.Load == state.Saturated {
		// Where the CPU is not what it lacks, a thread that sleeps may only make tuples wait.
		asleep, spinning := math.Log(1.1), math.Log(1.12)
		if r.shortOfCPU() {
			asleep, spinning = math.Log(1.35), math.Log(1.2)
		}
		return r.waitOptions(waitOption{200, 250, spinning}, waitOption{0, 1000, asleep})
	}
	// What is saved is too little to be worth a restart, unless it is a tenth of a core.
	const leastCores = 0.1
	if r.tuning.Search.Before.Cores < leastCores*float64(len(r.t.Workers)) && !r.conf.HasOurWait() {
		return nil
	}
	if r.tuning.Search.Before.P99Millis == 0 {
		// Without a latency to watch, no sleep is longer than Storm's.
		return r.waitOptions(waitOption{0, 1000, math.Log(2)})
	}
	return r.waitOptions(waitOption{0, 1000, math.Log(2)}, waitOption{0, 2000, math.Log(2.5)},
		waitOption{0, 3000, math.Log(2.8)}, waitOption{0, 5000, math.Log(3.1)})
}

type waitOption struct {
	spinMicros, sleepMicros int
	promise                 float64
}

// waitOptions lengthens a sleep only one option at a time, since each step costs latency.
func (r *review) waitOptions(wanted ...waitOption) (options lever) {
	for _, w := range wanted {
		setting := knob.Setting{
			knob.SpoutWait: knob.OurWait, knob.BoltWait: knob.OurWait, knob.BackpressureWait: knob.OurWait,
			knob.SpinMicros: knob.Of(w.spinMicros), knob.SleepMicros: knob.Of(w.sleepMicros),
		}
		if !r.equipped() {
			if w.spinMicros > 0 || w.sleepMicros > busySleepMicros || r.conf.Owners[knob.BoltWait] != knob.StormsWait {
				continue
			}
			setting = knob.Setting{knob.BoltPolls: "0", knob.BackpressurePolls: "0"}
		}
		options = append(options, option{setting.Beyond(r.conf.Owners), w.promise})
	}
	if r.tuning.Search.Load == state.Saturated {
		return options
	}
	// One step may save less than the noise where two do not.
	const noWorse = 0.9
	search := &r.tuning.Search
	reached := levers{options}.choiceIn(r.tuning.Best)[0]
	for _, t := range search.Trials {
		if t.Gain >= noWorse*search.Gain {
			reached = max(reached, levers{options}.choiceIn(t.Setting)[0])
		}
	}
	return options[:min(len(options), reached+1)]
}
