package simulation

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// The policies for nodes leave the topology's size as it is written.
const (
	AlwaysOn    = "always-on"
	Consolidate = "consolidate"
	// Reactive is the same without a forecast.
	Reactive = "consolidate-reactive"
)

const keyConsolidate, keyForecast, keyWakeTime = "stormvane.consolidate", "stormvane.forecast.enabled", "stormvane.node.wake.secs"

var nodePolicies = []string{AlwaysOn, Consolidate, Reactive}

// NodeResult is how a policy for nodes did. Its energy is modelled, by the power curves in the settings.
type NodeResult struct {
	EnergyKWh float64 `json:"energy_kwh"`
	// EnergySavingPercent is against the same work with every node on.
	EnergySavingPercent float64 `json:"energy_saving_percent"`
	NodeHours           float64 `json:"node_hours"`
	// OverloadedPercent is of the time: the offered load wanted more of some node than stormvane.consolidate.overload.percent.
	OverloadedPercent float64 `json:"overloaded_percent"`
	Releases          int     `json:"releases"`
	FinalNodes        int     `json:"final_nodes"`
}

func useNodePolicy(cluster *world.Config, policy string) {
	cluster.Settings[keyAutoscale], cluster.Settings[keyConsolidate] = string(scheduler.Off), string(scheduler.Act)
	cluster.Settings[settings.KeyRelease], cluster.Settings[settings.KeyWake] = world.ReleaseCommand, world.WakeCommand
	cluster.Settings[keyWakeTime] = strconv.Itoa(max(1, int(cluster.Wake/time.Second)))
	if policy == AlwaysOn {
		cluster.Settings[keyConsolidate] = string(scheduler.Off)
	}
	if policy != Consolidate {
		cluster.Settings[keyForecast] = "false"
	}
}

// powerMeter sums up the truth, apart from the optimizer's own account.
type powerMeter struct {
	control                    settings.Control
	watts, alwaysOnWatts       float64
	steps, nodeSteps, tooHeavy int
	on                         int
}

func (m *powerMeter) add(nodes []world.NodeSample) {
	m.on = 0
	for _, n := range nodes {
		watts := m.control.Power.Of(n.Name).At(n.Busy)
		if m.alwaysOnWatts += watts; n.On {
			m.watts, m.on = m.watts+watts, m.on+1
		}
	}
	if slices.ContainsFunc(nodes, func(n world.NodeSample) bool { return 100*n.Wanted > m.control.Consolidation.OverloadPercent }) {
		m.tooHeavy++
	}
	m.steps, m.nodeSteps = m.steps+1, m.nodeSteps+m.on
}

func (m *powerMeter) result(step time.Duration, commands []string) *NodeResult {
	r := &NodeResult{
		EnergyKWh: m.watts * step.Hours() / 1000, NodeHours: float64(m.nodeSteps) * step.Hours(),
		OverloadedPercent: 100 * float64(m.tooHeavy) / float64(m.steps), FinalNodes: m.on,
		Releases: len(slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return !strings.HasPrefix(c, "release") })),
	}
	if m.alwaysOnWatts > 0 {
		r.EnergySavingPercent = 100 * (1 - m.watts/m.alwaysOnWatts)
	}
	return r
}
