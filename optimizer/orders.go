package optimizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/drains"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/steadiness"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Only the leader runs rounds, so a recent one is the lease to change the cluster.
	// The lease lasts a few of Nimbus's periods, as the last rounds show them.
	leasePeriods                = 3
	shortestLease, longestLease = 30 * time.Second, 5 * time.Minute
)

// orders is the one path from what the admin asks for or a policy proposes, through the record, into a round's snapshot.
type orders struct {
	mutex sync.Mutex
	// stored is the record of the last round. If readOnly is set, it says why that must not change.
	stored record.Record
	// next is what the last round asked to have stored.
	next     record.Record
	readOnly error
	snapshot *scheduler.Snapshot
	// pending holds the changes that no round has shown in the record yet.
	pending []pendingChange
	offer   *offer
	// refusals holds, by action id, why the last round did not carry out a rearrangement.
	refusals  map[string]string
	progress  map[string]actions.Progress
	lastRound time.Time
	// gap is between the last round and the one before.
	lease, gap time.Duration
	leader     string
	steadiness steadiness.Watch
	// uninstalled is when Stormvane was last taken out. Goals from before do not come back.
	uninstalled time.Time
}

// change is something that the admin asks of the record.
type change interface {
	// subject is equal for changes of which only the later counts.
	subject() string
	shownIn(r *record.Record) bool
	applyTo(r *record.Record)
}

type pendingChange struct {
	change
	expires time.Time
}

// offer is a policy's proposal on its way into the record.
type offer struct {
	topology string
	start    starter
	expires  time.Time
}

// starter adds an action to the record, unless a guard refuses it.
type starter func(actions.Round, *record.Record) bool

// entered is what a round's orders come to.
type entered struct {
	// record is to be stored, unless it is empty.
	record   string
	warnings []string
	// entries are what the stored record shows for the first time.
	entries   []api.Entry
	leaseEnds time.Time
}

// enter puts what was ordered into the round's snapshot.
func (o *orders) enter(round actions.Round, request *exchange.Request) (result entered) {
	s, now := round.Snapshot, round.Now
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.lease = shortestLease
	if !o.lastRound.IsZero() {
		// One long gap is a Nimbus that was frozen, and is the likelier to have lost the lead.
		gap := now.Sub(o.lastRound)
		o.lease, o.gap = min(max(leasePeriods*min(gap, o.gap), shortestLease), longestLease), gap
	}
	o.lastRound, o.leader = now, ""
	o.steadiness.Mark(s.Supervisors, now)
	before := o.stored
	if o.stored, o.readOnly = record.Decode(request.Record); o.readOnly != nil {
		result.warnings = []string{fmt.Sprintf("No drain moves a worker, and no action starts, because %v.", o.readOnly)}
	} else if request.Shadow != nil {
		o.readOnly = fmt.Errorf("in shadow mode %s decides, and it knows nothing of drains or actions", request.Shadow.Class)
	} else {
		result.entries = journal.NewIn(&o.stored, &before, now)
	}
	migrated := request.Record != "" && o.stored.Migrate(s)
	o.pending = slices.DeleteFunc(o.pending, func(c pendingChange) bool {
		return o.readOnly != nil || c.shownIn(&o.stored) || now.After(c.expires)
	})
	wanted := o.wanted()
	wanted.Identify(s)
	round.Picture.Inform(s, now)
	wanted.Scalings = slices.DeleteFunc(wanted.Scalings, func(s record.Scaling) bool {
		return !s.Goal.Since.IsZero() && s.Goal.Since.Before(o.uninstalled)
	})
	s.Settings.Strategy = cmp.Or(wanted.Strategy.Name, s.Settings.Strategy)
	for i := range s.Topologies {
		if wanted.Paused(s.Topologies[i].Name) {
			s.Paused = append(s.Paused, s.Topologies[i].ID)
		}
	}
	drains.Advance(s, &o.stored, &wanted, now)
	o.forgetProgress()
	round.Refusals, round.Progress = o.refusals, o.progress
	round.HoldMoves(&wanted)
	round.Advance(&o.stored, &wanted)
	round.AdvanceSpoutStops(&o.stored, &wanted)
	round.AdvanceHosts(&o.stored, &wanted)
	for _, h := range wanted.HostsAt(record.Releasing, record.Released, record.Waking) {
		for _, s := range h.Supervisors {
			o.steadiness.Excuse(s.ID)
		}
	}
	// The offer stays until a guard refuses it, as one does once the stored record has its action.
	if o.offer != nil && (o.readOnly != nil || now.After(o.offer.expires) || !o.offer.start(round, &wanted)) {
		o.offer = nil
	}
	if next := wanted.Encode(); o.readOnly == nil && (migrated || next != o.stored.Encode()) {
		result.record = next
	}
	result.warnings = append(result.warnings, hostWarnings(&o.stored, round)...)
	o.next, result.leaseEnds = wanted, now.Add(o.lease)
	return result
}

// propose takes a proposal into the next round, or says why it is not carried out now.
func (o *orders) propose(round actions.Round, t *scheduler.Topology, confirmed bool, guard guard, start starter) string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	wanted := o.wanted()
	if refusal := guard(round, &wanted, t); refusal != "" {
		return refusal
	}
	switch err := o.mayChange(round.Now); {
	case err != nil:
		return fmt.Sprintf("It is not carried out, because %v.", err)
	case !confirmed:
		return "It is carried out if the next measurements bear it out."
	case o.offer != nil && o.offer.topology != t.ID:
		return "It waits for another topology's action."
	}
	o.offer = &offer{topology: t.ID, start: start, expires: round.Now.Add(o.lease)}
	return "It is carried out once the record in ZooKeeper holds it."
}

// current is the record with the pending changes.
func (o *orders) current() record.Record {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.wanted()
}

// planned keeps the snapshot of a round that has a plan, and is therefore valid.
func (o *orders) planned(s *scheduler.Snapshot, plan *scheduler.Plan) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.snapshot, o.refusals = s, actions.RefusalsIn(s, plan)
}

// wanted is the stored record with the pending changes.
func (o *orders) wanted() record.Record {
	r := o.stored.Clone()
	for i := range o.pending {
		o.pending[i].applyTo(&r)
	}
	return r
}

// ask queues a change, in place of any other on its subject. If the record has not taken it in time, it is
// dropped: this Nimbus may have lost the lead, and must not carry it out when it regains that.
func (o *orders) ask(asked change, now time.Time) {
	o.pending = slices.DeleteFunc(o.pending, func(c pendingChange) bool { return c.subject() == asked.subject() })
	o.pending = append(o.pending, pendingChange{change: asked, expires: now.Add(2 * o.lease)})
}

// mayChange says why the cluster cannot be changed from here, if it cannot.
func (o *orders) mayChange(now time.Time) error {
	switch {
	case o.snapshot != nil && now.Sub(o.lastRound) <= o.lease:
		return o.readOnly
	case o.leader != "":
		return fmt.Errorf("this Nimbus runs no rounds, and only the leader acts. The leader is %s: run the command on that host", o.leader)
	default:
		return errNoRecentRound
	}
}

var errNoRecentRound = errors.New("it has had no recent round, and only the leading Nimbus's optimizer acts. Just after a start, try again shortly")

// StandBy learns which Nimbus leads, while the optimizer's own runs no rounds.
func (o *Optimizer) StandBy(leader string) {
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	o.orders.leader = leader
}
