// Package exchange holds, as plain types, what the shim and the optimizer tell each other in a round.
package exchange

import (
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Request is one round as the shim saw it.
type Request struct {
	ShimVersion string
	// Nimbus is the HOST:PORT of the one that runs the round, and NimbusUser owns what is submitted there without credentials.
	Nimbus, NimbusUser string
	// WorkerUser is who all workers run as, or is empty if each runs as its owner.
	WorkerUser string
	// Relay is set if that Nimbus demands a sign-in.
	Relay nimbusclient.Relay
	// ReportSecrets has, by topology id, what workers prove themselves with. Nothing may show them.
	ReportSecrets map[string]string
	// Settings are Nimbus's stormvane.* keys, not yet checked.
	Settings    map[string]string
	Supervisors []scheduler.Supervisor
	Topologies  []scheduler.Topology
	Guarantees  map[string]scheduler.Guarantee
	// Tunables has, by topology id, the settings that tuning goes by, as JSON, and NimbusTunables has Nimbus's own.
	// An earlier shim sends neither.
	Tunables       map[string]map[string]string
	NimbusTunables map[string]string
	// Validates means that submissions pass Stormvane's validator.
	Validates bool
	// Record is the record as the shim last read it, or empty.
	Record string
	// RecordStale means that ZooKeeper may hold a later one. An earlier shim does not say.
	RecordStale bool
	// Deadline is when the shim stops waiting.
	Deadline time.Time
	Notes    []Note
	// Fallbacks counts the rounds without a valid plan since Nimbus started.
	Fallbacks int64
	// Shadow is set when another scheduler decides.
	Shadow *Shadow
}

// Note is something that the shim did on its own.
type Note struct {
	Topology string
	Time     time.Time
	Text     string
}

// Shadow is what the scheduler that really decides made of the round.
type Shadow struct {
	Class string
	// PlacesOnly means that all but placement is Stormvane's.
	PlacesOnly bool
	// Workers holds each topology's workers after that round, by topology id.
	Workers map[string][]scheduler.Worker
}

// Reply is the optimizer's answer.
type Reply struct {
	Plan *scheduler.Plan
	// Warnings go into Nimbus's log.
	Warnings []string
	// Record, unless empty, is to replace the request's.
	Record  string
	Presets Presets
}

// Presets is what the validator does to submissions until the next reply.
type Presets struct {
	// ActsUnasked means that tuning acts where the owner names no mode, and ActsIfAsked where that is act.
	ActsUnasked, ActsIfAsked bool
	// ScalesUnasked and ScalesIfAsked are the same for the autoscaler.
	ScalesUnasked, ScalesIfAsked bool
	// Equipped means that every supervisor is known to have the wait strategy and the gate.
	Equipped bool
	Known    []Preset
}

// Preset is what tuning found for a topology. It applies if its owner submits the same components and values again.
type Preset struct {
	Owner, Name    string
	Components     []string
	Owners, Values map[string]string
}
