package telemetry

import (
	"maps"
	"slices"
	"time"
)

const (
	// So many restarts on one host within the window are a loop.
	loopRestarts, loopWindow = 3, 10 * time.Minute
	// neverUp is longer than Storm gives a worker to start, and than two of its heartbeats.
	neverUp = 4 * time.Minute
)

// restarts counts, by host, the workers that started again without having been told to.
type restarts struct {
	total  map[string]int
	recent map[string][]time.Time
}

func (r *restarts) add(host string, now time.Time) {
	if r.total == nil {
		r.total, r.recent = map[string]int{}, map[string][]time.Time{}
	}
	r.total[host]++
	r.recent[host] = append(r.recent[host][max(0, len(r.recent[host])+1-loopRestarts):], now)
}

// crashLoops lists the hosts where workers keep restarting, or die so early that Nimbus never sees them grow older.
func (t *topology) crashLoops(now time.Time) []string {
	hosts := map[string]bool{}
	for host, times := range t.restarts.recent {
		if len(times) == loopRestarts && now.Sub(times[0]) <= loopWindow {
			hosts[host] = true
		}
	}
	for _, w := range t.workers {
		// Only a poll can end youngSince, so it counts no further than the last.
		if !w.youngSince.IsZero() && w.polled.Sub(w.youngSince) > neverUp {
			hosts[w.host] = true
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}
