package action

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Options are what a path is made of. Connect and Command take the place of Thrift and of running a program.
type Options struct {
	Now          func() time.Time
	Log          *slog.Logger
	Measurements func() *telemetry.Measurements
	// Mode is that of the named policy, for a topology or, given nil, for the hosts.
	Mode     func(policy string, c *settings.Control, t *scheduler.Topology) scheduler.Mode
	Remember func(entries ...history.Entry)
	Connect  func(address string) (Nimbus, error)
	Command  func(words []string) error
	// Uninstalled is when Stormvane was last taken out. Goals from before do not come back.
	Uninstalled time.Time
}

// Path is safe for use from several goroutines.
type Path struct {
	options Options
	// process tells this one from every other, in the record.
	process string
	// attempts is by action id. Only the goroutine in Act touches it.
	attempts map[string]*attempt
	// proposing lets one proposal at a time meet the guards. No round waits for it.
	proposing sync.Mutex
	// drops counts the times that all orders became void, and with them what guards had found.
	drops atomic.Int64

	mutex sync.Mutex
	lease lease
	// last is nil until a round has had a plan.
	last *View
	// stored is the record that the last round showed, and next what that round made of it.
	stored, next state.Record
	// written means that ZooKeeper is known to hold next already.
	written bool
	// readOnly says why the record must not change. Stale means that ZooKeeper may hold a later one.
	readOnly *Refusal
	stale    bool
	orders   []order
	// progress is by action id, and trials holds when each was first seen or last asked about.
	progress map[string]progress
	trials   map[string]time.Time
	flapping flapping
}

// NewPath returns one that has seen no round.
func NewPath(options Options) *Path {
	return &Path{options: options, process: newID(), progress: map[string]progress{}, attempts: map[string]*attempt{}}
}

func newID() string { return rand.Text()[:10] }

// View is of the last round, and has no snapshot before the first. The refusal says that this Nimbus does not lead.
func (p *Path) View() (View, *Refusal) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.view()
}

func (p *Path) view() (View, *Refusal) {
	v := *cmp.Or(p.last, &View{})
	v.Measurements, v.Now, v.Leader = p.options.Measurements(), p.options.Now(), p.lease.leader
	// Rounds that fail leave nothing to act on.
	if p.last == nil || v.Now.Sub(v.Began) > p.lease.length {
		return v, cmp.Or(p.lease.refusal(v.Now), noRecentRound)
	}
	return v, p.lease.refusal(v.Now)
}

// StandBy ends the lease, as another Nimbus leads.
func (p *Path) StandBy(leader string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// A shim of the first release also names its own Nimbus if that is slow, and may add a port for TLS.
	if p.last != nil && strings.HasPrefix(leader+":", p.last.Nimbus+":") {
		return
	}
	p.lease.leader = cmp.Or(leader, "another one")
	p.dropAllOrders("Another Nimbus took the lead before the record was seen to hold it.")
}

// Stored lets the calls that a round has ordered begin now, and not after the next round.
func (p *Path) Stored(record string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.written = p.written || record == p.next.Encode()
}

// Records returns the one that the last round showed, and the same with the orders that are on their way into it.
func (p *Path) Records() (stored, current *state.Record) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return new(p.stored.Clone()), p.current()
}

// Record is the second of those.
func (p *Path) Record() *state.Record {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.current()
}

// Propose orders the change, unless it is refused.
func (p *Path) Propose(v View, proposal Proposal) *Refusal {
	p.proposing.Lock()
	defer p.proposing.Unlock()
	drops := p.drops.Load()
	r := p.request(v, proposal)
	refusal := p.refusal(r)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	refusal = cmp.Or(refusal, refuseIf(p.drops.Load() != drops, Outdated, "The record has changed meanwhile."))
	if refusal == nil {
		p.orders = append(p.orders, order{request: r, id: newID(), expires: p.options.Now().Add(2 * p.lease.length)})
	}
	return refusal
}

// Check is Propose without the order.
func (p *Path) Check(v View, proposal Proposal) *Refusal { return p.refusal(p.request(v, proposal)) }

// Preview is the record as it would be with a change that names no topology, or one that runs.
func (p *Path) Preview(v View, proposal Proposal) *state.Record {
	r := p.request(v, proposal)
	r.Change.apply(r)
	return r.rec
}

func (p *Path) request(v View, proposal Proposal) request {
	r := request{View: v, Proposal: proposal, rec: p.Record(), t: v.topology(proposal.Topology)}
	if r.t != nil || r.Topology == "" {
		r.mode = p.options.Mode(r.Policy, &v.Config.Control, r.t)
	}
	return r
}

func (p *Path) refusal(r request) *Refusal {
	p.mutex.Lock()
	_, notLeading := p.view()
	readOnly := p.readOnly
	p.mutex.Unlock()
	switch {
	case notLeading != nil:
		return notLeading
	case r.t == nil && r.Topology != "":
		return Refuse(Outdated, "The topology is gone.")
	case r.Origin != ByPolicy:
		return cmp.Or(readOnly, r.Change.refusal(r))
	}
	unconfirmed := refuseIf(!r.Confirmed, Unconfirmed, "It is carried out if the next measurements bear it out.")
	return cmp.Or(r.Change.refusal(r), readOnly, unconfirmed)
}
