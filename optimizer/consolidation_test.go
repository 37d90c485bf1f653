package optimizer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func consolidating(nodes int, more conf) func(*world.Config) {
	return func(c *world.Config) {
		c.Nodes, c.Step, c.Wake = world.Nodes(nodes, 1, 8), 30*time.Second, 5*time.Minute
		c.Settings = conf{
			"stormvane.autoscale": "off", "stormvane.consolidate": "act", "stormvane.consolidate.spare.nodes": "0",
			settings.KeyRelease: world.ReleaseCommand, settings.KeyWake: world.WakeCommand,
		}
		maps.Copy(c.Settings, more)
	}
}

// burner takes a core for each thousand tuples a second, spread evenly over its workers.
func burner(name string, workers int) world.Topology {
	return world.Topology{Name: name, Workers: workers, Pending: 500, Delay: ms, Conf: conf{}, Components: world.Chain(
		world.Component{ID: "read", Executors: workers, CPU: ms / 100}, world.Component{ID: "burn", Executors: workers, CPU: ms - ms/100},
	)}
}

func get[View api.View](s *sim, path string) (view View) {
	code, text := s.call(http.MethodGet, path, nil)
	require.Equal(s.t, http.StatusOK, code, text)
	require.NoError(s.t, json.Unmarshal([]byte(text), &view))
	return view
}

func (s *sim) nodeReasons() string {
	return strings.Join(get[api.Consolidation](s, "nodes").Reasons, "\n")
}

func (s *sim) nodesOn() (on int, busiest float64) {
	for _, n := range s.Nodes() {
		if busiest = max(busiest, n.Wanted); n.On {
			on++
		}
	}
	return on, busiest
}

func (s *sim) requireNodes(want int) {
	s.t.Helper()
	on, busiest := s.nodesOn()
	require.Equal(s.t, want, on, "%s\n%s\n%s", s.Commands(), s.nodeReasons(), s.trail())
	require.LessOrEqual(s.t, busiest, 0.9, s.nodeReasons())
}

func TestEighteenNodesWithOneOverloadedAndTwoSurplusEndOnSixteen(t *testing.T) {
	s := newSim(t, burner("t", 1), 0, consolidating(18, conf{"stormvane.consolidate": "advise", "stormvane.consolidate.spare.nodes": "1"}))
	jobs := []*world.Job{s.Job}
	for i := 1; i < 3*18; i++ {
		job, err := s.Submit(burner(fmt.Sprint("t", i), 1))
		require.NoError(t, err)
		jobs = append(jobs, job)
	}
	s.step()
	for _, job := range jobs {
		rate, special := map[string]float64{"n4": 320, "n9": 50, "n15": 70}[job.Current().Workers[0].Supervisor]
		if job.SetRate(rate); !special {
			job.SetRate(150)
		}
	}
	s.run(time.Hour)
	classes := map[api.NodeClass]int{}
	for _, n := range get[api.Consolidation](s, "nodes").Nodes {
		classes[n.Class]++
	}
	require.Equal(t, map[api.NodeClass]int{api.Overloaded: 1, api.Surplus: 2, api.Normal: 15}, classes)
	assert.Contains(t, s.nodeReasons(), "It is only advice")
	assert.True(t, get[api.Status](s, "status").ConsolidationAdvised)
	require.Empty(t, s.trail())

	s.Set("stormvane.consolidate", "act")
	s.run(2 * time.Hour)
	s.requireNodes(16)
	assert.ElementsMatch(t, []string{"release n9", "release n15"}, s.Commands())
	steps := len(s.steps)
	s.run(6 * time.Hour)
	assert.Len(t, s.steps, steps, "it stays still")

	energy := get[api.Energy](s, "energy")
	assert.InDelta(t, 2*100*7.5, energy.Total.ModelledSavedWh, 100)
	assert.InDelta(t, 16*100+100*(15*0.45+0.96+0.15+0.21), energy.Total.Watts, 5)
	assert.Zero(t, energy.Total.MeasuredWh)
	var ofTopologies float64
	for _, use := range energy.Topologies {
		ofTopologies += use.Watts
	}
	assert.InDelta(t, energy.Total.Watts, ofTopologies, 1)
}

