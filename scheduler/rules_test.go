package scheduler_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// requireRulesKept restates the hard rules executor by executor, and shares no code with the round's own check.
func requireRulesKept(t require.TestingT, s *scheduler.Snapshot) {
	const slack = 1e-6
	byResources := s.Settings.Packing == scheduler.PackResources
	onHost := map[[2]string]int{}
	for _, sup := range s.Supervisors {
		var cpu, memory, gpus float64
		for _, topology := range s.Topologies {
			index, onNode, sharedOnNode := topology.ComponentIndex(), map[string]int{}, 0.0
			for _, w := range topology.Workers {
				if w.Supervisor != sup.ID {
					continue
				}
				require.Contains(t, sup.Ports, w.Port)
				require.False(t, sup.Drained || sup.Blacklisted)
				if onHost[[2]string{topology.ID, sup.Host}]++; topology.Settings.MaxWorkersPerHost > 0 {
					require.LessOrEqual(t, onHost[[2]string{topology.ID, sup.Host}], topology.Settings.MaxWorkersPerHost)
				}
				var workerCPU, heap float64
				var shared scheduler.SharedMemory
				for i, e := range w.Executors {
					c := topology.Components[index[e]]
					require.Subset(t, append([]string{}, sup.Tags...), append([]string{}, c.Rules.RequiredTags...))
					require.False(t, slices.ContainsFunc(c.Rules.ForbiddenTags, func(tag string) bool { return slices.Contains(sup.Tags, tag) }))
					if !byResources {
						continue
					}
					onNode[c.ID]++
					require.True(t, c.Rules.MaxPerNode == 0 || onNode[c.ID] <= c.Rules.MaxPerNode)
					for j, other := range w.Executors {
						neighbour := topology.Components[index[other]].ID
						require.False(t, i != j && (topology.Settings.OneExecutorPerWorker || slices.Contains(c.Rules.Incompatible, neighbour)))
						require.False(t, topology.Settings.OneComponentPerWorker && neighbour != c.ID)
					}
					workerCPU, heap = workerCPU+c.Request.CPUPercent, heap+c.Request.OnHeapMB
					memory, gpus = memory+c.Request.OnHeapMB+c.Request.OffHeapMB, gpus+c.Request.Generic["gpu"]
					for _, shared = range c.Request.Shared {
						sharedOnNode = shared.OffHeapNodeMB
					}
				}
				require.True(t, topology.Settings.MaxHeapMB == 0 || heap+shared.OnHeapMB <= topology.Settings.MaxHeapMB+slack)
				cpu, memory = cpu+max(workerCPU, s.Settings.MinWorkerCPUPercent), memory+shared.OnHeapMB+shared.OffHeapWorkerMB
			}
			memory += sharedOnNode
		}
		if byResources {
			require.LessOrEqual(t, cpu, sup.CPUPercent+slack)
			require.LessOrEqual(t, memory, sup.MemoryMB+slack)
			require.LessOrEqual(t, gpus, sup.Generic["gpu"])
		}
	}
}

// settle runs a round, and checks its result and that a second round would change nothing.
func settle(t *rapid.T, s *scheduler.Snapshot) *scheduler.Snapshot {
	plan := run(t, s)
	for _, d := range plan.Decisions {
		for _, reason := range d.Reasons {
			require.NotContains(t, reason, "Strategy flow did not")
			require.NotContains(t, reason, "panic")
		}
	}
	next := s.After(plan)
	next.Moves = nil
	requireRulesKept(t, next)
	for _, d := range run(t, next).Decisions {
		require.Empty(t, d.Start)
		require.Empty(t, d.Stop)
	}
	return next
}

func TestNoStrategyBreaksAHardRuleAndPlanningAgainMovesNothing(t *testing.T) {
	for name := range newRound().Strategies {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			s := ct.GenerateWithRules(t)
			s.Settings.Strategy = name
			all := s.Topologies
			s.Topologies = all[:len(all)-1]
			s = settle(t, s)

			t.Log("a newcomer, which may evict")
			s.Topologies = append(s.Topologies, all[len(all)-1])
			s = settle(t, s)

			t.Log("lost workers, moves and a rebalance")
			for i := range s.Topologies {
				topology := &s.Topologies[i]
				switch fate := rapid.IntRange(0, 3).Draw(t, "fate"); {
				case len(topology.Workers) == 0:
				case fate == 1:
					topology.Previous, topology.Workers = topology.Workers, topology.Workers[1:]
				case fate == 2:
					topology.Previous, topology.Workers, topology.Rebalancing = topology.Workers, nil, true
				case fate == 3:
					s.Moves = append(s.Moves, scheduler.Move{ActionID: "move", Topology: topology.ID, From: topology.Workers[0].Slot})
				}
			}
			next := s.After(run(t, s))
			require.NoError(t, next.Validate())
			requireRulesKept(t, next)
		}))
	}
}
