package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// Failure is a cluster on which a strategy fails.
type Failure struct {
	// Topology names the one that it failed to place.
	Topology string `json:"topology"`
	Problem  string `json:"problem"`
	// Answer is the workers that it returned, if any.
	Answer   []scheduler.NewWorker `json:"answer,omitempty"`
	Snapshot *scheduler.Snapshot   `json:"snapshot"`

	kind fault
}

// String describes the case in a few lines.
func (f *Failure) String() string {
	s := f.Snapshot
	lines := []string{
		fmt.Sprintf("In placing %s, %s.", f.Topology, f.Problem), "",
		fmt.Sprintf("The smallest failing case, under %s packing:", cmp.Or(s.Settings.Packing, scheduler.PackWorkers)),
	}
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimRight(fmt.Sprintf(format, args...), " "))
	}
	if least := s.Settings.MinWorkerCPUPercent; least > 0 {
		add("  a worker counts for at least %g%% CPU", least)
	}
	for n, sup := range s.Supervisors {
		add("  node %d: %s", n, compact(sup))
	}
	for _, t := range s.Topologies {
		add("  topology %s: requested workers %d, rebalancing %t, costs %t %s", t.Name, t.RequestedWorkers, t.Rebalancing, t.Costs != nil,
			compact(t.Settings))
		for _, c := range t.Components {
			add("    %s: %s", c.Kind, compact(c))
		}
		for _, w := range t.Running() {
			add("    running: %s", compact(w))
		}
	}
	if len(f.Answer) > 0 {
		add("Its answer:")
	}
	for _, w := range f.Answer {
		add("  a worker on node %d, with the counts %v", w.Node, w.Counts)
	}
	return strings.Join(lines, "\n")
}

type part interface {
	scheduler.Supervisor | scheduler.TopologySettings | scheduler.Component | scheduler.Worker | scheduler.Size | scheduler.Reading
}

// compact is the part as in a snapshot file, where what is unset is left out.
func compact[Part part](p Part) string {
	content, _ := json.Marshal(p) // A valid snapshot has only finite numbers.
	return strings.NewReplacer(`":`, " ", `"`, "", ",", ", ").Replace(string(content[1 : len(content)-1]))
}