// quiet has four workers, for which one node of the four is enough.
func quiet(t *testing.T, more conf) *sim {
	return newSim(t, burner("t", 4), 200, consolidating(4, more))
}

func TestNodesFollowTheLoadDownAndUpAcrossCrashes(t *testing.T) {
	for _, crashEvery := range []int{math.MaxInt, 47} {
		s := quiet(t, nil)
		run := func(d time.Duration) {
			for i := range int(d / (30 * time.Second)) {
				if s.step(); i%crashEvery == crashEvery-1 {
					s.Crash()
				}
			}
		}
		run(4 * time.Hour)
		s.requireNodes(1)
		s.SetRate(2800)
		run(2 * time.Hour)
		s.requireNodes(4)
		assert.Zero(t, s.Last().Backlog)
	}
}

func TestForecastWakesNodesBeforeARise(t *testing.T) {
	overloaded := map[string]int{}
	for _, enabled := range []string{"true", "false"} {
		s := newSim(t, burner("t", 12), 0, consolidating(6, conf{"stormvane.forecast.enabled": enabled}))
		s.SetLoad(func(at time.Duration) float64 { return min(4500, max(400, 400+(at-4*time.Hour).Minutes()*40)) })
		for s.Elapsed() < 7*time.Hour {
			s.step()
			if _, busiest := s.nodesOn(); busiest > 0.9 {
				overloaded[enabled]++
			}
		}
		s.requireNodes(6)
	}
	assert.Less(t, 2*overloaded["true"], overloaded["false"], overloaded)
}

func TestGuardsKeepHostsOnAndSayWhy(t *testing.T) {
	for reason, c := range map[string]struct {
		settings conf
		nodes    int
	}{
		"without the reserve": {conf{"stormvane.consolidate.spare.nodes": "2"}, 3},
		"it runs Nimbus or ZooKeeper": {
			conf{"nimbus.seeds": `["n0.example.com"]`, "storm.zookeeper.servers": `["n1"]`, "stormvane.consolidate.keep": "n2"}, 3,
		},
		"disruption budget":                    {conf{"stormvane.consolidate.max.restarts.per.hour": "1"}, 4},
		"pays only after":                      {conf{"stormvane.consolidate.restart.cost.secs": "3600"}, 4},
		"no commands to release and wake":      {conf{settings.KeyWake: ""}, 4},
		"waits for the freeze window":          {conf{"stormvane.freeze": "Mon-Sun"}, 4},
		"stormvane.consolidate is off":         {conf{"stormvane.consolidate": "false"}, 4},
		"see stormvane.consolidate.max.nodes.": {conf{"stormvane.consolidate.max.nodes.percent": "0"}, 4},
	} {
		s := quiet(t, c.settings)
		s.run(3 * time.Hour)
		s.requireNodes(c.nodes)
		assert.Contains(t, s.nodeReasons(), reason)
	}
}

func TestHardRulesAndPinsAreKept(t *testing.T) {
	for key, c := range map[string]struct {
		value string
		nodes int
	}{"pinned": {"true", 4}, "max.workers.per.host": {"2", 2}, "distribution": {"spread", 4}} {
		topology := burner("t", 4)
		topology.Conf["topology.stormvane."+key] = c.value
		s := newSim(t, topology, 200, consolidating(4, nil))
		s.run(3 * time.Hour)
		s.requireNodes(c.nodes)
	}
}

func TestUnknownLoadAndAPauseReleaseNothing(t *testing.T) {
	s := quiet(t, nil)
	s.Silence(2 * time.Hour)
	s.run(2 * time.Hour)
	assert.Equal(t, api.Unknown, get[api.Consolidation](s, "nodes").Nodes[0].Class)
	s.post("pause", nil)
	s.run(2 * time.Hour)
	assert.Empty(t, s.Commands())
	assert.Empty(t, s.trail())
}

func TestNewTopologyWaitsForTheNodesThatItsWorkersNeed(t *testing.T) {
	s := quiet(t, nil)
	s.run(3 * time.Hour)
	large, err := s.Submit(burner("large", 14))
	require.NoError(t, err)
	s.run(2 * time.Minute)
	assert.Contains(t, get[api.Explanation](s, "topologies/large").Status, "wait while released nodes are woken")
	s.run(8 * time.Minute)
	assert.Len(t, large.Current().Workers, 14)
	s.requireNodes(3)
}

