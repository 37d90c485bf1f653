package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Resources are those by which a node is classified, in the order that others rely on.
var Resources = []string{"cpu", "memory", "bandwidth", "disk"}

// The keys of the commands, and what stands for the host in them.
const (
	KeyRelease = "stormvane.node.release.command"
	KeyWake    = "stormvane.node.wake.command"
	HostMark   = "{host}"
)

// Forecasting is the admin's settings of it.
type Forecasting struct {
	Enabled bool
	// Step is between the points of a series. Horizon is how far ahead of a rise the autoscaler and consolidation act.
	Step, Horizon time.Duration
}

// Consolidation is the admin's settings of it.
type Consolidation struct {
	Mode scheduler.Mode
	// A node is surplus below SurplusPercent of each of SurplusBy, and overloaded above OverloadPercent of any of JudgedBy.
	// It takes workers up to ReceivePercent of its CPU and bandwidth.
	SurplusPercent, ReceivePercent, OverloadPercent float64
	JudgedBy, SurplusBy                             []string
	// SpareNodes is the reserve, in nodes' worth of capacity.
	SpareNodes int
	// Keep lists the hosts that are never released, beside those of Nimbus and ZooKeeper.
	Keep []string
	// The disruption budget: the share of the hosts that may be emptied at once, and the workers that may be moved in an hour.
	MostNodesPercent float64
	MostRestarts     int
	// Stay is how long a node must be expected to stay off. RestartCost is the time of an idle node that a worker's restart is worth.
	Stay, RestartCost time.Duration
	// Release and Wake are a program with its arguments. Timeout is for each run, and WakeTime how long a node takes to join.
	Release, Wake     []string
	Timeout, WakeTime time.Duration
	// LinkMBPerSec is for the nodes that do not report their link's speed.
	LinkMBPerSec float64
}

// PowerCurve is what a machine draws, without load and at full load.
type PowerCurve struct{ IdleWatts, PeakWatts float64 }

// Power has the curve of each host.
type Power struct {
	usual PowerCurve
	hosts map[string]PowerCurve
}

// Of is never falling.
func (p *Power) Of(host string) PowerCurve {
	curve, own := p.hosts[host]
	if !own {
		curve = p.usual
	}
	curve.PeakWatts = max(curve.PeakWatts, curve.IdleWatts)
	return curve
}

// At takes the share of the CPU that is busy.
func (c PowerCurve) At(busy float64) float64 {
	return c.IdleWatts + min(1, busy)*(c.PeakWatts-c.IdleWatts)
}

// CanRelease is false unless a node could also be woken.
func (c *Consolidation) CanRelease() bool { return len(c.Release) > 0 && len(c.Wake) > 0 }

// WakeTimeout is how long a woken node may take to join.
func (c *Consolidation) WakeTimeout() time.Duration { return c.Timeout + 2*c.WakeTime }

func defaultConsolidation() Consolidation {
	return Consolidation{
		Mode: scheduler.Advise, SurplusPercent: 30, ReceivePercent: 80, OverloadPercent: 90, JudgedBy: Resources, SurplusBy: []string{"cpu", "bandwidth"},
		SpareNodes: 1, MostNodesPercent: 10, MostRestarts: 60, Stay: 30 * time.Minute, RestartCost: time.Minute,
		Timeout: 2 * time.Minute, WakeTime: 5 * time.Minute,
	}
}

