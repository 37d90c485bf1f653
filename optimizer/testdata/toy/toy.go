// Package toy is a policy for tests. It gives each topology one more worker than it asks for, up to three.
package toy

import (
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Policy has the same mode everywhere.
type Policy scheduler.Mode

// Name implements [policy.Policy].
func (Policy) Name() string { return "toy" }

// Mode implements [policy.Policy].
func (p Policy) Mode(*settings.Control, *scheduler.Topology) scheduler.Mode { return scheduler.Mode(p) }

// Review implements [policy.Policy].
func (Policy) Review(r *policy.Review) (verdicts []policy.Verdict) {
	const most = 3
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		resize := state.Resize{From: t.Size(), To: t.Size()}
		resize.To.Workers++
		if resize.To.Workers > most {
			continue
		}
		reasons := []string{"More is more."}
		proposal := action.Proposal{
			Topology: t.ID, Change: action.Resize{Resize: resize}, Reasons: reasons, Confirmed: true,
		}
		advice := policy.Advice{Proposal: proposal, Summary: "Add a worker."}
		verdicts = append(verdicts, policy.Verdict{
			Topology: t, Time: r.Now, Reasons: reasons, Advice: []policy.Advice{advice},
		})
	}
	return verdicts
}
