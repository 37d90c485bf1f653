// Package state is what lasts in Storm's ZooKeeper: the record, its rules of identity, and its migrations.
//
// What the shim reads stays in every version: the host of each drain, host and pardoned of each return,
// and host, closed and pardoned of each host.
package state

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Version is the format that this release writes. It reads every earlier one, and each only adds fields.
const Version = 4

// Record is everything that must outlive a Nimbus.
type Record struct {
	Version int `json:"version"`
	// ActionCount gives each its id.
	ActionCount int `json:"actions"`
	// Taken is the id of the last order that it holds.
	Taken   string   `json:"taken,omitempty"`
	Drains  []Drain  `json:"drains,omitempty"`
	Returns []Return `json:"returns,omitempty"`
	// LastMoved is when moves were last seen to have happened.
	LastMoved time.Time `json:"last_moved,omitzero"`
	Pauses    []Pause   `json:"pauses,omitempty"`
	// Actions holds the last action on each topology, while it is open or still has a bearing.
	Actions []Action `json:"changes,omitempty"`
	Origins []Origin `json:"origins,omitempty"`
	// Strategy, if it has a name, takes the place of stormvane.strategy.
	Strategy Choice `json:"strategy,omitzero"`
	// Scalings holds an entry for each topology that the autoscaler may act on.
	Scalings []Scaling `json:"scalings,omitempty"`
	Hosts    []Host    `json:"hosts,omitempty"`
	// KnownHosts counts those that are listed or released, while one is being woken.
	KnownHosts int         `json:"known_hosts,omitempty"`
	Restarts   []Restarts  `json:"restarts,omitempty"`
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	SpoutStops []SpoutStop `json:"spout_stops,omitempty"`
	SlowHosts  []SlowHost  `json:"slow_hosts,omitempty"`
	Tunings    []Tuning    `json:"tunings,omitempty"`
}

// Choice is a strategy that the admin switched to.
type Choice struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
}

// Decode reads a record. With an error it still returns the drained hosts that it
// can make out, but such a record must not be written over.
func Decode(content string) (Record, error) {
	r := Record{Version: Version}
	if content == "" {
		return r, nil
	}
	var head struct {
		Version int `json:"version"`
		Drains  []struct {
			Host string `json:"host"`
		} `json:"drains"`
	}
	err := json.Unmarshal([]byte(content), &head)
	if err == nil && head.Version >= 1 && head.Version <= Version {
		err = json.Unmarshal([]byte(content), &r)
		if err == nil {
			return r, nil
		}
	}
	r = Record{Version: head.Version}
	for _, d := range head.Drains {
		r.Drains = append(r.Drains, Drain{Host: d.Host})
	}
	if head.Version > Version {
		return r, fmt.Errorf("the record in ZooKeeper has version %d, and this release knows %d: upgrade Stormvane",
			head.Version, Version)
	}
	if err == nil {
		err = fmt.Errorf("it has version %d", head.Version)
	}
	return r, fmt.Errorf("the record in ZooKeeper is damaged (%w): delete the node stormvane/state under Storm's "+
		"root, and drain again", err)
}

// Encode gives equal records equal text.
func (r *Record) Encode() string {
	written := *r
	written.Version = Version
	content, _ := json.Marshal(written) // Its times come from a clock or from JSON, so they can be written.
	return string(content)
}

// Clone returns a copy whose lists can be changed. Workers, sizes, settings and trials are only ever replaced.
func (r *Record) Clone() Record {
	clone := *r
	clone.Drains, clone.Returns = slices.Clone(r.Drains), slices.Clone(r.Returns)
	for i := range clone.Drains {
		clone.Drains[i].Moves = slices.Clone(clone.Drains[i].Moves)
	}
	clone.Pauses, clone.Actions, clone.Dismissals = slices.Clone(r.Pauses), slices.Clone(r.Actions),
		slices.Clone(r.Dismissals)
	for i := range clone.Actions {
		a := &clone.Actions[i]
		a.Steps = slices.Clone(a.Steps)
		if a.Resize != nil {
			a.Resize = new(*a.Resize)
		}
		if a.Retune != nil {
			a.Retune = new(*a.Retune)
		}
	}
	clone.Scalings, clone.Hosts, clone.Restarts = slices.Clone(r.Scalings), slices.Clone(r.Hosts),
		slices.Clone(r.Restarts)
	clone.Origins, clone.SpoutStops = slices.Clone(r.Origins), slices.Clone(r.SpoutStops)
	clone.SlowHosts, clone.Tunings = slices.Clone(r.SlowHosts), slices.Clone(r.Tunings)
	return clone
}

// NewActionID takes the next id, such as "drain-7".
func (r *Record) NewActionID(kind string) string {
	r.ActionCount++
	return fmt.Sprintf("%s-%d", kind, r.ActionCount)
}
