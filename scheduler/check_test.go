package scheduler_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func halfPlaced() *scheduler.Snapshot {
	s := ct.Cluster(2, 2)
	s.Topologies = []scheduler.Topology{ct.Chain("t", 2, 1, 2)}
	s.Topologies[0].Workers = []scheduler.Worker{ct.Worker("n0", 0, 1)}
	return s
}

func TestCheckNamesTheBrokenRule(t *testing.T) {
	starting := func(workers ...scheduler.Worker) scheduler.Decision { return scheduler.Decision{Start: workers} }
	for want, d := range map[string]scheduler.Decision{
		"n0:6700 is taken":       starting(ct.Worker("n0", 0, 2, 3)),
		"n1:6700 is taken":       starting(ct.Worker("n1", 0, 2), ct.Worker("n1", 0, 3)),
		"n9:6700 does not exist": starting(ct.Worker("n9", 0, 2, 3)),
		"n1:6705 does not exist": starting(ct.Worker("n1", 5, 2, 3)),
		"1-1 is unknown or":      starting(ct.Worker("n1", 0, 1, 2, 3)),
		"have no worker":         starting(ct.Worker("n1", 0, 2)),
		"no action":              {Stop: []scheduler.Stop{{Slot: ct.Worker("n0", 0).Slot}}, Waiting: 3},
	} {
		d.Topology = "t"
		assert.ErrorContains(t, scheduler.Check(halfPlaced(), &scheduler.Plan{Decisions: []scheduler.Decision{d}}), want)
	}
}

func TestRoundRefusesAContradictorySnapshot(t *testing.T) {
	for want, spoil := range map[string]func(*scheduler.Snapshot){
		`supervisor "n0": its id appears twice`: func(s *scheduler.Snapshot) { s.Supervisors[1].ID = "n0" },
		"port 6700 appears twice":               func(s *scheduler.Snapshot) { s.Supervisors[0].Ports = []int{6700, 1, 6700} },
		"NaN is not an amount":                  func(s *scheduler.Snapshot) { s.Supervisors[0].CPUPercent = math.NaN() },
		`grouping "x"`:                          func(s *scheduler.Snapshot) { s.Topologies[0].Components[1].Inputs[0].Grouping = "x" },
		`packing "tight"`:                       func(s *scheduler.Snapshot) { s.Settings.Packing = "tight" },
		"9-9 in n0:6700 is unknown":             func(s *scheduler.Snapshot) { s.Topologies[0].Workers[0] = ct.Worker("n0", 0, 9) },
		"holds two workers": func(s *scheduler.Snapshot) {
			s.Topologies[0].Workers = append(s.Topologies[0].Workers, ct.Worker("n0", 0, 2))
		},
	} {
		s := halfPlaced()
		spoil(s)
		_, err := newRound().Run(s)
		assert.ErrorContains(t, err, want)
	}
}
