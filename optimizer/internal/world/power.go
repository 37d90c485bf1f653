package world

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// The commands that the world carries out, as settings name them.
const (
	ReleaseCommand = `["release", "` + settings.HostMark + `"]`
	WakeCommand    = `["wake", "` + settings.HostMark + `"]`
)

// PowerFaults are what goes wrong with those.
type PowerFaults struct {
	// Release and Wake are what the commands fail with. With Deaf, they have no effect, whether they fail or not.
	Release, Wake error
	Deaf          bool
}

// NodeSample is the truth about a node's last step.
type NodeSample struct {
	Name string
	// On includes starting up.
	On bool
	// Busy is the share of its cores that worked. Wanted is the share that the offered load would have taken, and may be above 1.
	Busy, Wanted float64
}

// Nodes describes the last step.
func (w *World) Nodes() []NodeSample {
	samples := make([]NodeSample, len(w.nodes))
	for i, n := range w.nodes {
		samples[i] = NodeSample{Name: n.Name, On: !n.off, Busy: n.usedCores / n.Cores, Wanted: n.wantedCores / n.Cores}
	}
	return samples
}

// Commands lists those that were run, such as "release n3".
func (w *World) Commands() []string { return w.commands }

// command fails a run that releases a node with a worker, which no test may overlook.
func (w *World) command(words []string) error {
	i := slices.IndexFunc(w.nodes, func(n *node) bool { return len(words) == 2 && n.Name == words[1] })
	if i < 0 {
		return fmt.Errorf("%q names no node", words)
	}
	n, faults := w.nodes[i], &w.Faults.Power
	if w.commands = append(w.commands, words[0]+" "+n.Name); words[0] == "wake" {
		if n.off && !faults.Deaf {
			n.off, n.listed = false, w.now.Add(w.config.Wake)
		}
		return faults.Wake
	}
	for _, t := range w.topologies {
		if slices.ContainsFunc(t.processes, func(p *process) bool { return p.node == n }) {
			w.harm = fmt.Errorf("%s was released with a worker of %s", n.Name, t.Name)
		}
	}
	n.off = n.off || !faults.Deaf
	return faults.Release
}

func (w *World) listed() []scheduler.Supervisor {
	supervisors := make([]scheduler.Supervisor, 0, len(w.nodes))
	for i, n := range w.nodes {
		if !n.off && !w.now.Before(n.listed) {
			supervisors = append(supervisors, w.supervisors[i])
		}
	}
	return supervisors
}

// power is a node's state.
type power struct {
	off bool
	// listed is when its supervisor joins.
	listed                 time.Time
	usedCores, wantedCores float64
}
