// Package energy adds up what hosts use, from their RAPL counters or else from a power curve, and shares that out among
// topologies.
package energy

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Ledger is the sums so far. Topologies is by first name.
type Ledger struct {
	Since      time.Time        `json:"since"`
	Last       time.Time        `json:"last"`
	Hours      float64          `json:"hours"`
	Total      Entry            `json:"total"`
	Hosts      map[string]Entry `json:"hosts"`
	Topologies map[string]Entry `json:"topologies"`
}

// Entry has the figures of a host or a topology, as of Seen.
type Entry struct {
	MeasuredWh      float64   `json:"measured_wh"`
	ModelledWh      float64   `json:"modelled_wh"`
	ModelledSavedWh float64   `json:"modelled_saved_wh"`
	Watts           float64   `json:"watts,omitempty"`
	Source          Source    `json:"source,omitempty"`
	Seen            time.Time `json:"seen"`
}

// Source is what a figure rests on.
type Source string

const (
	measured    Source = "measured"
	modelled    Source = "modelled"
	mixed       Source = "partly modelled"
	unknownLoad Source = "modelled, load unknown"
	released    Source = "released"
)

// Meter is safe for use from several goroutines. Its zero value is ready.
type Meter struct {
	mutex  sync.Mutex
	ledger Ledger
}

// draw is a host at one moment.
type draw struct {
	cores, usedCores float64
	rapl             *float64
	// coresOf is by topology id.
	coresOf    map[string]float64
	hasWorkers bool
}

// Observe counts the time since the last call at the present power, unless that was too long ago to say anything of it.
func (m *Meter) Observe(s *scheduler.Snapshot, p *telemetry.Measurements, rec *state.Record, c *settings.Control) {
	const longestGap, forgotten = 5, 90 * 24 * time.Hour
	m.mutex.Lock()
	defer m.mutex.Unlock()
	l, hours := &m.ledger, 0.0
	gap := p.Time.Sub(l.Last)
	if gap > 0 && gap <= longestGap*c.Interval {
		hours = gap.Hours()
	}
	if l.Hosts == nil || l.Topologies == nil {
		l.Hosts, l.Topologies = map[string]Entry{}, map[string]Entry{}
	}
	l.Since, l.Last, l.Hours = cmp.Or(l.Since, p.Time.UTC()), p.Time, l.Hours+hours
	book := func(entries map[string]Entry, name string, watts float64, source Source) {
		entries[name] = entries[name].add(p.Time, hours, watts, source)
	}
	firstNames, coresOf, allCores, savedWh := map[string]string{}, map[string]float64{}, 0.0, 0.0
	for i := range s.Topologies {
		firstNames[s.Topologies[i].ID] = s.Topologies[i].FirstName()
	}
	draws := drawsOf(s, p)
	for _, h := range rec.HostsAt(state.Releasing, state.Released, state.Waking) {
		if h.Stage == state.Released && draws[h.Host] == nil {
			saved := c.Power.Of(h.Host).IdleWatts * hours
			book(l.Hosts, h.Host, 0, released)
			l.Hosts[h.Host], savedWh = l.Hosts[h.Host].saving(saved), savedWh+saved
		} else if draws[h.Host] == nil {
			draws[h.Host] = &draw{}
		}
	}
	l.Total = l.Total.saving(savedWh)
	for _, host := range slices.Sorted(maps.Keys(draws)) {
		d := draws[host]
		watts, source := d.power(c.Power.Of(host))
		book(l.Hosts, host, watts, source)
		l.Total = l.Total.add(p.Time, hours, watts, source)
		for id, cores := range d.coresOf {
			if cores > 0 && firstNames[id] != "" {
				book(l.Topologies, firstNames[id], watts*cores/max(cores, d.usedCores), source)
				coresOf[firstNames[id]], allCores = coresOf[firstNames[id]]+cores, allCores+cores
			}
		}
	}
	for name, cores := range coresOf {
		l.Topologies[name] = l.Topologies[name].saving(savedWh * cores / allCores)
	}
	for _, entries := range []map[string]Entry{l.Hosts, l.Topologies} {
		maps.DeleteFunc(entries, func(_ string, e Entry) bool { return p.Time.Sub(e.Seen) > forgotten })
	}
}

// drawsOf joins a host's NUMA zones, each of which reads the same counters.
func drawsOf(s *scheduler.Snapshot, p *telemetry.Measurements) map[string]*draw {
	draws, bySupervisor := make(map[string]*draw, len(s.Supervisors)), make(map[string]*draw, len(s.Supervisors))
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		draws[sup.Host] = cmp.Or(draws[sup.Host], &draw{})
		bySupervisor[sup.ID] = draws[sup.Host]
	}
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Running() {
			d := bySupervisor[w.Supervisor]
			if d != nil {
				d.hasWorkers = true
			}
		}
	}
	for _, n := range p.Nodes {
		d := bySupervisor[n.Supervisor]
		if d == nil || n.Cores == nil || n.UsedCores == nil || p.CPU[n.Supervisor] == nil {
			continue
		}
		d.cores, d.usedCores, d.rapl = d.cores+*n.Cores, d.usedCores+*n.UsedCores, cmp.Or(d.rapl, n.Watts)
		if d.coresOf == nil {
			d.coresOf = map[string]float64{}
		}
		for id, percent := range p.CPU[n.Supervisor].Topologies {
			d.coresOf[id] += percent / 100
		}
	}
	return draws
}

func (d *draw) power(curve settings.PowerCurve) (float64, Source) {
	switch {
	case d.rapl != nil && *d.rapl > 0:
		return *d.rapl, measured
	case d.cores > 0:
		return curve.At(d.usedCores / d.cores), modelled
	case d.hasWorkers:
		return curve.IdleWatts, unknownLoad
	default:
		return curve.IdleWatts, modelled
	}
}

// add may be called several times for one moment.
func (e Entry) add(now time.Time, hours, watts float64, source Source) Entry {
	switch {
	case !e.Seen.Equal(now):
		e.Seen, e.Watts, e.Source = now, 0, source
	case (e.Source == measured) != (source == measured):
		e.Source = mixed
	case source == unknownLoad && e.Source != mixed:
		e.Source = source
	}
	e.Watts += watts
	if source == measured {
		e.MeasuredWh += watts * hours
	} else {
		e.ModelledWh += watts * hours
	}
	return e
}

func (e Entry) saving(wattHours float64) Entry {
	e.ModelledSavedWh += wattHours
	return e
}

// Ledger returns a copy.
func (m *Meter) Ledger() Ledger {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	l := m.ledger
	l.Hosts, l.Topologies = maps.Clone(l.Hosts), maps.Clone(l.Topologies)
	return l
}

// Recall goes on from an earlier process's sums.
func (m *Meter) Recall(l Ledger) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.ledger = l
}
