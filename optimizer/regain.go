package optimizer

import (
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// addedWorkers tells a regain from a relocation, which adds none.
func addedWorkers(p scheduler.Proposal) int {
	if p.Rearrangement == nil {
		return 0
	}
	return max(0, len(p.Rearrangement.To)-len(p.Rearrangement.From))
}

// pathOf is how a relocation or a regain is guarded and started.
func pathOf(p scheduler.Proposal) (guard, starter) {
	if addedWorkers(p) > 0 {
		return actions.Round.RegainRefusal, func(r actions.Round, rec *record.Record) bool {
			return r.StartRegain(rec, improve.RegainName, p)
		}
	}
	return actions.Round.Refusal, func(r actions.Round, rec *record.Record) bool {
		return r.Start(rec, improve.Name, p)
	}
}

// withGivenUp starts the reasons with why a topology is not offered the workers that it lacks, if that was given up.
func withGivenUp(rec *record.Record, t *scheduler.Topology, reasons []string) []string {
	givenUp := actions.RegainGivenUp(rec, t)
	if givenUp == "" {
		return reasons
	}
	return append([]string{givenUp}, reasons...)
}
