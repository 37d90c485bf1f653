package optimizer

import (
	"context"
	"errors"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
)

// dueSpoutStops lists those that need a call: ZooKeeper has the stage, and the last round has not taken it further.
func (o *orders) dueSpoutStops() (due []record.SpoutStop) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, stop := range o.stored.SpoutStops {
		next := o.next.SpoutStop(stop.Topology)
		calls := stop.Stage != record.Emptying && stop.Stage != record.Emptied
		calls = calls && o.readOnly == nil
		if calls && next != nil && next.Stage == stop.Stage && o.progress[stop.ActionID].From != stop.Stage {
			due = append(due, stop)
		}
	}
	return due
}

// spoutsOf says whether the topology's workers may be stopped, and whether it is inactive only for that.
func (o *orders) spoutsOf(topology string) (mayStop, stopped bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	stored, next := o.stored.SpoutStop(topology), o.next.SpoutStop(topology)
	if stored == nil || next == nil {
		return stored == next, false
	}
	return stored.Stage == record.Emptied && next.Stage == record.Emptied, stored.Reactivate
}

func (o *Optimizer) stopSpouts(ctx context.Context) {
	now := o.options.Now()
	round := o.leading(now)
	if round == nil || now.Before(o.spoutCalls) {
		return
	}
	for _, stop := range o.orders.dueSpoutStops() {
		progress, err := o.callForSpouts(ctx, round, stop)
		if err == nil {
			progress.From = stop.Stage
			o.orders.report(stop.ActionID, progress)
		} else if !errors.Is(err, nimbusclient.ErrNoTopology) {
			const afterFailure = 5 * time.Second
			o.spoutCalls = now.Add(afterFailure)
			o.options.Log.Warn("a call to Nimbus failed", "action", stop.ActionID, "stage", stop.Stage, "cause", err)
		}
	}
}

func (o *Optimizer) callForSpouts(ctx context.Context, round *lastRound, stop record.SpoutStop) (actions.Progress, error) {
	nimbus, err := o.connect(round)
	if err != nil {
		return actions.Progress{}, err
	}
	status, err := nimbus.Status(ctx, stop.Topology)
	switch {
	case err != nil:
	case status == nimbusclient.Rebalancing:
		err = errors.New("the topology is being rebalanced")
	case stop.Stage == record.Activating && status == nimbusclient.Inactive:
		err = nimbus.Activate(ctx, stop.Name)
	case stop.Stage == record.Asked && status == nimbusclient.Active:
		return actions.Progress{To: record.Stopping, Reason: "It is deactivated, and activated again afterwards."}, nil
	case stop.Stage == record.Stopping && status == nimbusclient.Active:
		err = nimbus.Deactivate(ctx, stop.Name)
	}
	return actions.Progress{To: record.Emptying, Reason: "Its spouts are inactive, and its queues empty."}, err
}
