package actions

import (
	"cmp"
	"fmt"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// mostRegainsUndone allows a second try, because one fall in the rate may have had another cause.
const mostRegainsUndone = 2

// RegainUnready says why the topology should not be offered the workers that it lacks, or is empty.
// Unlike Unready, it asks for no measurements.
func (r Round) RegainUnready(rec *record.Record, t *scheduler.Topology) string {
	return cmp.Or(RegainGivenUp(rec, t), r.untouchable(rec, t))
}

// RegainGivenUp says why the topology is no longer offered its workers, or is empty.
func RegainGivenUp(rec *record.Record, t *scheduler.Topology) string {
	last := rec.Change(t.Name)
	if last == nil || last.Topology != t.ID || last.RegainsUndone < mostRegainsUndone {
		return ""
	}
	return fmt.Sprintf("Regaining its workers was undone %d times, and is not tried again. "+
		"`storm rebalance %s` still does it.", last.RegainsUndone, t.Name)
}

// RegainRefusal says why the topology may not regain workers now, or is empty.
func (r Round) RegainRefusal(rec *record.Record, t *scheduler.Topology) string {
	return cmp.Or(r.relocationDelay(rec, t), r.RegainUnready(rec, t))
}

// StartRegain is Start for a proposal that adds workers.
func (r Round) StartRegain(rec *record.Record, policy string, p scheduler.Proposal) bool {
	change := p.Rearrangement
	t := r.topology(change.Topology)
	if t == nil || !t.Runs(change.From) || r.RegainRefusal(rec, t) != "" {
		return false
	}
	// A rebalance may have lowered the number since the proposal was made.
	if len(change.To)-len(change.From) > t.LackingWorkers(r.Snapshot.Settings) {
		return false
	}
	a := record.Action{Rearrangement: *change, Name: t.Name, Regain: true}
	// Without a rate to compare with, only crashing workers send it back.
	if before := r.Picture.Of(t.ID, r.Now).Steady; before != nil {
		a.RateBefore = before.Rate - before.Failed
	}
	a.ActionID = rec.NewActionID(policy)
	r.add(rec, a, p.Reasons)
	return true
}

// forgetUndoneRegains ends the count once the topology is gone, or has all its workers by whatever means.
func (r Round) forgetUndoneRegains(a *record.Action) {
	if a.RegainsUndone == 0 || a.Open() {
		return
	}
	t := r.topology(a.Topology)
	if t == nil || t.Complete() && t.LackingWorkers(r.Snapshot.Settings) == 0 {
		a.RegainsUndone = 0
	}
}
