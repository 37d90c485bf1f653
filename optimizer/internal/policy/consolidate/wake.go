package consolidate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// shortfall is what the open nodes lack, filled to that percentage, to carry the known load and the loss of the spare
// nodes.
func (r *review) shortfall(v view, percent float64) (cores float64, slots int) {
	var largest float64
	var fullest int
	for _, n := range r.nodes {
		if n.unknown != "" {
			continue
		}
		if !n.closed {
			cores, slots = cores+v(&n.load)[cpu]-n.capacity[cpu]*percent/100, slots-len(n.Ports)
			largest, fullest = max(largest, n.capacity[cpu]), max(fullest, n.taken)
		}
		for w := 0; w < len(n.workers) && n.closed; w++ {
			cores += v(&n.workers[w].load)[cpu]
		}
		slots += n.taken
	}
	return cores + float64(r.settings.SpareNodes)*largest*percent/100, slots + r.settings.SpareNodes*fullest
}

// reserveHost is one that is out of use.
type reserveHost struct {
	*state.Host
	supervisors []scheduler.Supervisor
}

// room is in cores up to the percentage.
func (h reserveHost) room(percent float64) (cores float64, slots int) {
	for _, s := range h.supervisors {
		capacity, _ := s.CapacityPercent()
		cores, slots = cores+capacity/100*percent/100, slots+len(s.Ports)
	}
	return cores, slots
}

// reserveHosts has first those on their way back, then those that only need opening, and then the ones that draw the
// least.
func (r *review) reserveHosts() (hosts []reserveHost) {
	stages := []state.Stage{state.Waking, state.Emptying, state.Released}
	for _, h := range r.Record.HostsAt(stages...) {
		if r.Record.Drain(h.Host) != nil || r.Now.Before(h.Until) {
			continue
		}
		one := reserveHost{Host: h, supervisors: h.Supervisors}
		for _, n := range r.nodes {
			if h.Stage == state.Emptying && n.Host == h.Host {
				one.supervisors = append(one.supervisors, *n.Supervisor)
			}
		}
		hosts = append(hosts, one)
	}
	slices.SortStableFunc(hosts, func(a, b reserveHost) int {
		return cmp.Or(slices.Index(stages, a.Stage)-slices.Index(stages, b.Stage), a.Failures-b.Failures,
			cmp.Compare(r.Config.Power.Of(a.Host.Host).IdleWatts, r.Config.Power.Of(b.Host.Host).IdleWatts))
	})
	return hosts
}

func (r *review) bringBack(h reserveHost, reason string) {
	if h.Stage != state.Waking && !r.ordered(h.Host.Host) {
		r.order(h.Host.Host, map[state.Stage]state.Stage{state.Emptying: state.InUse,
			state.Released: state.Waking}[h.Stage], reason)
	}
	r.unsettled = cmp.Or(r.unsettled, "capacity is short")
}

func (r *review) wake() {
	hosts := r.reserveHosts()
	if len(hosts) > 0 && hosts[0].Stage == state.Waking {
		r.unsettled = cmp.Or(r.unsettled, "one is being woken")
	}
	r.wakeForWaiting(hosts)
	// A node that stands empty shows that a further one would not help.
	unused := slices.ContainsFunc(r.nodes,
		func(n *node) bool { return !n.closed && !n.Unsteady && n.taken == 0 && n.unknown == "" })
	cramped := r.cramped()
	if len(cramped) > 0 {
		r.unsettled = cmp.Or(r.unsettled, "the autoscaler lacks room")
		if len(hosts) > 0 && !unused {
			r.bringBack(hosts[0], fmt.Sprintf("The autoscaler has no room to grow %s.", strings.Join(cramped, ", ")))
		}
	}
	if !unused {
		stranded := slices.Sorted(slices.Values(r.stranded))
		for i := 0; i < len(hosts) && len(stranded) > 0; i++ {
			r.bringBack(hosts[i], "An overloaded node's workers have nowhere else to go.")
			cores, slots := hosts[i].room(r.settings.ReceivePercent)
			for first := true; len(stranded) > 0 && slots > 0 && (first || stranded[0] <= cores); first = false {
				cores, slots, stranded = cores-stranded[0], slots-1, stranded[1:]
			}
		}
	}
	if slices.ContainsFunc(r.nodes, func(n *node) bool { return n.unknown != "" && !n.closed }) {
		return
	}
	cores, slots := r.shortfall(expected, r.settings.OverloadPercent)
	for i := 0; i < len(hosts) && (cores > 0 || slots > 0); i++ {
		r.bringBack(hosts[i], fmt.Sprintf("The expected load and the reserve need %.1f cores and %d slots more.",
			max(0, cores), max(0, slots)))
		moreCores, moreSlots := hosts[i].room(r.settings.OverloadPercent)
		cores, slots = cores-moreCores, slots-moreSlots
	}
}
