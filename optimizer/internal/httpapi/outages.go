package httpapi

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// outages are the hosts that have stopped showing signs of life.
type outages struct {
	// lost says since when Nimbus has not listed each, and is zero where that was before this optimizer.
	lost map[string]time.Time
	// silent has, for each of the others, the topologies of which a worker there has stopped reporting.
	silent map[string][]string
}

// outages is for the view of a Nimbus that leads. It leaves out what the admin or an action has brought about.
func (s *Server) outages(v action.View, rec *state.Record) outages {
	o := outages{lost: map[string]time.Time{}, silent: map[string][]string{}}
	maps.Copy(o.lost, s.History.Journal.LostHosts())
	for i := range v.Snapshot.Topologies {
		t := &v.Snapshot.Topologies[i]
		last := rec.LastAction(t.Name)
		for _, silence := range v.Measured(t).Silences {
			_, known := o.lost[silence.Host]
			if silence.Orphaned && !known {
				o.lost[silence.Host] = time.Time{}
			} else if !silence.Orphaned && (last == nil || !last.Open()) {
				o.silent[silence.Host] = append(o.silent[silence.Host], t.Name)
			}
		}
	}
	maps.DeleteFunc(o.lost, func(host string, _ time.Time) bool {
		drain, power := rec.Drain(host), rec.Host(host)
		return drain != nil && drain.Stage == state.Empty || power != nil && power.Stage != state.InUse
	})
	return o
}

// warnings has one for each kind, however many hosts have failed.
func (o outages) warnings() (warnings []string) {
	if len(o.lost) > 0 {
		warnings = append(warnings, fmt.Sprintf("Nimbus has lost the supervisor of %s. Check the machine, and start the "+
			"supervisor again. If it is gone for good, this warning ends within an hour.", some(slices.Collect(maps.Keys(o.lost)))))
	}
	if len(o.silent) > 0 {
		topologies := slices.Concat(slices.Collect(maps.Values(o.silent))...)
		warnings = append(warnings, fmt.Sprintf("Workers of %s have stopped reporting from %s. Check that the machine and "+
			"the workers are up, and that they reach Nimbus's host.", some(topologies), some(slices.Collect(maps.Keys(o.silent)))))
	}
	return warnings
}
