package consolidate

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// emptyingShare of the disruption budget may go into emptying, so that relief always has some left.
const emptyingShare = 0.7

// host is the nodes of one name, which are released together.
type host []*node

func (h host) name() string { return h[0].Host }

// is takes a short name and a qualified one for the same, since keeping a host too many is the lesser harm.
func (h host) is(name string) bool {
	short := func(name string) string {
		if net.ParseIP(name) == nil {
			name, _, _ = strings.Cut(name, ".")
		}
		return name
	}
	return strings.EqualFold(short(h.name()), short(name))
}

func (h host) workers() (count int) {
	for _, n := range h {
		count += n.taken
	}
	return count
}

func (h host) close(closed bool) {
	for _, n := range h {
		n.closed = closed
	}
}

func (r *review) hosts() (hosts []host) {
	position := map[string]int{}
	for _, n := range r.nodes {
		_, known := position[n.Host]
		if !known {
			position[n.Host], hosts = len(hosts), append(hosts, nil)
		}
		hosts[position[n.Host]] = append(hosts[position[n.Host]], n)
	}
	return hosts
}

// evacuate plans a move for every worker, or none.
func (r *review) evacuate(h host, v view) (err error) {
	before, reason := len(r.moves), fmt.Sprintf("%s is surplus, and is emptied to be released.", h.name())
	for _, n := range h {
		for _, w := range n.movable(cpu) {
			err := r.plan(move{worker: w, from: n, reason: reason}, terms{view: v, percent: r.settings.ReceivePercent})
			if err != nil {
				r.takeBack(before)
				return fmt.Errorf("for its worker of %s, %w", w.topology.Name, err)
			}
		}
	}
	return nil
}

// goOnEmptying checks again that all the work has somewhere to go.
// A node whose load is unknown may be that place, so it only waits then.
func (r *review) goOnEmptying() {
	blind := slices.ContainsFunc(r.nodes, func(n *node) bool { return n.unknown != "" })
	for _, h := range r.hosts() {
		entry := r.Record.Host(h.name())
		if entry == nil || entry.Stage != state.Emptying || r.ordered(h.name()) {
			continue
		}
		if slices.ContainsFunc(h, func(n *node) bool { return n.unknown != "" }) {
			r.say("%s is being emptied, once its load is known again.", h.name())
		} else if err := r.evacuate(h, expected); err == nil {
			r.say("%s is being emptied.", h.name())
		} else if !blind {
			r.order(h.name(), state.InUse, fmt.Sprintf("It cannot be emptied after all: %v.", err))
		}
	}
}

func (r *review) ordered(host string) bool {
	return slices.ContainsFunc(r.orders, func(o action.Host) bool { return o.Name == host })
}

// startEmptying takes first the hosts that cost the fewest restarts, and of those the ones that save the most.
func (r *review) startEmptying() {
	// The record has to fit into one node of ZooKeeper.
	const mostEntries = 1000
	all := r.hosts()
	surplus := slices.DeleteFunc(slices.Clone(all), func(h host) bool {
		return slices.ContainsFunc(h, func(n *node) bool { return n.closed || !r.isSurplus(n) })
	})
	switch {
	case len(surplus) == 0:
		r.say("No host is surplus.")
		return
	case r.unsettled != "":
		r.say("No host is released while %s.", r.unsettled)
		return
	}
	slices.SortStableFunc(surplus, func(a, b host) int {
		return cmp.Or(a.workers()-b.workers(),
			cmp.Compare(r.Config.Power.Of(b.name()).IdleWatts, r.Config.Power.Of(a.name()).IdleWatts))
	})
	room := int(math.Ceil(r.settings.MostNodesPercent/100*float64(len(all)+len(r.Record.HostsAt(state.Released))))) -
		len(r.Record.HostsAt(state.Emptying, state.Releasing))
	for _, h := range surplus {
		if room <= 0 || len(r.Record.Hosts) >= mostEntries {
			r.say("Further surplus hosts wait their turn: see stormvane.consolidate.max.nodes.percent.")
			return
		}
		reason := fmt.Sprintf("It is expected to use at most %s, going by %s. Workers to move: %d.",
			h[0].usage(cpu, most), h[0].basis, h.workers())
		obstacle := r.tryToEmpty(h)
		if obstacle != "" {
			r.say("%s is surplus, but stays, because %s.", h.name(), obstacle)
		} else {
			r.order(h.name(), state.Emptying, reason)
			room--
		}
	}
}

func (r *review) tryToEmpty(h host) (obstacle string) {
	c, entry := r.settings, r.Record.Host(h.name())
	// Its workers restart once to leave, and others will to come back.
	payback := c.WakeTime + 2*time.Duration(h.workers())*c.RestartCost
	ownHost, _ := os.Hostname() // Without it, the settings still name the hosts to keep.
	switch {
	case h.is(ownHost) || slices.ContainsFunc(c.Keep, h.is):
		return "it runs Nimbus or ZooKeeper, or stormvane.consolidate.keep names it"
	case entry != nil && r.Now.Before(entry.Until):
		return "it is left alone until " + entry.Until.Format(time.RFC3339)
	case slices.ContainsFunc(r.nodes, func(n *node) bool { return n.brief }):
		return "the load has not been followed for long enough"
	case slices.ContainsFunc(h, func(n *node) bool { return len(n.movable(cpu)) < n.taken }):
		return "it takes another host's workers"
	case h.workers() > 0 && payback > c.Stay:
		return fmt.Sprintf("restarting its %d workers pays only after %s, and the forecast looks %s ahead",
			h.workers(), payback, c.Stay)
	case h.workers() > max(0, r.restartsLeft(emptyingShare)):
		return "too little is left of the hour's disruption budget"
	}
	before := len(r.moves)
	h.close(true)
	err := r.evacuate(h, most)
	cores, slots := r.shortfall(most, c.ReceivePercent)
	switch {
	case err != nil:
		obstacle = err.Error()
	case cores > 0 || slots > 0:
		obstacle = "the others would be left without the reserve"
	case !slices.ContainsFunc(r.nodes, func(n *node) bool { return !n.closed }):
		obstacle = "it is the last"
	}
	if obstacle != "" {
		r.takeBack(before)
		h.close(false)
	}
	return obstacle
}
