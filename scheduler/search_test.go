package scheduler_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// planted deals a topology's executors to workers at random, and makes each node just a little larger than they need.
func planted(seed uint64) *scheduler.Snapshot {
	const slack = 1.05
	r := rand.New(rand.NewPCG(seed, 0))
	slots, executors := 1+r.IntN(3), make([]int, 2+r.IntN(4))
	s := cluster(scheduler.PackResources, 2+r.IntN(4), slots)
	for c := range executors {
		executors[c] = 1 + r.IntN(10)
	}
	topology := ct.Chain("t", 1, executors...)
	for n := range s.Supervisors {
		s.Supervisors[n].CPUPercent, s.Supervisors[n].MemoryMB = 0, 0
	}
	heapMB := make([]float64, len(s.Supervisors)*slots)
	for c := range topology.Components {
		request := &topology.Components[c].Request
		request.CPUPercent, request.OnHeapMB = float64(10*(1+r.IntN(10))), float64(int(128)<<r.IntN(5))
		for range executors[c] {
			w := r.IntN(len(heapMB))
			heapMB[w] += request.OnHeapMB
			s.Supervisors[w/slots].CPUPercent += slack * request.CPUPercent
			s.Supervisors[w/slots].MemoryMB += slack * request.OnHeapMB
			topology.Settings.MaxHeapMB = max(topology.Settings.MaxHeapMB, heapMB[w])
		}
	}
	s.Topologies = []scheduler.Topology{topology}
	return s
}

func TestWhatFitsTightlyRuns(t *testing.T) {
	var waiting []uint64
	for seed := range uint64(300) {
		s := planted(seed)
		s.Settings.Evaluations = 1
		if run(t, s).Decisions[0].Waiting > 0 {
			waiting = append(waiting, seed)
		}
	}
	assert.Empty(t, waiting)
}

func TestASearchGivesTheSamePlanEachTime(t *testing.T) {
	for seed := range uint64(20) {
		first := run(t, planted(seed))
		assert.Equal(t, first, run(t, planted(seed)))
	}
}

// BenchmarkHopelessTopology is a round on 1,300 nodes, by what rules the topology out.
func BenchmarkHopelessTopology(b *testing.B) {
	for name, c := range map[string]struct {
		executors  []int
		cpuPercent []float64
	}{
		"a sum":          {[]int{1500, 1500}, []float64{210, 210}},
		"a count":        {[]int{700, 700}, []float64{210, 210}},
		"a whole search": {[]int{700, 1300}, []float64{300, 150}},
	} {
		s, topology := cluster(scheduler.PackResources, 1300, 4), ct.Chain("t", 1, c.executors...)
		for i := range topology.Components {
			topology.Components[i].Request.CPUPercent = c.cpuPercent[i]
		}
		s.Topologies = []scheduler.Topology{topology}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				plan, err := newRound().Run(s)
				if err != nil || plan.Decisions[0].Waiting == 0 {
					b.Fatal("it should wait", err)
				}
			}
		})
	}
}
