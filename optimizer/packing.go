package optimizer

import (
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// packingWarnings names topologies that look written for the other kind of packing.
func packingWarnings(s *scheduler.Snapshot) []string {
	var names []string
	for i := range s.Topologies {
		if t := &s.Topologies[i]; leavesWorkersToScheduler(t) {
			names = append(names, t.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	const shown = 3
	return []string{fmt.Sprintf("%d of %d topologies (such as %s) declare resources and leave topology.workers at 1, "+
		"as if for the ResourceAwareScheduler. Under workers packing each gets one worker, whatever it declares.",
		len(names), len(s.Topologies), strings.Join(names[:min(len(names), shown)], ", "))}
}

func leavesWorkersToScheduler(t *scheduler.Topology) bool {
	for i := range t.Components {
		if r := &t.Components[i].Request; r.DeclaredCPU || r.DeclaredMemory {
			return t.RequestedWorkers == 1 && t.ExecutorCount() > 1
		}
	}
	return false
}
