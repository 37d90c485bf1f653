package scheduler

import (
	"cmp"
	"strconv"
	"strings"
)

// CopyMark stands between a topology's first name and the number of its copy. A name that has it proves nothing.
const CopyMark = "-sv"

// TrialPrefix starts the name of a topology that `stormvane profile` runs.
const TrialPrefix = "stormvane-trial-"

// FirstName is the name that the topology had before a copy first replaced it. Costs, pauses and history go by it.
func (t *Topology) FirstName() string { return cmp.Or(t.CopyOf, t.Name) }

// CopyName is the name of a copy. The number must differ from copy to copy.
func (t *Topology) CopyName(number int) string {
	return t.FirstName() + CopyMark + strconv.Itoa(number)
}

// IsKin says whether the two are the same, or one is the copy that replaces the other.
func (t *Topology) IsKin(other *Topology) bool {
	return t.ID == other.ID || t.Replaces == other.ID || other.Replaces == t.ID
}

// IsTrial says whether the profiler submitted it. Such a one evicts nothing, and is killed once nobody watches it.
func (t *Topology) IsTrial() bool { return t.Settings.Trial && strings.HasPrefix(t.Name, TrialPrefix) }

// Find returns the topology with the id or name or, failing that, the latest copy of one with the name. It is nil if none runs.
func (s *Snapshot) Find(nameOrID string) (found *Topology) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if t.Name == nameOrID || t.ID == nameOrID {
			return t
		}
		if t.FirstName() == nameOrID && (found == nil || t.LaunchTimeSecs > found.LaunchTimeSecs) {
			found = t
		}
	}
	return found
}

// Rival returns another topology that goes by the same first name, or nil. That is so where the name was submitted
// again while a copy runs, and then both are likely to read the same input.
func (s *Snapshot) Rival(t *Topology) *Topology {
	for i := range s.Topologies {
		other := &s.Topologies[i]
		// Storm keeps names unique, so one of the two is a copy.
		if (t.CopyOf != "" || other.CopyOf != "") && other.FirstName() == t.FirstName() && !other.IsKin(t) {
			return other
		}
	}
	return nil
}
