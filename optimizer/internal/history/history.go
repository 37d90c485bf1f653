// Package history keeps what has happened: recent rounds in memory, and decisions, costs, series of input and
// energy in the data folder.
package history

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/history/energy"
	"github.com/stormvane/stormvane/optimizer/internal/history/statefile"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
	"github.com/stormvane/stormvane/scheduler"
)

// History is safe for use from several goroutines, but Recall, Observe and Save are for one.
type History struct {
	Journal Journal
	Meter   energy.Meter
	// Store is nil without a data folder.
	Store *Store

	outlooks   atomic.Pointer[trends.Outlooks]
	trends     trends.Trends
	seriesFile statefile.File[map[string]trends.Kept]
	energyFile statefile.File[energy.Ledger]
	// saved is when the two files were last written, and costsSaved when each name's costs were.
	saved      time.Time
	costsSaved map[string]time.Time

	mutex  sync.Mutex
	counts map[string]int64
}

// New does not touch the folder yet. Without one, nothing outlives the process.
func New(dir string) *History {
	h := &History{counts: map[string]int64{}}
	h.Lapse()
	if dir != "" {
		h.Store = NewStore(filepath.Join(dir, FileName))
		h.seriesFile.Path, h.seriesFile.Version = filepath.Join(dir, "series.json"), 1
		h.energyFile.Path, h.energyFile.Version = filepath.Join(dir, "energy.json"), 1
	}
	return h
}

// Add never waits for the disk.
func (h *History) Add(entries ...Entry) {
	if h.Store != nil {
		h.Store.Add(entries...)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, e := range entries {
		if e.State == "" || e.State == Applied || e.State == ByShim {
			h.counts[e.Event]++
		}
	}
}

// Counts is by event. A round's change counts once it was read back.
func (h *History) Counts() map[string]int64 {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return maps.Clone(h.counts)
}

// Outlooks are the latest forecasts.
func (h *History) Outlooks() trends.Outlooks { return *h.outlooks.Load() }

// Lapse drops them, for when the last round says nothing of the cluster any more.
func (h *History) Lapse() { h.outlooks.Store(&trends.Outlooks{}) }

// Observe takes the measurements of one interval. Fitting forecasts is put off once timeUp is true.
func (h *History) Observe(
	s *scheduler.Snapshot, m *telemetry.Measurements, rec *state.Record, c *settings.Control, timeUp func() bool,
) error {
	// The disk is spared all but one in so many measurements of costs.
	const costIntervals, savePeriod = 6, 10 * time.Minute
	h.outlooks.Store(new(h.trends.Observe(s, m, c, timeUp)))
	h.Meter.Observe(s, m, rec, c)
	saved := make(map[string]time.Time, len(m.Costs))
	for name, costs := range m.Costs {
		saved[name] = h.costsSaved[name]
		if h.Store != nil && costs.Time.Sub(saved[name]) >= costIntervals*c.Interval {
			saved[name] = costs.Time
			h.Store.Remember(name, costs)
		}
	}
	h.costsSaved = saved
	if m.Time.Sub(h.saved) < savePeriod {
		return nil
	}
	h.saved = m.Time
	return h.Save()
}

// Recall goes on from the series and the energy figures of an earlier process.
func (h *History) Recall() error {
	series, errSeries := h.seriesFile.Load()
	ledger, errEnergy := h.energyFile.Load()
	h.trends.Recall(series)
	h.Meter.Recall(ledger)
	return errors.Join(errSeries, errEnergy)
}

// Save writes them, unless this process has counted nothing.
func (h *History) Save() error {
	if h.saved.IsZero() {
		return nil
	}
	err := errors.Join(h.seriesFile.Save(h.trends.Kept()), h.energyFile.Save(h.Meter.Ledger()))
	if err != nil {
		return fmt.Errorf("the series of input and the energy figures were not saved: %w", err)
	}
	return nil
}
