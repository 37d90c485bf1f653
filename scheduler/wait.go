package scheduler

import (
	"cmp"
	"fmt"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// wait is the decision for a topology whose missing executors do not all have room.
func (c *cluster) wait(p *Problem, short *shortage) Decision {
	t := p.tenant
	d := Decision{Outcome: Waiting, Start: c.intactWorkers(t)}
	d.Waiting = p.MissingCount() - CountExecutors(d.Start)
	cause, advice := short.describe()
	advice = cmp.Or(c.adviseRoom(short), advice)
	d.Status = fmt.Sprintf("%d of %s wait%s", d.Waiting, words.Count(t.ExecutorCount(), "executor"), cause)
	if d.Waiting == 0 {
		d.Outcome, d.Status = Unchanged, runningStatus(t.Topology, d.Start)+" A fresh placement would have to wait"+cause
	}
	d.Reasons = []string{d.Status + " " + advice}
	if c.byResources() {
		d.Reasons = append(d.Reasons, c.whyNoEviction())
	}
	if len(t.workers) > 0 {
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"Adding the executors to surviving workers would restart those: `storm rebalance %s` allows that.", t.Name))
	}
	return d
}

func (c *cluster) whyNoEviction() string {
	const reason = "Nothing was evicted for it: the topologies that it outranks, if any, would not make room."
	if len(c.paused) > 0 {
		return reason + " Those that are paused are spared until `stormvane resume`."
	}
	return reason
}
