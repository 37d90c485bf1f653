package telemetry

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// Silence is a worker that Nimbus still counts on, and of which nothing shows that it lives.
type Silence struct {
	Host string
	// Orphaned means that Nimbus no longer lists its supervisor.
	Orphaned bool
}

// TurnAway notes that no report is taken now, so that no worker is blamed for the gap.
func (t *Telemetry) TurnAway(now time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	// That is how long a worker is then told to wait.
	t.listensFrom = now.Add(settings.DefaultControl().Interval)
}

// silences leaves out a worker that has yet to send its first figures.
func (t *Telemetry) silences(tracked *topology, now time.Time) (all []Silence) {
	stale := t.staleAfter(scheduler.FromPlugin)
	for _, w := range tracked.workers {
		last := slices.MaxFunc([]time.Time{w.plugin.arrived, t.listensFrom}, time.Time.Compare)
		reports, orphaned := w.plugin.last != nil, t.supervisors[w.Supervisor] == nil
		_, beats := t.fromNimbus(w, now)
		if reports && now.Sub(last) > stale && !beats || !reports && orphaned {
			all = append(all, Silence{Host: w.host, Orphaned: orphaned})
		}
	}
	return all
}

// fromNimbus is the window of Storm's own statistics. Heartbeats are rare and so count for minutes,
// but not against later news: that the worker's reports have stopped since, or that its supervisor is gone.
func (t *Telemetry) fromNimbus(w *worker, now time.Time) (window, bool) {
	stopped := now.Sub(w.plugin.arrived) > t.staleAfter(scheduler.FromPlugin) && w.nimbus.arrived.Before(w.plugin.arrived)
	if stopped || t.supervisors[w.Supervisor] == nil {
		return window{}, false
	}
	return w.nimbus.window(w, now, t.staleAfter(scheduler.FromNimbus))
}
