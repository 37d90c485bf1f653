package simulation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/world"
)

// released has every key of the first manual. It stands for users' files, so neither it nor its reading may change.
const released = `version: 1
duration: 1000d
step: 10s
restart: 20s
wake: 7m
seed: 3
nodes:
  - {count: 2, cores: 4, slots: 2}
  - {cores: 0.5, slowdown: 3}
topology:
  name: orders
  workers: 2
  max_spout_pending: 500
  message_timeout: 1m
  delay: 5ms
  source: {kind: drop, partitions: 4}
  components:
    - {id: read, tasks: 4, cpu: 20us}
    - {id: parse, executors: 2, tasks: 16, cpu: 1ms, contention: 0.1, out_per_in: 1.5}
    - {id: store, cpu: 200us, blocked: 6ms, max_rate: 900, inputs: [{from: parse, grouping: fields, hot_share: 0.2}, {from: read}]}
settings:
  stormvane.power.idle.watts: 100
  topology.stormvane.scale.utilization: 0.6
  topology.stormvane.scale.fixed: [store]
load:
  steps: [{at: 0h, rate: 400}, {at: 6h, rate: 1e3}]
  scale: 2
  interpolation: linear
noise: {load: 0.05, measurements: 0.1}
stale:
  - {from: 14h, to: 14h20m}
policies: [fixed, rate, always-on, consolidate, consolidate-reactive]
expect:
  rate: {min_demand_met_percent: 99, min_saving_percent: 40, max_actions: 9}
  consolidate: {min_energy_saving_percent: 30, less_overloaded_than: consolidate-reactive}
`

func TestAReleasedScenarioReadsTheSame(t *testing.T) {
	s, err := Read(write(t, t.TempDir()+"/s.yaml", released), inputs)
	require.NoError(t, err)
	assert.Equal(t, world.Config{
		Nodes:    []world.Node{{Name: "n0", Cores: 4, Slots: 2}, {Name: "n1", Cores: 4, Slots: 2}, {Name: "n2", Cores: 0.5, Slots: 4, Slowdown: 3}},
		Settings: map[string]string{"stormvane.relocate": "off", "stormvane.consolidate": "off", "stormvane.power.idle.watts": "100"},
		Step:     10 * time.Second, Restart: 20 * time.Second, Wake: 7 * time.Minute, Seed: 3, LoadNoise: 0.05, MeasurementNoise: 0.1,
		Stale: []world.Period{{From: 14 * time.Hour, To: 14*time.Hour + 20*time.Minute}},
	}, s.cluster)
	assert.Equal(t, world.Topology{
		Name: "orders", Workers: 2, Pending: 500, MessageTimeout: time.Minute, Delay: 5 * time.Millisecond,
		Source: world.Source{Drops: true, Partitions: 4},
		Conf:   map[string]string{"topology.stormvane.scale.utilization": "0.6", "topology.stormvane.scale.fixed": `["store"]`},
		Components: []world.Component{
			{ID: "read", Tasks: 4, CPU: 20 * time.Microsecond},
			{ID: "parse", Executors: 2, Tasks: 16, CPU: time.Millisecond, Contention: 0.1, OutPerIn: 1.5, Inputs: []world.Input{{From: "read"}}},
			{
				ID: "store", CPU: 200 * time.Microsecond, Blocked: 6 * time.Millisecond, MaxRate: 900,
				Inputs: []world.Input{{From: "parse", Keyed: true, HotShare: 0.2}, {From: "read"}},
			},
		},
	}, s.topology)
	assert.Equal(t, 24000*time.Hour, s.duration)
	assert.Equal(t, []float64{800, 1400, 2000}, []float64{s.load.at(0), s.load.at(3 * time.Hour), s.load.at(9 * time.Hour)})
	assert.Equal(t, []int{5, 3, 2}, []int{len(s.policies), len(s.expected["rate"]), len(s.expected["consolidate"])})
}
