package tune

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// busySleepMicros is Storm's own sleep. A longer one, chosen at light load, could hold a busy topology back.
	busySleepMicros = 1000
	// calmAfter keeps a topology near its limit from switching between the two.
	calmAfter = 10 * time.Minute
)

// order leaves the workers to their conf unless tuning acts.
func (one *topology) order(r *policy.Review, t *scheduler.Topology) *exchange.Orders {
	orders := &exchange.Orders{}
	tuning, measured := r.Record.Tuning(t.ID), r.Measured(t)
	if t.Settings.Tune != scheduler.Act || tuning == nil || len(r.Tunables[t.ID]) == 0 {
		one.window = window{}
		return orders
	}
	last := cmp.Or(r.Record.LastAction(t.Name), &state.Action{})
	inTrial := last.Open() && last.Retune != nil
	if measured.Steady != nil && measured.Steady.Busy {
		one.busy = r.Now
	}
	waits := knob.Setting(r.Tunables[t.ID]).Only(knob.IsLive).With(tuning.Live)
	sleep := int32(waits.Number(knob.SleepMicros))
	if r.Now.Sub(one.busy) < calmAfter && !inTrial && tuning.Best[knob.SleepMicros] != "" {
		sleep = min(sleep, busySleepMicros)
	}
	if sleep > 0 {
		orders.Waits = &exchange.Waits{SpinMicros: int32(waits.Number(knob.SpinMicros)), SleepMicros: sleep}
	}

	// A window would blur what a trial changes, so it comes last.
	searching := tuning.Search.Open() && one.exhausted.IsZero()
	due := slices.Contains(tuning.Searched, state.Saturated) || tuning.Search.Open()
	if inTrial || searching || !due {
		one.window = window{}
		return orders
	}
	if one.window.size == 0 && measured.Dials == nil {
		// The workers may have an earlier optimizer's window, to go on from.
		return nil
	}
	one.window.follow(flightOf(t, measured, r.Record.Paused(t.Name), one.window.price.since), r.Now)
	orders.Window = one.window.order()
	return orders
}
