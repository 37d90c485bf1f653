package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Control is the settings of measuring, and of acting on what was measured.
type Control struct {
	// Interval is between a worker's reports.
	Interval time.Duration
	// Relocate is for topologies that name no mode. RelocateCeiling, unless empty, is the most that one may name.
	Relocate, RelocateCeiling scheduler.Mode
	MinGainPercent            float64
	// Tune and TuneCeiling are likewise.
	Tune, TuneCeiling scheduler.Mode
	// Settle is how long workers must have run before they are judged, and Cooldown how long an action leaves its topology alone.
	Settle, Cooldown time.Duration
	HistoryDays      int
	// MaxOpen limits the actions that policies have open at once.
	MaxOpen int
	Freeze  Freeze
	Scaling Scaling

	Forecasting   Forecasting
	Consolidation Consolidation
	Power         Power
}

// DefaultControl is what holds where no key is set.
func DefaultControl() Control {
	return Control{
		Interval: 10 * time.Second, Relocate: scheduler.Advise, MinGainPercent: 10, Tune: scheduler.Advise,
		Settle: 2 * time.Minute, Cooldown: 15 * time.Minute, HistoryDays: 30, MaxOpen: 1, Scaling: defaultScaling(),
		Forecasting: Forecasting{Enabled: true, Step: 5 * time.Minute, Horizon: 10 * time.Minute}, Consolidation: defaultConsolidation(),
		Power: Power{usual: PowerCurve{IdleWatts: 100, PeakWatts: 200}},
	}
}

func (c *Control) readers() map[string]reader {
	const day = 24 * 60 * 60
	readers := map[string]reader{
		"stormvane.metrics.interval.secs":     seconds(&c.Interval, 1, 300),
		"stormvane.relocate":                  mode(&c.Relocate),
		"stormvane.relocate.ceiling":          mode(&c.RelocateCeiling),
		"stormvane.relocate.min.gain.percent": amount(&c.MinGainPercent, 1),
		"stormvane.tune":                      mode(&c.Tune),
		"stormvane.tune.ceiling":              mode(&c.TuneCeiling),
		"stormvane.action.settle.secs":        seconds(&c.Settle, 1, day),
		"stormvane.action.cooldown.secs":      seconds(&c.Cooldown, 1, 7*day),
		"stormvane.history.days":              whole(&c.HistoryDays, 1, 3650),
		"stormvane.action.max.open":           whole(&c.MaxOpen, 1, 100),
		"stormvane.freeze":                    freeze(&c.Freeze),
	}
	maps.Copy(readers, c.Scaling.readers())
	maps.Copy(readers, c.nodeReaders())
	return readers
}

var modes = []scheduler.Mode{scheduler.Off, scheduler.Advise, scheduler.Act}

// limitMode leaves the mode that holds for the topology in place of the owner's wish. Advice restarts nothing, so only a ceiling forbids it.
func limitMode(s *scheduler.TopologySettings, holds *scheduler.Mode, key string, usual, ceiling scheduler.Mode) {
	if ceiling == "" {
		ceiling = modes[max(slices.Index(modes, usual), slices.Index(modes, scheduler.Advise))]
	}
	wished := *holds
	if *holds = cmp.Or(wished, usual); slices.Index(modes, *holds) > slices.Index(modes, ceiling) {
		if *holds = ceiling; wished != "" {
			s.Problems = append(slices.Clip(s.Problems),
				fmt.Sprintf("Lowered topology.stormvane.%s to %s: the admin allows no more in stormvane.%[1]s.ceiling.", key, ceiling))
		}
	}
}

// TunesWhereAsked is the mode of tuning for a topology whose owner names that one, or none.
func (c *Control) TunesWhereAsked(wish scheduler.Mode) scheduler.Mode {
	limitMode(&scheduler.TopologySettings{}, &wish, "tune", c.Tune, c.TuneCeiling)
	return wish
}

// ScalesWhereAsked is the same for the autoscaler.
func (c *Control) ScalesWhereAsked(wish scheduler.Mode) scheduler.Mode {
	limitMode(&scheduler.TopologySettings{}, &wish, "autoscale", c.Scaling.Mode, c.Scaling.Ceiling)
	return wish
}

func mode(into *scheduler.Mode) reader {
	return func(value string) error {
		// YAML 1.1 reads off as false.
		if value == "false" {
			value = string(scheduler.Off)
		}
		return oneOf(into, modes...)(value)
	}
}

func seconds(into *time.Duration, least, most int) reader {
	return func(value string) error {
		var secs int
		err := whole(&secs, least, most)(value)
		if err == nil {
			*into = time.Duration(secs) * time.Second
		}
		return err
	}
}
