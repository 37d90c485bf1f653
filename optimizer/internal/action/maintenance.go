package action

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// returning is how long an undrained host is owed its share of the workers.
const returning = 24 * time.Hour

// Progress is the stage of a host's drain by a survey that includes it, with the cause if it is blocked.
func (v View) Progress(rec *state.Record, host string, survey scheduler.Evacuation) (stage state.Stage, cause string) {
	survey = survey.Of(host)
	if len(v.Unpaused(rec, survey.Moves)) > 0 {
		return state.Emptying, ""
	}
	var causes []string
	for _, m := range slices.Concat(survey.Stuck, survey.Pinned) {
		causes = append(causes, m.Reason)
	}
	if len(survey.Moves) > 0 {
		causes = append(causes, "moves are paused until `stormvane resume`")
	}
	if causes == nil {
		return state.Empty, ""
	}
	return state.Blocked, strings.Join(slices.Compact(slices.Sorted(slices.Values(causes))), "; ")
}

func (r round) noteProgress(d *state.Drain, survey scheduler.Evacuation) {
	stage, cause := r.Progress(r.rec, d.Host, survey)
	if stage != d.Stage {
		d.Changed = r.Now.UTC()
	}
	d.Stage, d.Cause = stage, cause
}

func (r round) drainWarnings() (warnings []string) {
	for _, d := range r.rec.Drains {
		if d.Stage == state.Blocked {
			warnings = append(warnings, fmt.Sprintf("The drain of %s is blocked, and workers still run there: %s. "+
				"Do not switch it off.", d.Host, d.Cause))
		}
	}
	return warnings
}

// advanceReturns keeps a host off Storm's blacklist until that has lapsed, or until the host is lost once more.
func (r round) advanceReturns() {
	r.rec.Returns = slices.DeleteFunc(r.rec.Returns, func(back state.Return) bool { return r.Now.Sub(back.Since) > returning })
	for i := range r.rec.Returns {
		back := &r.rec.Returns[i]
		listed := slices.ContainsFunc(r.Snapshot.Supervisors, func(s scheduler.Supervisor) bool { return s.Host == back.Host })
		if back.Listed && !listed || r.Now.Sub(back.Since) > offBlacklist {
			back.OffBlacklist = false
		}
		back.Listed = back.Listed || listed
	}
}
