// Package energy adds up what hosts use, from their RAPL counters or else from a power curve, and shares that out among topologies.
package energy

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Ledger is the sums so far. Topologies is by family.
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
	api.EnergyUse
	Seen time.Time `json:"seen"`
}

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
func (m *Meter) Observe(s *scheduler.Snapshot, p *telemetry.Picture, rec *record.Record, c *settings.Control) {
	const longestGap, forgotten = 5, 90 * 24 * time.Hour
	m.mutex.Lock()
	defer m.mutex.Unlock()
	l, hours := &m.ledger, 0.0
	if gap := p.Time.Sub(l.Last); gap > 0 && gap <= longestGap*c.Interval {
		hours = gap.Hours()
	}
	if l.Hosts == nil || l.Topologies == nil {
		l.Hosts, l.Topologies = map[string]Entry{}, map[string]Entry{}
	}
	l.Since, l.Last, l.Hours = cmp.Or(l.Since, p.Time.UTC()), p.Time, l.Hours+hours
	book := func(entries map[string]Entry, name string, watts float64, source api.EnergySource) {
		entries[name] = entries[name].add(p.Time, hours, watts, source)
	}
	families, coresOf, allCores, savedWh := map[string]string{}, map[string]float64{}, 0.0, 0.0
	for i := range s.Topologies {
		families[s.Topologies[i].ID] = s.Topologies[i].FirstName()
	}
	draws := drawsOf(s, p)
	for _, h := range rec.HostsAt(record.Releasing, record.Released, record.Waking) {
		if h.Stage == record.Released && draws[h.Host] == nil {
			saved := c.Power.Of(h.Host).IdleWatts * hours
			book(l.Hosts, h.Host, 0, api.ReleasedHost)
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
			if cores > 0 && families[id] != "" {
				book(l.Topologies, families[id], watts*cores/max(cores, d.usedCores), source)
				coresOf[families[id]], allCores = coresOf[families[id]]+cores, allCores+cores
			}
		}
	}
	for family, cores := range coresOf {
		l.Topologies[family] = l.Topologies[family].saving(savedWh * cores / allCores)
	}
	for _, entries := range []map[string]Entry{l.Hosts, l.Topologies} {
		maps.DeleteFunc(entries, func(_ string, e Entry) bool { return p.Time.Sub(e.Seen) > forgotten })
	}
}

// drawsOf joins a host's NUMA zones, each of which reads the same counters.
func drawsOf(s *scheduler.Snapshot, p *telemetry.Picture) map[string]*draw {
	draws, bySupervisor := make(map[string]*draw, len(s.Supervisors)), make(map[string]*draw, len(s.Supervisors))
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		draws[sup.Host] = cmp.Or(draws[sup.Host], &draw{})
		bySupervisor[sup.ID] = draws[sup.Host]
	}
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Running() {
			if d := bySupervisor[w.Supervisor]; d != nil {
				d.hasWorkers = true
			}
		}
	}
	for _, n := range p.Nodes {
		d := bySupervisor[n.Supervisor]
		if d == nil || n.Cores == nil || n.UsedCores == nil || p.CPU[n.Supervisor] == nil {
			continue
		}
		if d.cores, d.usedCores, d.rapl = d.cores+*n.Cores, d.usedCores+*n.UsedCores, cmp.Or(d.rapl, n.Watts); d.coresOf == nil {
			d.coresOf = map[string]float64{}
		}
		for id, percent := range p.CPU[n.Supervisor].Topologies {
			d.coresOf[id] += percent / 100
		}
	}
	return draws
}

func (d *draw) power(curve settings.PowerCurve) (float64, api.EnergySource) {
	switch {
	case d.rapl != nil && *d.rapl > 0:
		return *d.rapl, api.MeasuredEnergy
	case d.cores > 0:
		return curve.At(d.usedCores / d.cores), api.ModelledEnergy
	case d.hasWorkers:
		return curve.IdleWatts, api.UnknownLoad
	default:
		return curve.IdleWatts, api.ModelledEnergy
	}
}

// add may be called several times for one moment.
func (e Entry) add(now time.Time, hours, watts float64, source api.EnergySource) Entry {
	switch {
	case !e.Seen.Equal(now):
		e.Seen, e.Watts, e.Source = now, 0, source
	case (e.Source == api.MeasuredEnergy) != (source == api.MeasuredEnergy):
		e.Source = api.MixedEnergy
	case source == api.UnknownLoad && e.Source != api.MixedEnergy:
		e.Source = source
	}
	if e.Watts += watts; source == api.MeasuredEnergy {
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

// Report leaves out the power of the moment where that is older than fresh.
func (m *Meter) Report(fresh time.Time) api.Energy {
	l := m.Ledger()
	use := func(name string, e Entry) api.EnergyUse {
		if e.Name = name; !e.Seen.Equal(l.Last) || e.Seen.Before(fresh) {
			e.Watts, e.Source = 0, ""
		}
		return e.EnergyUse
	}
	list := func(entries map[string]Entry) []api.EnergyUse {
		uses := make([]api.EnergyUse, 0, len(entries))
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			uses = append(uses, use(name, entries[name]))
		}
		return uses
	}
	return api.Energy{Since: l.Since, Hours: l.Hours, Total: use("", l.Total), Nodes: list(l.Hosts), Topologies: list(l.Topologies)}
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
