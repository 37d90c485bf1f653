package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Scaling is the admin's settings of autoscaling.
type Scaling struct {
	// Mode and Ceiling are as for relocation.
	Mode, Ceiling scheduler.Mode
	Policy        string
	// MaxWorkers is for a topology, and MaxExecutors for a component.
	MaxWorkers, MaxExecutors int
	// Quiet follows each change. A topology shrinks only to what would have done throughout DownDelay, and by at most DownStepPercent.
	Quiet, DownDelay time.Duration
	DownStepPercent  float64
	// CatchUp is the time in which a backlog is to be cleared, and Timeout what a copy gets to start, and again to prove itself.
	CatchUp, Timeout time.Duration

	// Refresh is how often a worker looks for the others' addresses, if its supervisor has Nimbus's setting.
	Refresh time.Duration

	utilization, bandUp, bandDown         float64
	executorsPerWorker                    int
	failPercent, risePercent, fallPercent float64
	rules                                 scheduler.RuleTuning
}

func defaultScaling() Scaling {
	return Scaling{
		Mode: scheduler.Advise, Policy: "rate", MaxWorkers: 64, MaxExecutors: 256, Refresh: 10 * time.Second,
		Quiet: 5 * time.Minute, DownDelay: 30 * time.Minute, DownStepPercent: 60, CatchUp: 10 * time.Minute, Timeout: 3 * time.Minute,
		utilization: 0.7, bandUp: 0.2, bandDown: 0.15, executorsPerWorker: 32, failPercent: 1, risePercent: 5, fallPercent: 2,
		rules: scheduler.RuleTuning{Severity: 2, Capacity: 0.8, IdleCapacity: 0.6},
	}
}

// WorkerStart is how long after a rebalance new workers are up.
const WorkerStart = 8 * time.Second

// ReroutesSoon says whether the workers that run on know by then where the new ones are.
func (s *Scaling) ReroutesSoon() bool {
	const connecting = 2 * time.Second
	return s.Refresh+connecting <= WorkerStart
}

const mostCount = 100_000

func (s *Scaling) readers() map[string]reader {
	const day, mostSeverity = 24 * 60 * 60, 20
	return map[string]reader{
		"stormvane.autoscale":                  mode(&s.Mode),
		"stormvane.autoscale.ceiling":          mode(&s.Ceiling),
		"stormvane.scale.policy":               text(&s.Policy),
		"stormvane.scale.max.workers":          whole(&s.MaxWorkers, 1, mostCount),
		"stormvane.scale.max.executors":        whole(&s.MaxExecutors, 1, mostCount),
		"stormvane.scale.executors.per.worker": whole(&s.executorsPerWorker, 1, mostCount),
		"stormvane.scale.utilization":          between(&s.utilization, 0.1, 0.95),
		"stormvane.scale.band.up":              between(&s.bandUp, 0.01, 0.9),
		"stormvane.scale.band.down":            between(&s.bandDown, 0.01, 0.9),
		"stormvane.scale.quiet.secs":           seconds(&s.Quiet, 0, day),
		"stormvane.scale.down.delay.secs":      seconds(&s.DownDelay, 0, 7*day),
		"stormvane.scale.down.step.percent":    between(&s.DownStepPercent, 1, 100),
		"stormvane.scale.catch.up.secs":        seconds(&s.CatchUp, 1, day),
		"stormvane.replace.patience.secs":      seconds(&s.Timeout, 10, day),
		"stormvane.doubling.fail.percent":      between(&s.failPercent, 0, 100),
		"stormvane.rules.rise.percent":         between(&s.risePercent, 0, 100),
		"stormvane.rules.fall.percent":         between(&s.fallPercent, 0, 100),
		"stormvane.rules.severity":             whole(&s.rules.Severity, 0, mostSeverity),
		"stormvane.rules.capacity":             between(&s.rules.Capacity, 0, 1),
		"stormvane.rules.idle.capacity":        amount(&s.rules.IdleCapacity, 0),
	}
}

// Tuning is for a topology whose owner asks for this utilization, or for none.
func (s *Scaling) Tuning(utilization float64) scheduler.Tuning {
	// A band that reached full load would let a topology grow only once it is saturated.
	const highest = 0.97
	u := cmp.Or(utilization, s.utilization)
	t := scheduler.Tuning{
		Utilization: u, Low: max(u-s.bandDown, u/4), High: min(u+s.bandUp, highest),
		ExecutorsPerWorker: s.executorsPerWorker, FailShare: s.failPercent / 100, Rules: s.rules,
	}
	t.Rules.Rise, t.Rules.Fall = s.risePercent/100, s.fallPercent/100
	return t
}

func ownerScalingReaders(s *scheduler.ScalingSettings) map[string]reader {
	const scale = topologyPrefix + "scale."
	return map[string]reader{
		topologyPrefix + "autoscale":       mode(&s.Mode),
		scale + "policy":                   text(&s.Policy),
		scale + "target":                   amount(&s.Target, 0),
		scale + "latency.ms":               amount(&s.LatencyMillis, 0),
		scale + "utilization":              between(&s.Utilization, 0.1, 0.95),
		scale + "min.workers":              whole(&s.MinWorkers, 1, mostCount),
		scale + "max.workers":              whole(&s.MaxWorkers, 1, mostCount),
		scale + "min.executors":            countsByComponent(&s.MinExecutors),
		scale + "max.executors":            countsByComponent(&s.MaxExecutors),
		scale + "fixed":                    names(&s.Fixed),
		scale + "max.pending":              whole(&s.MaxPending, 1, 100*mostCount),
		topologyPrefix + "freeze":          freezeText(&s.Freeze),
		topologyPrefix + "replace.consent": boolean(&s.Consent),
		topologyPrefix + "replace.mode": func(value string) error {
			s.Overlap = value == "overlap"
			return oneOf(&value, "handover", "overlap")(value)
		},
	}
}

// countsByComponent takes a number for all, or a map.
func countsByComponent(into *map[string]int) reader {
	return func(value string) error {
		var all int
		var counts map[string]int
		if whole(&all, 1, mostCount)(value) == nil {
			counts = map[string]int{"": all}
		} else if json.Unmarshal([]byte(value), &counts) != nil {
			counts = nil
		}
		for _, n := range counts {
			if n < 1 || n > mostCount {
				counts = nil
			}
		}
		if counts == nil {
			return errors.New("is neither a count above zero nor a map of components to such counts")
		}
		*into = counts
		return nil
	}
}

// names takes a list, or text with commas.
func names(into *[]string) reader {
	return func(value string) error {
		list := strings.Split(value, ",")
		if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") && json.Unmarshal([]byte(value), &list) != nil {
			return errors.New("is neither a list nor text with commas")
		}
		for i := range list {
			list[i] = strings.TrimSpace(list[i])
		}
		*into = slices.DeleteFunc(list, func(name string) bool { return name == "" })
		return nil
	}
}
