package action

import (
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// order is a proposal that has passed the guards, on its way into the record.
// If that takes too long it lapses: this Nimbus may have lost the lead, and must not carry it out on regaining that.
type order struct {
	request
	id      string
	expires time.Time
}

// current is the stored record with the orders, of which it names the last.
func (p *Path) current() *state.Record {
	now := p.options.Now()
	for len(p.orders) > 0 && now.After(p.orders[0].expires) {
		p.dropOrders(1, "The record in ZooKeeper was not seen to take it in time.")
	}
	rec := p.stored.Clone()
	for _, o := range p.orders {
		o.rec, rec.Taken = &rec, o.id
		o.Change.apply(o.request)
	}
	return &rec
}

// settleOrders ends those that the stored record has taken since it was as before.
// So no order needs to be recognised by its effect, which a stale reading or a later order may hide.
func (p *Path) settleOrders(before *state.Record) {
	taken := slices.IndexFunc(p.orders, func(o order) bool { return o.id == p.stored.Taken })
	switch {
	case p.readOnly != nil:
		p.dropAllOrders(p.readOnly.Text)
	case taken >= 0:
		p.orders = slices.Delete(p.orders, 0, taken+1)
	case p.stored.Taken != before.Taken:
		p.dropAllOrders("The record has changed in a way that its guards did not know.")
	}
}

func (p *Path) dropAllOrders(cause string) {
	p.drops.Add(1)
	p.dropOrders(len(p.orders), cause)
}

// dropOrders leaves a trace of each of the first so many.
func (p *Path) dropOrders(count int, cause string) {
	for _, o := range p.orders[:count] {
		entry := history.About(o.t, "lapsed", o.id, p.options.Now(), append(slices.Clip(o.Reasons), cause)...)
		p.options.Log.Warn("an order lapsed", "topology", entry.Topology, "cause", strings.Join(entry.Reasons, " "))
		p.options.Remember(entry)
	}
	p.orders = slices.Delete(p.orders, 0, count)
}
