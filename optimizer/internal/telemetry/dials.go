package telemetry

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// Dials is what a topology's workers say of their tuning.
type Dials struct {
	// Stamps has each change that some worker started with, once.
	Stamps []string
	// G1ByDefault means that all run that collector, which no option names.
	G1ByDefault bool
	// Gates has those of the spout executors, by component.
	Gates map[string][]exchange.GateCounts
}

// AllFrom says whether every worker started with that change. It may be asked of nil.
func (d *Dials) AllFrom(stamp string) bool {
	return d != nil && slices.Equal(d.Stamps, []string{stamp})
}

// Window is the largest that a gate has, or zero if all are open. It may be asked of nil.
func (d *Dials) Window() (size int) {
	for _, gates := range cmp.Or(d, &Dials{}).Gates {
		for _, g := range gates {
			size = max(size, int(g.Window))
		}
	}
	return size
}

func stampOf(r *exchange.Report) string {
	if r.Stamp == nil {
		return ""
	}
	return *r.Stamp
}

func (t *topology) dials(windows []window) *Dials {
	if len(windows) == 0 || len(windows) < len(t.workers) {
		return nil
	}
	d := &Dials{G1ByDefault: true}
	for _, w := range windows {
		if w.to.Stamp == nil {
			return nil
		}
		if !slices.Contains(d.Stamps, *w.to.Stamp) {
			d.Stamps = append(d.Stamps, *w.to.Stamp)
		}
		d.G1ByDefault = d.G1ByDefault && w.to.G1ByDefault
		for i := range w.to.Executors {
			e := &w.to.Executors[i]
			c := t.index()[e.FirstTask].component
			if e.Gate == nil || c < 0 {
				continue
			}
			if d.Gates == nil {
				d.Gates = map[string][]exchange.GateCounts{}
			}
			d.Gates[t.Components[c].ID] = append(d.Gates[t.Components[c].ID], *e.Gate)
		}
	}
	return d
}

// jar is the metrics jar that a host's newest worker started with. Older workers may still run an earlier one.
type jar struct {
	started time.Time
	tunable bool
}

func (t *Telemetry) noteJar(host string, r *exchange.Report, now time.Time) {
	if t.jars == nil {
		t.jars = map[string]jar{}
	}
	started := now.Add(-r.Uptime)
	if started.After(t.jars[host].started) {
		t.jars[host] = jar{started: started, tunable: r.Stamp != nil}
	}
}

// knownJars also forgets the hosts that have left, which may come back with any jar.
func (t *Telemetry) knownJars() map[string]jar {
	maps.DeleteFunc(t.jars, func(host string, _ jar) bool { return !t.hosts[host] })
	return maps.Clone(t.jars)
}

// Equips says whether each supervisor is known to have the wait strategy and the gate. It may be asked of nil.
func (p *Measurements) Equips(s *scheduler.Snapshot) bool {
	return len(s.Supervisors) > 0 && p.Unequipped(s) == ""
}

// Unequipped is a host of which that is not known, or is empty.
func (p *Measurements) Unequipped(s *scheduler.Snapshot) string {
	for i := range s.Supervisors {
		if p == nil || !p.jars[s.Supervisors[i].Host].tunable {
			return s.Supervisors[i].Host
		}
	}
	return ""
}
