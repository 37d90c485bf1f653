package history

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Entry is one thing that happened, as the store keeps it.
type Entry struct {
	// A later entry with the same Key replaces the earlier.
	Key        string    `json:"key"`
	Time       time.Time `json:"time"`
	Topology   string    `json:"topology,omitempty"`
	TopologyID string    `json:"topology_id,omitempty"`
	CopyOf     string    `json:"copy_of,omitempty"`
	Event      string    `json:"event"`
	State      State     `json:"state,omitempty"`
	ActionID   string    `json:"action_id,omitempty"`
	From       []string  `json:"from,omitempty"`
	To         []string  `json:"to,omitempty"`
	Reasons    []string  `json:"reasons,omitempty"`
}

// About starts an entry on a topology, which may be nil. It is known by its event, subject and time,
// so that one which is written twice stands once.
func About(t *scheduler.Topology, event, subject string, at time.Time, reasons ...string) Entry {
	e := Entry{Key: fmt.Sprintf("%s/%s/%d", event, subject, at.UnixNano()), Time: at, Event: event, Reasons: reasons}
	if t != nil {
		e.Topology, e.TopologyID, e.CopyOf = t.Name, t.ID, t.CopyOf
	}
	return e
}
