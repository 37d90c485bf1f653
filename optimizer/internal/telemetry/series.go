package telemetry

import (
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

// series is a worker's latest readings from one source. Times between them come from the worker's own clock.
type series struct {
	// The window runs from base to last. Next will be the base once a reading is far enough beyond it.
	base, next, last *exchange.Report
	arrived          time.Time
}

// add keeps the window from getting shorter or much longer than the bounds. It says whether the worker has restarted since
// the last reading: its counters then start anew, and so does the window.
func (s *series) add(r *exchange.Report, now time.Time, shortest, longest time.Duration) (restarted bool) {
	restarted = s.last != nil && (r.Incarnation != s.last.Incarnation || r.Uptime < s.last.Uptime)
	switch {
	case s.last == nil || restarted || r.Uptime-s.last.Uptime > longest:
		s.base, s.next = nil, r
	case r.Uptime == s.last.Uptime:
		// Nimbus shows the same heartbeat again, which makes it no younger.
		return false
	case r.Uptime-s.next.Uptime >= shortest:
		s.base, s.next = s.next, r
	}
	s.last, s.arrived = r, now
	return restarted
}

// window is two readings of one process.
type window struct {
	*worker
	from, to *exchange.Report
	secs     float64
	age      time.Duration
}

func (s *series) window(w *worker, now time.Time, stale time.Duration) (window, bool) {
	if s.base == nil || now.Sub(s.arrived) > stale {
		return window{}, false
	}
	return window{worker: w, from: s.base, to: s.last, secs: (s.last.Uptime - s.base.Uptime).Seconds(), age: max(0, now.Sub(s.arrived))}, true
}

// rate is never negative: sums that Nimbus gives as averages can fall by rounding.
func (w *window) rate(from, to int64) float64 { return float64(max(0, to-from)) / w.secs }

// The units of counters.
const nanos, millis, bytesPerMB = 1e9, 1e3, 1 << 20

// rateIn is the rate in larger units, if both readings are known.
func (w *window) rateIn(unit float64, from, to *int64) *float64 {
	if from == nil || to == nil {
		return nil
	}
	return new(w.rate(*from, *to) / unit)
}

// cores is the process's, with those that it has started.
func (w *window) cores() *float64 {
	cores := w.rateIn(nanos, w.from.CPUNanos, w.to.CPUNanos)
	for e := 0; e < len(w.to.Executors) && cores != nil; e++ {
		*cores += OrZero(w.rateIn(nanos, w.from.Executors[e].SubprocessNanos, w.to.Executors[e].SubprocessNanos))
	}
	return cores
}

func inMB(figure *int64) *float64 {
	if figure == nil {
		return nil
	}
	return new(float64(*figure) / bytesPerMB)
}

// OrZero is for sums, and for tests that an unknown figure must not pass.
func OrZero(figure *float64) float64 {
	if figure == nil {
		return 0
	}
	return *figure
}
