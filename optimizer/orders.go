package optimizer

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/drains"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/steadiness"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Only the leader runs rounds, so a recent one is the lease to change the cluster.
	// The lease lasts a few of Nimbus's periods, as the last two rounds show them.
	leasePeriods                = 3
	shortestLease, longestLease = 30 * time.Second, 5 * time.Minute
)

// orders is the one path from what the admin asks for, through the record, into a round's snapshot.
type orders struct {
	mutex sync.Mutex
	// stored is the record of the last round. If readOnly is set, it says why that must not change.
	stored   record.Record
	readOnly error
	snapshot *scheduler.Snapshot
	// pending holds the changes that no round has shown in the record yet.
	pending    []pendingChange
	lastRound  time.Time
	lease      time.Duration
	leader     string
	steadiness steadiness.Watch
}

// pendingChange drains a host or, without a drain, opens it again.
type pendingChange struct {
	host    string
	drain   *record.Drain
	expires time.Time
}

func (c *pendingChange) shownIn(r *record.Record) bool {
	d := r.Drain(c.host)
	if d == nil || c.drain == nil {
		return d == c.drain
	}
	return d.Batch == c.drain.Batch && d.PauseSecs == c.drain.PauseSecs
}

func (c *pendingChange) applyTo(r *record.Record) {
	switch d := r.Drain(c.host); {
	case c.drain == nil:
		r.Drains = slices.DeleteFunc(r.Drains, func(d record.Drain) bool { return d.Host == c.host })
	case d == nil:
		r.Drains = append(r.Drains, *c.drain)
		r.Drain(c.host).ActionID = r.NewActionID("drain")
	default:
		d.Batch, d.PauseSecs = c.drain.Batch, c.drain.PauseSecs
	}
}

// enter puts what was ordered into the snapshot. It returns the record to store, if that changes, and any warning.
func (o *orders) enter(s *scheduler.Snapshot, request *exchange.Request, now time.Time) (next string, warnings []string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.lease = shortestLease
	if !o.lastRound.IsZero() {
		o.lease = min(max(leasePeriods*now.Sub(o.lastRound), shortestLease), longestLease)
	}
	o.lastRound, o.leader = now, ""
	o.steadiness.Mark(s.Supervisors, now)
	if o.stored, o.readOnly = record.Decode(request.Record); o.readOnly != nil {
		warnings = []string{fmt.Sprintf("No drain moves a worker, because %v.", o.readOnly)}
	} else if request.Shadow != nil {
		o.readOnly = fmt.Errorf("in shadow mode %s decides, and it knows nothing of drains", request.Shadow.Class)
	}
	o.pending = slices.DeleteFunc(o.pending, func(c pendingChange) bool {
		return o.readOnly != nil || c.shownIn(&o.stored) || now.After(c.expires)
	})
	wanted := o.wanted()
	drains.Advance(s, &o.stored, &wanted, now)
	if next = wanted.Encode(); o.readOnly != nil || next == o.stored.Encode() {
		return "", warnings
	}
	return next, warnings
}

// planned keeps the snapshot of a round that has a plan, and is therefore valid.
func (o *orders) planned(s *scheduler.Snapshot) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.snapshot = s
}

// wanted is the stored record with the pending changes.
func (o *orders) wanted() record.Record {
	r := o.stored.Clone()
	for i := range o.pending {
		o.pending[i].applyTo(&r)
	}
	return r
}

// ask queues a change, in place of any other for the host. If the record has not taken it in time, it is
// dropped: this Nimbus may have lost the lead, and must not carry it out when it regains that.
func (o *orders) ask(host string, drain *record.Drain, now time.Time) {
	o.pending = slices.DeleteFunc(o.pending, func(c pendingChange) bool { return c.host == host })
	o.pending = append(o.pending, pendingChange{host: host, drain: drain, expires: now.Add(2 * o.lease)})
}

// mayChange says why the cluster cannot be changed from here, if it cannot.
func (o *orders) mayChange(now time.Time) error {
	switch {
	case o.snapshot != nil && now.Sub(o.lastRound) <= o.lease:
		return o.readOnly
	case o.leader != "":
		return fmt.Errorf("this Nimbus runs no rounds, and only the leader acts. The leader is %s: run the command on that host", o.leader)
	default:
		return errors.New("it has had no recent round, and only the leading Nimbus's optimizer acts. Just after a start, try again shortly")
	}
}

// StandBy learns which Nimbus leads, while the optimizer's own runs no rounds.
func (o *Optimizer) StandBy(leader string) {
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	o.orders.leader = leader
}