func TestFailingCommandsLoseNoCapacitySilently(t *testing.T) {
	warned := func(s *sim, text string) {
		t.Helper()
		for end := s.Elapsed() + 2*time.Hour; !strings.Contains(strings.Join(s.Warnings(), "\n"), text); s.step() {
			require.Less(t, s.Elapsed(), end, "no warning has %q: %v", text, s.Warnings())
		}
	}
	t.Run("a release that fails, or does nothing, leaves the host in use", func(t *testing.T) {
		for text, failure := range map[string]error{"The release command failed: refused": errors.New("refused"), "but Nimbus still lists it": nil} {
			s := quiet(t, nil)
			s.Faults.Power = world.PowerFaults{Release: failure, Deaf: true}
			warned(s, text)
			s.run(6 * time.Hour)
			assert.Less(t, len(s.Commands()), 12, "each host is tried ever more rarely")
			s.SetRate(3400)
			s.run(time.Hour)
			s.requireNodes(4)
		}
	})
	t.Run("a host that goes away after a failed release is woken", func(t *testing.T) {
		s := quiet(t, nil)
		s.Faults.Power.Release = errors.New("it did not end")
		warned(s, "The release command failed")
		s.run(2 * time.Minute)
		assert.Equal(t, strings.Replace(s.Commands()[0], "release", "wake", 1), s.Commands()[1])
	})
	t.Run("a wake that fails, or does nothing, is tried again", func(t *testing.T) {
		for text, failure := range map[string]error{"The wake command failed: refused": errors.New("refused"), "Nimbus does not list it after": nil} {
			s := quiet(t, nil)
			s.run(3 * time.Hour)
			s.Faults.Power = world.PowerFaults{Wake: failure, Deaf: true}
			s.SetRate(2800)
			warned(s, text)
			s.Faults.Power = world.PowerFaults{}
			s.run(2 * time.Hour)
			s.requireNodes(4)
			assert.Empty(t, s.Warnings())
		}
	})
}

func TestLeavingActWakesEveryHost(t *testing.T) {
	s := quiet(t, nil)
	s.run(3 * time.Hour)
	s.Set("stormvane.consolidate", "off")
	s.run(2 * time.Hour)
	s.requireNodes(4)
	assert.NotContains(t, s.Record(), "hosts")
}

func TestAnySteadyLoadComesToRestWithoutOverload(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		workers := rapid.IntRange(2, 6).Draw(r, "workers")
		spare := conf{"stormvane.consolidate.spare.nodes": fmt.Sprint(rapid.IntRange(0, 1).Draw(r, "spare"))}
		s := newSim(t, burner("t", workers), 0, consolidating(3, spare),
			func(c *world.Config) { c.Step, c.LoadNoise, c.MeasurementNoise = 2*time.Minute, 0.02, 0.02 })
		for range 2 {
			s.SetRate(rapid.Float64Range(10, 1500).Draw(r, "rate"))
			s.run(2 * time.Hour)
		}
		before := slices.Concat(s.steps, s.Commands())
		s.run(3 * time.Hour)
		// Noise may tip a load that lies on a threshold, once.
		require.LessOrEqual(r, len(s.steps)+len(s.Commands())-len(before), 4, "%s\n%s", s.trail(), s.Commands())
		_, busiest := s.nodesOn()
		require.Less(r, busiest, 0.97)
	})
}

func TestAutoscalerGrowsBeforeADailyRise(t *testing.T) {
	short := map[string]int{}
	for _, enabled := range []string{"true", "false"} {
		s := newSim(t, pipeline(2, 48), 0, func(c *world.Config) {
			c.Step, c.Settings["stormvane.forecast.enabled"] = time.Minute, enabled
		})
		s.SetLoad(func(at time.Duration) float64 {
			if hour := math.Mod(at.Hours(), 24); hour >= 9 && hour < 17 {
				return 240
			}
			return 130
		})
		s.run(4 * 24 * time.Hour)
		for range 24 * 60 {
			if s.step(); s.Last().Capacity < s.Last().Offered {
				short[enabled]++
			}
		}
		assert.Equal(t, enabled == "true", strings.Contains(s.trail(), "Its input is forecast to reach"))
	}
	assert.Zero(t, short["true"])
	assert.Positive(t, short["false"])
}
