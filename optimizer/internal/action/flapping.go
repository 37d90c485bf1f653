package action

import (
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	// One loss is a restart or an upgrade. Two within the window are a habit.
	losses = 2
	window = 10 * time.Minute
	// probation is how long a supervisor must then stay to be trusted again.
	probation = 5 * time.Minute
)

// flapping notices supervisors that keep dropping out.
type flapping struct {
	known map[string]*presenceLog
}

type presenceLog struct {
	host           string
	lost           []time.Time
	seen, doubtful time.Time
	away           bool
}

// excuse forgets the supervisors of a host that may be away on purpose.
func (w *flapping) excuse(host string) {
	maps.DeleteFunc(w.known, func(_ string, h *presenceLog) bool { return h.host == host })
}

// mark takes the supervisors of a round, and sets Unsteady on those that have not yet proved themselves.
func (w *flapping) mark(supervisors []scheduler.Supervisor, now time.Time) {
	if w.known == nil {
		w.known = make(map[string]*presenceLog, len(supervisors))
	}
	present := make(map[*presenceLog]bool, len(supervisors))
	for i := range supervisors {
		h := w.known[supervisors[i].ID]
		if h == nil {
			h = &presenceLog{host: supervisors[i].Host}
			w.known[supervisors[i].ID] = h
		}
		if h.away && len(h.lost) >= losses {
			h.doubtful = now.Add(probation)
		}
		h.away, h.seen, present[h] = false, now, true
		supervisors[i].Unsteady = now.Before(h.doubtful)
	}
	for id, h := range w.known {
		switch {
		case present[h]:
		case now.Sub(h.seen) > window && h.away:
			delete(w.known, id)
		case !h.away:
			old := func(t time.Time) bool { return now.Sub(t) > window }
			h.away, h.lost = true, append(slices.DeleteFunc(h.lost, old), now)
		}
	}
}
