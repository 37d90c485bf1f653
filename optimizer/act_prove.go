package optimizer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// prove decides whether an active copy has earned the original's end.
func (j *job) prove(ctx context.Context, status string, twin *scheduler.Topology) error {
	twinStatus, err := j.nimbus.Status(ctx, twin.ID)
	if err != nil {
		return err
	}
	counters, crashed, err := j.look(ctx, twin)
	if err != nil {
		return err
	}
	o := j.observation(twin.ID)
	j.proven = j.proven || processed(twin, counters) ||
		o != nil && slices.ContainsFunc(o.Components, func(c scheduler.ComponentLoad) bool { return c.Kind == scheduler.Spout && c.LatencyMillis != nil })
	fail := func(reason string) {
		j.report(actions.Progress{To: record.Withdrawing, Reactivate: true, Reason: reason})
	}
	switch overlap, waited, admin := j.action.Resize.Copy.Overlap, j.now.Sub(j.began), &j.round.config.Scaling; {
	case twinStatus == nimbusclient.Killed:
		fail("The copy was killed.")
	case twinStatus == nimbusclient.Inactive || (status == nimbusclient.Active) != overlap:
		j.giveUp("Somebody activated or deactivated one of the two, and that is never undone.")
	case crashed:
		fail(actions.CopyCrashed)
	case j.proven && (!overlap || j.caughtUp(twin) || waited > admin.CatchUp):
		j.report(actions.Progress{To: record.Retiring, Reason: "The copy has processed tuples. The original drains, and is killed."})
	case !j.proven && waited > admin.Patience:
		fail(fmt.Sprintf("The copy processed no tuple in %s.", admin.Patience))
	}
	return nil
}

// processed needs a whole tuple tree, where there are ackers to tell.
func processed(t *scheduler.Topology, counters []nimbusclient.Counters) bool {
	var acked, failed, emitted, executed, tracked int64
	for _, c := range counters {
		switch component := t.Component(c.Component); {
		case component == nil:
		case component.Kind == scheduler.Spout:
			acked, failed, tracked = acked+c.Acked, failed+c.Failed, tracked+c.Emitted["__ack_init"]
			for stream, count := range c.Emitted {
				if !strings.HasPrefix(stream, "__") {
					emitted += count
				}
			}
		case component.Kind == scheduler.Bolt:
			executed += c.Executed
		}
	}
	return acked > 0 || tracked+failed == 0 && emitted > 0 && executed > 0
}

// caughtUp means that the copy is no further behind the source than the original.
func (j *job) caughtUp(twin *scheduler.Topology) bool {
	theirs, ours := j.observation(j.action.Topology), j.observation(twin.ID)
	if ours == nil || ours.Completeness < 1 || ours.Rate == 0 {
		return false
	}
	for i := range ours.Components {
		c, allowed := &ours.Components[i], 0.0
		if c.Kind != scheduler.Spout {
			continue
		}
		if theirs != nil && theirs.Component(c.ID) != nil && theirs.Component(c.ID).Lag != nil {
			allowed = *theirs.Component(c.ID).Lag
		}
		// What arrives between two readings of the lag is no backlog.
		if c.Lag == nil && ours.Saturated() || c.Lag != nil && *c.Lag > max(allowed, c.EmitRate/2) {
			return false
		}
	}
	return true
}