func (c *Control) nodeReaders() map[string]reader {
	const day, prefix, mostWatts = 24 * 60 * 60, "stormvane.consolidate.", 1e6
	f, n := &c.Forecasting, &c.Consolidation
	return map[string]reader{
		"stormvane.forecast.enabled":          boolean(&f.Enabled),
		"stormvane.forecast.step.secs":        seconds(&f.Step, 1, 3600),
		"stormvane.forecast.horizon.secs":     seconds(&f.Horizon, 1, day),
		"stormvane.consolidate":               mode(&n.Mode),
		prefix + "surplus.percent":            between(&n.SurplusPercent, 0, 100),
		prefix + "receive.percent":            between(&n.ReceivePercent, 1, 100),
		prefix + "overload.percent":           between(&n.OverloadPercent, 1, 100),
		prefix + "resources":                  resources(&n.JudgedBy),
		prefix + "surplus.resources":          resources(&n.SurplusBy),
		prefix + "spare.nodes":                whole(&n.SpareNodes, 0, mostCount),
		prefix + "keep":                       names(&n.Keep),
		prefix + "max.nodes.percent":          between(&n.MostNodesPercent, 0, 100),
		prefix + "max.restarts.per.hour":      whole(&n.MostRestarts, 0, mostCount),
		prefix + "stay.secs":                  seconds(&n.Stay, 1, day),
		prefix + "restart.cost.secs":          seconds(&n.RestartCost, 0, day),
		KeyRelease:                            command(&n.Release),
		KeyWake:                               command(&n.Wake),
		"stormvane.node.command.timeout.secs": seconds(&n.Timeout, 1, 3600),
		"stormvane.node.wake.secs":            seconds(&n.WakeTime, 1, day),
		"stormvane.node.link.mb.per.sec":      amount(&n.LinkMBPerSec, 0),
		"stormvane.power.idle.watts":          between(&c.Power.usual.IdleWatts, 0, mostWatts),
		"stormvane.power.peak.watts":          between(&c.Power.usual.PeakWatts, 0, mostWatts),
		"stormvane.power.hosts":               curves(&c.Power.hosts),
	}
}

// reconcile keeps the thresholds in an order that cannot oscillate, and says what it changed or finds missing.
func (c *Consolidation) reconcile() (problems []string) {
	if c.ReceivePercent >= c.OverloadPercent {
		const below = 0.9
		if c.ReceivePercent != defaultConsolidation().ReceivePercent {
			problems = append(problems, "Ignored stormvane.consolidate.receive.percent: it must be below stormvane.consolidate.overload.percent.")
		}
		c.ReceivePercent = below * c.OverloadPercent
	}
	if len(c.Release) > 0 && len(c.Wake) == 0 {
		problems = append(problems, fmt.Sprintf("Ignored %s: without %s, no node could come back.", KeyRelease, KeyWake))
	}
	return problems
}

func resources(into *[]string) reader {
	return func(value string) error {
		var list []string
		if names(&list)(value) != nil || !slices.Contains(list, Resources[0]) ||
			slices.ContainsFunc(list, func(name string) bool { return !slices.Contains(Resources, name) }) {
			return fmt.Errorf("is not a list of cpu and any of %s", strings.Join(Resources[1:], ", "))
		}
		*into = list
		return nil
	}
}

// command takes only a list, since no shell splits it into words. YAML may have made numbers of some.
func command(into *[]string) reader {
	return func(value string) error {
		var items []json.RawMessage
		if json.Unmarshal([]byte(value), &items) != nil || len(items) == 0 {
			return errors.New(`is not a list of a program and its arguments, such as [/usr/local/bin/power, "off", "{host}"]`)
		}
		words := make([]string, len(items))
		for i, item := range items {
			if json.Unmarshal(item, &words[i]) == nil {
				continue
			}
			if words[i] = string(item); json.Unmarshal(item, new(float64)) != nil {
				return fmt.Errorf("has an item, number %d, that YAML did not read as text: put it in quotes", i+1)
			}
		}
		if !slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, HostMark) }) {
			return errors.New("has no " + HostMark + " among its arguments")
		}
		*into = words
		return nil
	}
}

func curves(into *map[string]PowerCurve) reader {
	return func(value string) error {
		var watts map[string][]float64
		all, valid := map[string]PowerCurve{}, json.Unmarshal([]byte(value), &watts) == nil
		for host, pair := range watts {
			if valid = valid && len(pair) == 2 && pair[0] >= 0 && pair[0] <= pair[1]; valid {
				all[host] = PowerCurve{IdleWatts: pair[0], PeakWatts: pair[1]}
			}
		}
		if !valid {
			return errors.New("is not a map from hosts to [idle watts, peak watts]")
		}
		*into = all
		return nil
	}
}
