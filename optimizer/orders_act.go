package optimizer

import (
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
)

// openResizes lists the ids of the stored actions that may need a call to Nimbus.
func (o *orders) openResizes() (ids []string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for i := range o.stored.Changes {
		if a := &o.stored.Changes[i]; a.Resize != nil && a.Open() && o.readOnly == nil {
			ids = append(ids, a.ActionID)
		}
	}
	return ids
}

// due returns an action whose stage is in ZooKeeper, and which neither the last round nor an earlier call has taken further.
func (o *orders) due(id string) (record.Action, bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	rec := o.wanted()
	for _, a := range rec.Changes {
		next, stage := o.next.Change(a.Name), a.Last().Stage
		if a.ActionID != id || next == nil || next.ActionID != id || len(next.Steps) != len(a.Steps) {
			continue
		}
		// A pause holds back a rebalance. Past its start, a replacement has to end one way or the other.
		paused := rec.Paused(a.Name) && (stage == record.Ordered || stage == record.Reverting)
		return a, o.readOnly == nil && !paused && stage != record.Checking && o.progress[id].From != stage
	}
	return record.Action{}, false
}

// report takes what a call came to into the next rounds, until the record shows it.
func (o *orders) report(id string, p actions.Progress) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.progress == nil {
		o.progress = map[string]actions.Progress{}
	}
	o.progress[id] = p
}

// forgetProgress drops that of the stages which the stored record has left.
func (o *orders) forgetProgress() {
	for id, p := range o.progress {
		current := slices.ContainsFunc(o.stored.Hosts, func(h record.Host) bool { return h.ActionID == id && h.Stage == p.From })
		for _, stop := range o.stored.SpoutStops {
			current = current || stop.ActionID == id && stop.Stage == p.From
		}
		for i := range o.stored.Changes {
			current = current || o.stored.Changes[i].ActionID == id && o.stored.Changes[i].Last().Stage == p.From
		}
		if !current {
			delete(o.progress, id)
		}
	}
}
