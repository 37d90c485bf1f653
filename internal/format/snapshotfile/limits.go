package snapshotfile

import (
	"fmt"

	"github.com/stormvane/stormvane/internal/format/jsondoc"
	"github.com/stormvane/stormvane/scheduler"
)

// The limits are about ten times what a cluster of a thousand nodes needs.
const (
	// MostMB bounds a file's size.
	MostMB = 64
	// mostTasks bounds a topology's task ids, by which tables are indexed.
	mostTasks = 1_000_000
	// mostComponents is for one topology, whose placement takes memory by their square.
	mostComponents = 2000
	mostParts      = 200_000
)

var limits = jsondoc.Limits{Values: 4_000_000, Entries: map[string]int{
	"supervisors": 20_000, "topologies": 20_000, "executors": 1_000_000,
	"components": mostParts, "inputs": mostParts, "streams": mostParts, "shared": mostParts,
	"workers": mostParts, "previous": mostParts, "from": mostParts, "to": mostParts,
	"moves": mostParts, "rearrangements": mostParts, "holds": mostParts,
}}

func checkSize(t *scheduler.Topology) error {
	if len(t.Components) > mostComponents {
		return fmt.Errorf("topology %.60q is beyond the limit of %d components", t.ID, mostComponents)
	}
	for i := range t.Components {
		for _, e := range t.Components[i].Executors {
			if e.LastTask > mostTasks {
				return fmt.Errorf("topology %.60q: executor %s is beyond the limit of %d tasks", t.ID, e, mostTasks)
			}
		}
	}
	return nil
}
