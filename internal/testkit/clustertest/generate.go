package clustertest

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/scheduler"
)

// Seeded is a TestMain that makes property tests repeatable. Passing -rapid.seed=0 explores new cases.
func Seeded(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// Generate draws a small cluster of unequal supervisors, with topologies that have no workers yet.
func Generate(t *rapid.T) *scheduler.Snapshot {
	s := Cluster(rapid.IntRange(0, 6).Draw(t, "supervisors"), 4)
	s.Settings.Seed = rapid.Uint64().Draw(t, "seed")
	s.Settings.Evaluations = rapid.IntRange(1, 300).Draw(t, "evaluations")
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		sup.Ports = sup.Ports[:rapid.IntRange(0, 4).Draw(t, "slots")]
		sup.CPUPercent = rapid.SampledFrom([]float64{400, 100, 600, 0}).Draw(t, "cpu")
		listed := rapid.IntRange(0, 7).Draw(t, "listed")
		sup.Blacklisted, sup.Greylisted = listed == 7, listed == 6
	}
	for i := range rapid.IntRange(1, 4).Draw(t, "topologies") {
		executors := rapid.SliceOfN(rapid.IntRange(0, 6), 1, 4).Draw(t, "executors")
		topology := Chain(fmt.Sprint("t", i), rapid.IntRange(1, 5).Draw(t, "workers"), executors...)
		AddComponent(&topology, scheduler.AckerID, scheduler.System, rapid.IntRange(0, 3).Draw(t, "ackers"))
		s.Topologies = append(s.Topologies, topology)
	}
	return s
}
