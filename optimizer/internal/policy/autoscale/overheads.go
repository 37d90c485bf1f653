package autoscale

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// muchCollecting is several times what a JVM with room spends on garbage, even at full load.
const muchCollecting = 0.2

// collecting is the share of its time that garbage collection stops the worker, if that is much.
func (r *review) collecting(slot scheduler.Slot) float64 {
	i := slices.IndexFunc(r.Observation.Workers, func(w scheduler.WorkerLoad) bool {
		return w.Collecting != nil && *w.Collecting >= muchCollecting && w.Slot == slot
	})
	if i < 0 {
		return 0
	}
	return min(1, *r.Observation.Workers[i].Collecting)
}

func (r *review) diagnoseCollection() {
	var worst *scheduler.WorkerLoad
	for i := range r.Observation.Workers {
		w := &r.Observation.Workers[i]
		if telemetry.OrZero(w.Collecting) >= muchCollecting && (worst == nil || *w.Collecting > *worst.Collecting) {
			worst = w
		}
	}
	if worst == nil {
		return
	}
	text := fmt.Sprintf("Garbage collection stops the worker on %s:%d for %.0f%% of the time.",
		r.Snapshot.HostOf(worst.Supervisor), worst.Port, 100*min(1, *worst.Collecting))
	if worst.LiveHeapMB != nil && worst.MaxHeapMB != nil {
		text += fmt.Sprintf(" Up to %.0f of its %.0f MB of heap are live.", *worst.LiveHeapMB, *worst.MaxHeapMB)
	}
	id, most := "", 0.0
	for _, c := range r.Observation.Components {
		var allocated float64
		for i := range c.Executors {
			if c.Executors[i].Slot == worst.Slot {
				allocated += telemetry.OrZero(c.Executors[i].AllocatedMBPerSec)
			}
		}
		if allocated > most {
			id, most = c.ID, allocated
		}
	}
	if id != "" {
		text += fmt.Sprintf(" %s allocates the most there, %.0f MB a second.", r.Topology.NameOf(id), most)
	}
	r.explained = true
	r.find(scheduler.Collecting, id, "%s Request more memory, or keep less in it.", text)
}

// diagnoseAckers also keeps the bolts from being sized for tuples that could not be tracked.
func (r *review) diagnoseAckers() {
	// A thread that has a core to itself still loses some of it to the collector and the kernel.
	const wholeCore = 0.8
	ackers := r.Observation.Component(scheduler.AckerID)
	if ackers == nil || !r.now.Saturated {
		return
	}
	full := func(e scheduler.ExecutorLoad) bool {
		return telemetry.OrZero(e.Cores)-e.PollingCores >= wholeCore ||
			e.Capacity >= scheduler.SaturatedFrom && !r.now.CPUBound && r.collecting(e.Slot) == 0
	}
	i := slices.IndexFunc(ackers.Executors, full)
	if i < 0 {
		return
	}
	r.explained, r.sizing.Demand = true, min(r.sizing.Demand, r.now.Rate)
	r.loads = r.sizing.Loads()
	r.find(scheduler.BusyAckers, scheduler.AckerID,
		"An acker is %.0f%% busy with %.0f messages a second, %.1f for each tuple, and about %.0f wait for it. "+
			"Submit it with a topology.acker.executors above %d, or anchor fewer tuples.",
		100*min(1, ackers.Executors[i].Busy()), ackers.Executors[i].Rate, ackers.ExecuteRate/max(1, r.now.Rate),
		ackers.Executors[i].Queued(), len(ackers.Executors))
}

// diagnoseTimeouts looks for where the tuples stay. A few that a restart has cost show nothing of that.
func (r *review) diagnoseTimeouts() {
	const many = 0.01
	rate, timeoutSecs := r.Measured(r.Topology).TimeoutRate, float64(r.Topology.Settings.MessageTimeoutOrDefault())
	if rate <= many*r.now.Rate {
		return
	}
	text := fmt.Sprintf("About %.1f tuples a second time out after %.0f s, and may be replayed.", rate, timeoutSecs)
	bolts := slices.DeleteFunc(slices.Clone(r.Observation.Components),
		func(c scheduler.ComponentLoad) bool { return c.Kind != scheduler.Bolt })
	if len(bolts) == 0 {
		return
	}
	most := func(figure func(*scheduler.ComponentLoad) float64) *scheduler.ComponentLoad {
		return new(slices.MaxFunc(bolts,
			func(a, b scheduler.ComponentLoad) int { return cmp.Compare(figure(&a), figure(&b)) }))
	}
	slow, forgetful := most(staySecs), most(forgotten)
	switch {
	case staySecs(slow) >= timeoutSecs/2:
		r.find(scheduler.Timeouts, slow.ID, "%s They spend about %.0f s in and before %s. Let fewer in with "+
			"topology.max.spout.pending, or raise topology.message.timeout.secs.", text, staySecs(slow), slow.Name)
	case forgotten(forgetful) >= rate*timeoutSecs/2:
		r.explained = true
		r.find(scheduler.Timeouts, forgetful.ID, "%s %s has taken about %.0f that it has neither acked nor failed.",
			text, forgetful.Name, forgotten(forgetful))
	}
}

// staySecs is how long tuples wait for the bolt's slowest executor, and then for their ack.
func staySecs(c *scheduler.ComponentLoad) (secs float64) {
	for i := range c.Executors {
		if e := &c.Executors[i]; e.Rate > 0 {
			secs = max(secs, e.Queued()/e.Rate)
		}
	}
	return secs + telemetry.OrZero(c.ProcessMillis)/1000
}

// forgotten is what a bolt holds beyond what the time of its acked tuples explains.
// A window holds up to twice its mean.
func forgotten(c *scheduler.ComponentLoad) float64 {
	return telemetry.OrZero(c.Held) - 2*c.AckRate*telemetry.OrZero(c.ProcessMillis)/1000
}
