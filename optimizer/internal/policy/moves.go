package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/action"
)

// MoveAdvice lacks only its benefit, and whether it is confirmed.
func (r *Review) MoveAdvice(m action.Move, reasons []string) Advice {
	return Advice{
		Proposal: action.Proposal{Topology: m.Topology, Change: m, Reasons: reasons},
		Gain:     m.Gain, Restarts: len(m.From),
		Summary: fmt.Sprintf("Place the executors of %s anew, on %s.",
			Some(r.Snapshot.Addresses(m.From)), Some(r.Snapshot.Hosts(m.To))),
	}
}

// Some names the first few.
func Some(names []string) string {
	const most = 4
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
