package scheduler

import "slices"

// SaturatedFrom is the share of its time from which a thread or a node has none to spare.
// It leaves a tenth for what an executor does between tuples, which Storm does not time.
const SaturatedFrom = 0.9

// Busy says whether there is any sign that the topology, and not its input, limits the rate.
func (o *Observation) Busy() bool {
	const heldBack = 0.2
	return o.waits(heldBack) || o.hasSaturatedExecutor()
}

// Saturated says whether that is sure. Sampling makes one executor of many seem saturated now and then,
// so where queues can be seen, only tuples that wait count.
func (o *Observation) Saturated() bool {
	const heldBack = 0.5
	return o.waits(heldBack) || !o.ShowsQueues() && o.hasSaturatedExecutor()
}

func (o *Observation) hasSaturatedExecutor() bool {
	return slices.ContainsFunc(o.Components, func(c ComponentLoad) bool {
		return slices.ContainsFunc(c.Executors, func(e ExecutorLoad) bool { return e.Capacity >= SaturatedFrom })
	})
}

// Busy is the share of its cores that work, polling aside, or zero if that is unknown.
func (n *NodeLoad) Busy() float64 {
	if n.Cores == nil || n.UsedCores == nil || *n.Cores == 0 {
		return 0
	}
	return (*n.UsedCores - n.PollingCores) / *n.Cores
}

// waits says whether a spout is held back for that share of its time, or tuples queue up.
func (o *Observation) waits(heldBack float64) bool {
	above := func(share *float64, limit float64) bool { return share != nil && *share >= limit }
	for i := range o.Components {
		if r := o.Components[i].Runtime; r != nil && r.Throttled >= heldBack {
			return true
		}
		for _, e := range o.Components[i].Executors {
			if above(e.AtPendingLimit, heldBack) || above(e.Backpressured, heldBack) || e.queuesUp() {
				return true
			}
		}
	}
	return false
}

// Queued is the tuples in its receive queue, should that have Storm's default size.
func (e *ExecutorLoad) Queued() float64 {
	if e.QueueFill == nil {
		return 0
	}
	return *e.QueueFill * queueTuples
}

// queuesUp goes by time too, as a slow bolt's queue takes hours to fill.
func (e *ExecutorLoad) queuesUp() bool {
	const longSecs, always = 2, 0.95
	return e.Queued() >= queueTuples/2 || e.Helpers != nil && e.Helpers.Full >= always ||
		e.Capacity >= SaturatedFrom && e.Queued() > max(1, longSecs*e.Rate)
}

// ShowsQueues says whether it is known of every bolt's executor how many tuples wait for it.
func (o *Observation) ShowsQueues() bool {
	unknown := func(e ExecutorLoad) bool { return e.QueueFill == nil }
	return o.Completeness == 1 && !slices.ContainsFunc(o.Components, func(c ComponentLoad) bool {
		return c.Kind == Bolt && slices.ContainsFunc(c.Executors, unknown)
	})
}

// AtRest says whether no spout emits and no bolt has tuples to work off. A bolt that emits on ticks keeps the next one
// a little busy for ever, which is allowed for where that one's queue can be seen.
func (o *Observation) AtRest() bool {
	const littleBusy = 0.05
	for i := range o.Components {
		c := &o.Components[i]
		for _, e := range c.Executors {
			queued := e.QueueFill != nil && *e.QueueFill > 0
			works := e.Rate > 0 && (c.Kind == Spout || e.QueueFill == nil || e.Capacity > littleBusy)
			works = works || e.Helpers != nil && e.Helpers.Busy > littleBusy
			if c.Kind == Bolt && queued || c.Kind != System && works {
				return false
			}
		}
	}
	return true
}
