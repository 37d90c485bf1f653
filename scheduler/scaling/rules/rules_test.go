package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestEachRule(t *testing.T) {
	flat := []float64{100, 100, 100, 100}
	for name, c := range map[string]struct {
		rates      []float64
		capacities [2]float64
		bolts      int
		want       string
	}{
		"three flat readings grow every busy bolt":     {flat, [2]float64{0.9, 0.81}, 2, "c1 2 → 3, c2 2 → 3"},
		"two are too few":                              {flat[1:], [2]float64{0.9, 0.9}, 2, "the same size"},
		"a rise of over 5% takes one off":              {[]float64{100, 100, 100, 106, 106}, [2]float64{0.9, 0.9}, 2, "the same size"},
		"a small rise and a large fall both count":     {[]float64{100, 104, 100, 97}, [2]float64{0.9, 0.1}, 2, "c1 2 → 3"},
		"a fall of under 2% counts as nothing":         {[]float64{100, 99, 98, 97}, [2]float64{0.9, 0.1}, 2, "the same size"},
		"executors beyond the cores get a worker":      {flat, [2]float64{0.9, 0.9}, 3, "c1 3 → 4, c2 3 → 4, workers 2 → 3"},
		"idle bolts give up a worker":                  {flat, [2]float64{0.3, 0.2}, 2, "workers 2 → 1"},
		"bolts that are neither get a worker":          {flat, [2]float64{0.4, 0.3}, 2, "workers 2 → 3"},
		"a topology that meets its target stays still": {[]float64{100, 100, 100, 100, 200}, [2]float64{1, 1}, 2, "the same size"},
	} {
		topology := ct.Chain("t", 2, 1, c.bolts, c.bolts)
		s := &scheduler.Sizing{Topology: &topology, Supervisors: ct.Cluster(2, 4).Supervisors, Demand: 200}
		s.Tuning.Rules = scheduler.RuleTuning{Rise: 0.05, Fall: 0.02, Severity: 2, Capacity: 0.8, IdleCapacity: 0.6}
		for _, rate := range c.rates {
			s.Readings = append(s.Readings, scheduler.Reading{Rate: rate, Components: []scheduler.ComponentReading{
				{}, {MeanCapacity: c.capacities[0], MaxCapacity: c.capacities[0]}, {MeanCapacity: c.capacities[1], MaxCapacity: c.capacities[1]},
			}})
		}
		answer, err := Scaler{}.Scale(s)
		require.NoError(t, err)
		assert.Equal(t, c.want, answer.Size.Changes(topology.Size()), name)
	}
}
