package action

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// View is the cluster as a round showed it, with what has been measured by now. Only that round modifies it.
type View struct {
	Snapshot *scheduler.Snapshot
	Plan     *scheduler.Plan
	Config   *settings.Config
	// Began is the round's start. Nimbus is the address of the one that ran it, and NimbusUser would own a copy.
	Began              time.Time
	Nimbus, NimbusUser string
	// Leader is set once another Nimbus is known to lead.
	Leader string
	// WorkerUser is who all workers run as, or is empty if each runs as its owner.
	WorkerUser string
	// Relay is set if that Nimbus demands a sign-in.
	Relay nimbusclient.Relay
	// ReportSecrets is by topology id.
	ReportSecrets map[string]string
	// PlacedBy is the class of the admin's own scheduler, if placement is left to that.
	PlacedBy string
	// Tunables, NimbusTunables and Validates are as the shim sent them.
	Tunables       map[string]map[string]string
	NimbusTunables map[string]string
	Validates      bool
	// Strategies returns those for a what-if.
	Strategies   func() scheduler.Round
	Measurements *telemetry.Measurements
	Now          time.Time
}

// Measured is never nil.
func (v View) Measured(t *scheduler.Topology) *telemetry.Measured {
	return v.Measurements.Of(t.ID, v.Now)
}

// Conf is what tuning goes by, or nil if the shim does not show that.
func (v View) Conf(t *scheduler.Topology) *knob.Conf {
	return knob.Read(t, v.Tunables[t.ID], v.NimbusTunables)
}

// Bounds are the sizes that the topology may be given.
func (v View) Bounds(t *scheduler.Topology, ownerAgrees bool) *scheduler.Bounds {
	return t.Bounds(v.Terms(t, ownerAgrees))
}

// Terms is what those go by.
func (v View) Terms(t *scheduler.Topology, ownerAgrees bool) scheduler.Terms {
	return scheduler.Terms{
		Settings: v.Snapshot.Settings, Observation: v.Measured(t).Observation, OwnerAgrees: ownerAgrees,
		MaxWorkers: v.Config.Scaling.MaxWorkers, MaxExecutors: v.Config.Scaling.MaxExecutors,
		SlotsOnItsHosts: v.slotsOnItsHosts(t),
	}
}

// slotsOnItsHosts counts those that are the topology's or free, where another scheduler places it.
func (v View) slotsOnItsHosts(t *scheduler.Topology) (slots int) {
	if v.PlacedBy == "" {
		return 0
	}
	own := map[string]bool{}
	for _, w := range t.Running() {
		own[w.Supervisor] = true
	}
	for _, s := range v.Snapshot.Supervisors {
		if own[s.ID] {
			slots += len(s.Ports)
		}
	}
	for i := range v.Snapshot.Topologies {
		for _, w := range v.Snapshot.Topologies[i].Running() {
			if own[w.Supervisor] && v.Snapshot.Topologies[i].ID != t.ID {
				slots--
			}
		}
	}
	return max(1, slots)
}

// placedByAnother says that no worker can be moved, nor any host closed.
func (v View) placedByAnother() *Refusal {
	return refuseIf(v.PlacedBy != "", Forbidden, "%s places the workers, and it knows nothing of drains or moves.", v.PlacedBy)
}

// Decision is the round's on the topology with that id.
func (v View) Decision(id string) scheduler.Decision {
	for _, d := range v.Plan.Decisions {
		if d.Topology == id {
			return d
		}
	}
	return scheduler.Decision{}
}

// topology goes by id alone, and is nil if none has it.
func (v View) topology(id string) *scheduler.Topology {
	i := slices.IndexFunc(v.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.ID == id })
	if i < 0 {
		return nil
	}
	return &v.Snapshot.Topologies[i]
}

// after is a time for the record.
func (v View) after(d time.Duration) time.Time { return v.Now.Add(d).UTC().Truncate(time.Second) }
