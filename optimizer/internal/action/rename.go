package action

// Storm renames nothing, and no two topologies have one name. So a replacement takes two copies in a row:
// one under a temporary name, and then one of that under the first name.

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// renameAgain is how long a topology keeps its temporary name after a copy under the first has failed.
const renameAgain = time.Hour

// Interim is the present size if the cluster has no room for two copies of the new one, and is otherwise empty.
// The topology then grows only with the second.
func (v View) Interim(t *scheduler.Topology, to scheduler.Size) scheduler.Size {
	from, twice := t.Size(), to.Clone()
	if t.CopyOf != "" || to.Growth(from) == 0 {
		return scheduler.Size{}
	}
	// A copy of this size beside the topology takes the room that the two would.
	twice.Workers = max(1, 2*to.Workers-from.Workers)
	for id, n := range to.Executors {
		twice.Executors[id] = max(1, 2*n-from.Executors[id])
	}
	sizing, err := scheduler.NewReview(v.Snapshot).Sizing(t, v.Strategies())
	if err != nil {
		return from
	}
	fit, err := sizing.Fit(twice, true)
	if err != nil || fit.Shortage != "" {
		return from
	}
	return scheduler.Size{}
}

// nameCopy needs no temporary name where the topology has one.
func (r request) nameCopy(resize *state.Resize) {
	resize.Copy.Name, resize.Copy.Temporary = r.t.FirstName(), r.t.CopyOf == ""
	if resize.Copy.Temporary {
		resize.Copy.Name = r.unusedName()
	}
	r.rec.ExpectCopy(resize.Copy, r.t)
}

// unusedName matters because the count of actions starts anew if the record is deleted.
func (r request) unusedName() string {
	for number := r.rec.ActionCount; ; number++ {
		name := r.t.CopyName(number)
		if !slices.ContainsFunc(r.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.Name == name }) {
			return name
		}
	}
}

// orderFirstName takes an action from the temporary copy on to the second.
func (r round) orderFirstName(a *state.Action, temporary *scheduler.Topology, reason string) {
	resize := a.Resize
	if resize.Interim.Executors == nil {
		resize.To = temporary.Size()
	}
	resize.Interim = temporary.Size()
	resize.Copy = state.Copy{Name: temporary.FirstName(), Overlap: resize.Copy.Overlap, Tasks: resize.Copy.Tasks}
	r.rec.ExpectCopy(resize.Copy, temporary)
	r.step(a, state.Ordered, reason, fmt.Sprintf("A second copy brings the name %s back.", resize.Copy.Name))
}

// endWithoutCopy holds no failure against the autoscaler that was only about the name.
func (r round) endWithoutCopy(a *state.Action, reason string) {
	origin := r.rec.Origin(a.Name)
	if origin == nil || !origin.Temporary {
		r.setBack(a, state.Abandoned, reason)
		return
	}
	origin.Retry = r.after(renameAgain)
	if from, to := a.Resize.Step(); from.Equal(to) {
		r.end(a, state.Abandoned, reason)
	} else {
		r.setBack(a, state.Abandoned, reason)
	}
}

// retryFirstNames finishes replacements that stopped half way, and returns a warning for each that waits.
// A copy of an earlier release is left as it runs.
func (r round) retryFirstNames() (warnings []string) {
	for _, origin := range r.stored.Origins {
		t, last := r.topology(origin.ID), r.rec.LastAction(origin.Name)
		if !origin.Temporary || t == nil || last != nil && last.Open() {
			continue
		}
		again := request{View: r.View, rec: r.rec, t: t, Proposal: Proposal{
			Origin: ByCommand, Reasons: []string{fmt.Sprintf("A copy brings the name %s back.", origin.Of)},
		}}
		retry := cmp.Or(r.rec.Origin(origin.Name), &origin).Retry
		refusal := cmp.Or(
			refuseIf(r.Now.Before(retry), Waiting, "That is tried again at %s.", retry.Format(time.RFC3339)),
			r.Unready(r.rec, t),
			again.delay(briefly),
		)
		if refusal != nil {
			warnings = append(warnings, fmt.Sprintf("%s has yet to get its name %s back. %s", t.Name, origin.Of, refusal.Text))
			continue
		}
		same := state.Resize{From: t.Size(), To: t.Size(), ByAdmin: true}
		same.Copy.Overlap = t.Settings.Scaling.Overlap
		Resize{Resize: same, ByCopy: true}.apply(again)
	}
	return warnings
}
