package optimizer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/scheduler"
)

// warningsAbout names what topologies ask for and do not get, with one sentence for each thing, and crash loops.
func warningsAbout(v action.View) []string {
	s, names := v.Snapshot, map[string][]string{}
	for i := 0; i < len(s.Topologies) && v.PlacedBy == ""; i++ {
		for _, complaint := range complaints(&s.Topologies[i], s.Settings.Packing) {
			names[complaint] = append(names[complaint], s.Topologies[i].Name)
		}
	}
	var warnings []string
	for _, complaint := range slices.Sorted(maps.Keys(names)) {
		const shown = 3
		some := names[complaint]
		warnings = append(warnings, fmt.Sprintf("%d of %d topologies (such as %s) %s",
			len(some), len(s.Topologies), strings.Join(some[:min(len(some), shown)], ", "), complaint))
	}
	for i := range s.Topologies {
		for _, host := range v.Measured(&s.Topologies[i]).CrashLoops {
			warnings = append(warnings, crashLoop(s.Topologies[i].Name, host))
		}
	}
	return warnings
}

// complaints finish a sentence that starts with the topologies.
func complaints(t *scheduler.Topology, packing scheduler.Packing) (found []string) {
	for _, key := range t.Settings.Unhonoured {
		found = append(found, "set "+key+", which Stormvane does not honour.")
	}
	declares := slices.ContainsFunc(t.Components,
		func(c scheduler.Component) bool { return c.Request.DeclaredCPU || c.Request.DeclaredMemory })
	if packing == scheduler.PackResources {
		if !declares && t.RequestedWorkers > 1 {
			found = append(found, "set topology.workers and declare no resources, as if for Storm's default "+
				"scheduler. Under resources packing, the number of workers follows from the default requests.")
		}
		return found
	}
	if declares && t.RequestedWorkers == 1 && t.ExecutorCount() > 1 {
		found = append(found, "declare resources and leave topology.workers at 1, as if for the "+
			"ResourceAwareScheduler. Under workers packing each gets one worker, whatever it declares.")
	}
	for key, used := range map[string]bool{
		"topology.ras.one.executor.per.worker":  t.Settings.OneExecutorPerWorker,
		"topology.ras.one.component.per.worker": t.Settings.OneComponentPerWorker,
		"topology.ras.constraints or topology.spread.components": slices.ContainsFunc(t.Components,
			func(c scheduler.Component) bool {
				return len(c.Rules.Incompatible) > 0 || c.Rules.MaxPerNode > 0
			}),
		"generic resources": slices.ContainsFunc(t.Components,
			func(c scheduler.Component) bool { return len(c.Request.Generic) > 0 }),
	} {
		if used {
			found = append(found, "set "+key+", which only resources packing honours.")
		}
	}
	return found
}

func crashLoop(topology, host string) string {
	return fmt.Sprintf("A worker of %s keeps crashing on %s: see its log under workers-artifacts there.",
		topology, host)
}

// markDuplicates tells the owners, in Storm's UI, of a copy that runs beside a new topology of its first name.
// It returns the same for the admin.
func markDuplicates(v action.View) (warnings []string) {
	s := v.Snapshot
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if t.CopyOf == "" || s.Rival(t) == nil {
			continue
		}
		text := v.Duplicate(t).Text
		for _, each := range []*scheduler.Topology{t, s.Rival(t)} {
			each.Settings.Problems = append(slices.Clip(each.Settings.Problems), text)
		}
		warnings = append(warnings, text)
	}
	return warnings
}
