package simulation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
)

// Reason is something that the optimizer said during a run, as it last worded that.
type Reason struct {
	// About is a finding's cause, or the policy that was refused.
	About     string `json:"about"`
	Component string `json:"component,omitempty"`
	Text      string `json:"text"`
	// TimePercent is the share of the run in which it held.
	TimePercent float64 `json:"time_percent"`
}

// tally counts steps by kind of reason, whose figures change from step to step.
type tally map[[2]string]*Reason

func (t tally) add(kind string, r Reason, percent float64) {
	key := [2]string{r.About, kind}
	if t[key] == nil {
		t[key] = &Reason{}
	}
	r.TimePercent = t[key].TimePercent + percent
	*t[key] = r
}

// sorted has the longest first.
func (t tally) sorted() (reasons []Reason) {
	for r := range maps.Values(t) {
		reasons = append(reasons, *r)
	}
	slices.SortFunc(reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.TimePercent, a.TimePercent), cmp.Compare(a.Text, b.Text))
	})
	return reasons
}

// why gathers the diagnosis and the refusals of a run.
type why struct{ findings, refusals tally }

// add takes the verdicts of a step that is so much of the run.
func (w why) add(verdicts []policy.Verdict, percent float64) {
	for i := range verdicts {
		v := &verdicts[i]
		for j := 0; v.Size != nil && j < len(v.Size.Findings); j++ {
			f := &v.Size.Findings[j]
			w.findings.add(f.Component, Reason{About: string(f.Cause), Component: f.Component, Text: f.Text}, percent)
		}
		if len(v.Refusals) > 0 && v.Refusals[0].Code != action.Unconfirmed {
			w.refusals.add(string(v.Refusals[0].Code), Reason{About: v.Policy, Text: v.Refusals[0].Text}, percent)
		}
	}
}
