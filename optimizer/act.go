package optimizer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// attempt is one stage of an action, as this process has got on with it. Each call can be made again, so losing that does no harm.
type attempt struct {
	stage record.Stage
	// began is when this process first worked on the stage, called when it made its call to Nimbus, and next when it looks again.
	began, called, next time.Time
	// witnessed means that this process also saw the stage before, so that no other has made this one's calls.
	witnessed bool
	// uptimes holds the longest that each executor of a copy was seen to have run.
	uptimes map[int]time.Duration
	// proven means that a copy has processed tuples, and killed that it was told to end.
	proven, killed bool
}

// job is an attempt with what it works on.
type job struct {
	*attempt
	*Optimizer
	action record.Action
	round  *lastRound
	nimbus Nimbus
	now    time.Time
}

// readBackPatience is several rounds, and longer than Nimbus takes for a rebalance that does not wait.
const readBackPatience = time.Minute

func (o *Optimizer) keepActing(ctx context.Context) {
	for sleep(ctx, 100*time.Millisecond) {
		o.guarded(func() { o.act(ctx) })
	}
}

// act makes the calls to Nimbus that the record's open actions are due, as long as this Nimbus leads.
func (o *Optimizer) act(ctx context.Context) {
	o.killUnwatchedTrials(ctx)
	o.runCommands(ctx)
	o.stopSpouts(ctx)
	known := o.attempts
	o.attempts = map[string]*attempt{}
	for _, id := range o.orders.openResizes() {
		o.attempts[id] = known[id]
		now := o.options.Now()
		round := o.leading(now)
		a, due := o.orders.due(id)
		if round == nil || !due {
			continue
		}
		if stage := a.Last().Stage; known[id] == nil || known[id].stage != stage {
			o.attempts[id] = &attempt{stage: stage, began: now, witnessed: known[id] != nil, uptimes: map[int]time.Duration{}}
		}
		if j := (&job{attempt: o.attempts[id], Optimizer: o, action: a, round: round, now: now}); !now.Before(j.next) {
			j.run(ctx)
		}
	}
}

func (j *job) run(ctx context.Context) {
	const lookEvery = 500 * time.Millisecond
	j.next = j.now.Add(lookEvery)
	var err error
	if j.nimbus, err = j.connect(j.round); err == nil && j.action.Resize.Copy.Name != "" {
		err = j.replaceStep(ctx)
	} else if err == nil {
		err = j.rebalance(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	const afterFailure = 5 * time.Second
	j.next = j.options.Now().Add(afterFailure)
	j.options.Log.Warn("a call to Nimbus failed", "action", j.action.ActionID, "stage", j.stage, "cause", err)
	// After the switch there is no giving up, because the copy does the work.
	mayGiveUp := slices.Contains([]record.Stage{record.Ordered, record.Starting, record.Switching, record.Reverting}, j.stage)
	if mayGiveUp && j.now.Sub(j.began) > readBackPatience {
		reason := fmt.Sprintf("Nimbus did not take it: %.300s.", err.Error())
		j.report(actions.Progress{To: record.Withdrawing, Reactivate: j.stage == record.Switching, Reason: reason})
	}
}

// connect reaches only the Nimbus that gave the lease.
func (o *Optimizer) connect(round *lastRound) (Nimbus, error) {
	switch {
	case round.nimbus == "":
		return nil, errors.New("the shim does not say where Nimbus listens: restart Nimbus, so that it loads the jar of this release")
	case o.options.Connect != nil:
		return o.options.Connect(round.nimbus)
	default:
		return nimbusclient.NewController(round.nimbus, nimbusTimeout)
	}
}

// nimbusTimeout is within the time that the command line waits for the optimizer.
const nimbusTimeout = 8 * time.Second

func (j *job) report(p actions.Progress) {
	p.From = j.stage
	j.orders.report(j.action.ActionID, p)
}

// giveUp is for while the running topology is as it was.
func (j *job) giveUp(format string, args ...any) {
	j.report(actions.Progress{To: record.Withdrawing, Reason: fmt.Sprintf(format, args...)})
}

// rebalance leaves it to the rounds to read the result back.
func (j *job) rebalance(ctx context.Context) error {
	from, to := j.action.Resize.From, j.action.Resize.To
	if t := j.round.snapshot.Find(j.action.Topology); t == nil || !t.Size().Equal(from) {
		return nil
	}
	mayStop, stopped := j.orders.spoutsOf(j.action.Topology)
	if !mayStop {
		j.began = j.now
		return nil
	}
	if !j.called.IsZero() {
		if j.round.began.Sub(j.called) > readBackPatience {
			j.giveUp("Nimbus took the rebalance, but does not show %s.", to.Changes(from))
		}
		return nil
	}
	switch status, err := j.nimbus.Status(ctx, j.action.Topology); {
	case err != nil:
		return err
	case status == nimbusclient.Rebalancing:
		// It is ours from before a crash, or the admin's. The round that it ends in will tell.
		j.next = j.now.Add(readBackPatience)
		return nil
	case status != nimbusclient.Active && (!stopped || status != nimbusclient.Inactive):
		j.giveUp("The topology is %s, and that is never undone.", strings.ToLower(status))
		return nil
	}
	err := j.nimbus.Rebalance(ctx, j.action.Name, resizeOf(from, to))
	if err == nil {
		j.called = j.now
	}
	return err
}

func resizeOf(from, to scheduler.Size) nimbusclient.Resize {
	r := nimbusclient.Resize{Workers: to.Workers, Executors: to.Executors}
	if to.MaxSpoutPending != from.MaxSpoutPending {
		r.MaxSpoutPending = to.MaxSpoutPending
	}
	return r
}
