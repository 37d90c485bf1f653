package api

import (
	"context"
	"errors"
	"slices"
	"time"
)

// longestSilence is many of Nimbus's rounds at any sensible nimbus.monitor.freq.secs.
const longestSilence = 5 * time.Minute

const seeTheLog = ": see Nimbus's log, and `stormvane doctor`"

var errNotRecorded = errors.New("the record in ZooKeeper did not take the change" + seeTheLog)

// await reads the status until done is true of it.
func (c *Client) await(ctx context.Context, done func(Status) bool) error {
	for {
		status, err := c.Status(ctx)
		switch {
		case err != nil:
			return err
		case status.LastRound == nil || time.Since(status.LastRound.Time) > longestSilence:
			return errors.New("the optimizer restarted or gets no more rounds: " +
				"`stormvane status` on the leader shows what was recorded")
		case done(status):
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// first is the zero value if no entry matches.
func first[Entry Drain | Pause | Goal | Action](list []Entry, matches func(Entry) bool) (entry Entry, found bool) {
	i := slices.IndexFunc(list, matches)
	if i < 0 {
		return entry, false
	}
	return list[i], true
}

// AwaitDrain returns the host's drain once the record has it or, if asked to, once no more workers move.
func (c *Client) AwaitDrain(ctx context.Context, host string, untilStill bool) (Drain, error) {
	drain, found, err := c.awaitDrain(ctx, host, untilStill)
	if err == nil && !found {
		err = errors.New("the record in ZooKeeper does not hold the drain" + seeTheLog)
	}
	return drain, err
}

// AwaitUndrain returns once the record is rid of the host's drain.
func (c *Client) AwaitUndrain(ctx context.Context, host string) error {
	_, found, err := c.awaitDrain(ctx, host, false)
	if err == nil && found {
		err = errors.New("the record in ZooKeeper still holds the drain" + seeTheLog)
	}
	return err
}

func (c *Client) awaitDrain(ctx context.Context, host string, untilStill bool) (drain Drain, found bool, err error) {
	err = c.await(ctx, func(status Status) bool {
		drain, found = first(status.Drains, func(d Drain) bool { return d.Host == host })
		return drain.State != DrainPending && (!untilStill || drain.State != DrainMoving)
	})
	return drain, found, err
}

// AwaitPause returns once a round has shown the pause, or its end, in the record.
func (c *Client) AwaitPause(ctx context.Context, topology string, paused bool) error {
	return c.awaitRecord(ctx, func(status Status) (pending, recorded bool) {
		pause, found := first(status.Pauses, func(p Pause) bool { return p.Topology == topology })
		return pause.Pending, found == paused
	})
}

// AwaitGoal does so for a goal.
func (c *Client) AwaitGoal(ctx context.Context, goal *Goal) error {
	goal.Pending = false
	return c.awaitRecord(ctx, func(status Status) (pending, recorded bool) {
		shown, _ := first(status.Goals, func(g Goal) bool { return g.Topology == goal.Topology })
		return shown.Pending, shown.Since.Equal(goal.Since)
	})
}

// AwaitChoice does so for the default strategy.
func (c *Client) AwaitChoice(ctx context.Context, name string) error {
	return c.awaitRecord(ctx, func(status Status) (pending, recorded bool) {
		return status.Choice.Pending, status.Choice.Name == name
	})
}

// AwaitAction returns the one that began at that time, once the record has it or, if asked to, once it has ended.
func (c *Client) AwaitAction(ctx context.Context, began time.Time, untilEnd bool) (action Action, err error) {
	err = c.awaitRecord(ctx, func(status Status) (pending, recorded bool) {
		action, recorded = first(status.Actions, func(a Action) bool { return a.Began.Equal(began) })
		return action.Pending || recorded && untilEnd && action.CooldownUntil.IsZero(), recorded
	})
	return action, err
}

func (c *Client) awaitRecord(ctx context.Context, look func(Status) (pending, recorded bool)) error {
	var pending, recorded bool
	err := c.await(ctx, func(status Status) bool {
		pending, recorded = look(status)
		return !pending
	})
	if err == nil && !recorded {
		return errNotRecorded
	}
	return err
}
