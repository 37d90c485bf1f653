package sim

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// MaxWorkers is the owner's word that a topology may have several.
const MaxWorkers = "topology.stormvane.scale.max.workers"

const ms = time.Millisecond

// Advising leaves every policy at its default.
func Advising(c *world.Config) { c.Settings = Conf{} }

// BriefSearches still find [Lopsided]'s best placement. They are for tests of what becomes of that, whose time
// would otherwise go to searching.
func BriefSearches(c *world.Config) { c.Settings["stormvane.evaluations"] = "200" }

// With adjusts the options of each optimizer, after what does so already.
func With(adjust func(*optimizer.Options)) func(*world.Config) {
	return func(c *world.Config) {
		earlier := c.Options
		c.Options = func(o *optimizer.Options) {
			if earlier != nil {
				earlier(o)
			}
			adjust(o)
		}
	}
}

// Pin is for [world.World.OnRequest].
func Pin(r *exchange.Request) { r.Topologies[0].Settings.Pinned = true }

// Pipeline has a spout, and a bolt named work that blocks for 10 ms: 100 tuples a second for each executor.
func Pipeline(executors, tasks int) world.Topology {
	return world.Topology{
		Name: "t", Workers: 1, Pending: 500, Delay: 5 * ms, Source: world.Source{Partitions: 6},
		Conf: Conf{MaxWorkers: "64"},
		Components: world.Chain(
			world.Component{ID: "read", CPU: 20 * time.Microsecond},
			world.Component{ID: "work", Executors: executors, Tasks: tasks, CPU: ms / 10, Blocked: 10*ms - ms/10},
		),
	}
}

// Add submits a pipeline that has too few executors, once it has input.
func (s *Sim) Add(name string, own Conf) *world.Job {
	topology := Pipeline(2, 8)
	topology.Name, topology.Conf = name, own
	job, err := s.Submit(topology)
	require.NoError(s.T, err)
	return job
}

// AtItsCeiling needs more executors than it has tasks, and has its owner's word.
func AtItsCeiling(t *testing.T, mode string, adjust ...func(*world.Config)) *Sim {
	topology := Pipeline(2, 2)
	topology.Conf = Conf{"topology.stormvane.replace.consent": "true", "topology.stormvane.replace.mode": mode}
	return New(t, topology, 260, adjust...)
}

// Consolidating has so many nodes of one core, which are released and woken.
func Consolidating(nodes int, more Conf) func(*world.Config) {
	return func(c *world.Config) {
		c.Nodes, c.Step, c.Wake = world.Nodes(nodes, 1, 8), 30*time.Second, 5*time.Minute
		c.Settings = Conf{
			"stormvane.autoscale": "off", "stormvane.consolidate": "act", "stormvane.consolidate.spare.nodes": "0",
			settings.KeyRelease: world.ReleaseCommand, settings.KeyWake: world.WakeCommand,
		}
		maps.Copy(c.Settings, more)
	}
}

// Burner takes a core for each thousand tuples a second, spread evenly over its workers.
func Burner(name string, workers int) world.Topology {
	return world.Topology{Name: name, Workers: workers, Pending: 500, Delay: ms, Conf: Conf{}, Components: world.Chain(
		world.Component{ID: "read", Executors: workers, CPU: ms / 100},
		world.Component{ID: "burn", Executors: workers, CPU: ms - ms/100},
	)}
}

// Quiet has four workers, for which one node of the four is enough.
func Quiet(t *testing.T, more Conf) *Sim { return New(t, Burner("t", 4), 200, Consolidating(4, more)) }

// Stored has a data folder, the strategies of [Round], workers that start at once, and no autoscaler.
func Stored(t *testing.T, topology world.Topology, rate float64, adjust ...func(*world.Config)) *Sim {
	dir := t.TempDir()
	stored := func(c *world.Config) {
		c.Start, c.Restart = time.Date(2026, 1, 1, 2, 50, 0, 0, time.UTC), 0
		c.Settings = Conf{"stormvane.autoscale": "off"}
		c.Options = func(o *optimizer.Options) { o.Round, o.DataDir = Round, dir }
	}
	s := New(t, topology, rate, append([]func(*world.Config){stored}, adjust...)...)
	s.Dir = dir
	return s
}

// Dealt has so many workers, dealt evenly over three nodes of four slots, and has had a round.
func Dealt(t *testing.T, workers int, adjust ...func(*world.Config)) *Sim {
	spout := world.Component{ID: "c0", Executors: workers, CPU: ms / 100}
	s := Stored(t, world.Topology{Name: "t", Workers: workers, Components: world.Chain(spout)}, 100, adjust...)
	var dealt []scheduler.Worker
	for w := range workers {
		dealt = append(dealt, ct.Worker(fmt.Sprint("n", w%3), w/3, 1+w, 1+workers+w))
	}
	s.Assign("t", dealt...)
	s.Step()
	return s
}

// Heavy has two workers. Its ackers are the tasks 1 and 2, the spout c0 is 3 and 4, and the heavy bolt c1 is 5 to 8.
func Heavy() world.Topology {
	components := world.Chain(
		world.Component{ID: "c0", Executors: 2, CPU: 5 * time.Microsecond},
		world.Component{ID: "c1", Executors: 4, CPU: ms, Inputs: []world.Input{{From: "c0", Keyed: true}}},
	)
	source := world.Source{Drops: true}
	return world.Topology{Name: "t", Workers: 2, Pending: 500, Source: source, Components: components}
}

// Lopsided has a node of one core and one of three, which share [Heavy]'s bolt equally: half of what they could do.
// Its input has no end, and relocation is in that mode.
func Lopsided(t *testing.T, mode string, adjust ...func(*world.Config)) *Sim {
	lopsided := func(c *world.Config) {
		c.Nodes = []world.Node{{Name: "n0", Cores: 1, Slots: 4}, {Name: "n1", Cores: 3, Slots: 4}}
		c.Settings["stormvane.relocate"] = mode
	}
	s := Stored(t, Heavy(), 1e6, append([]func(*world.Config){lopsided}, adjust...)...)
	s.Assign("t", ct.Worker("n0", 0, 1, 3, 5, 6), ct.Worker("n1", 0, 2, 4, 7, 8))
	return s
}
