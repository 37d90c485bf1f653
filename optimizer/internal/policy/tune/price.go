package tune

import "time"

// affordable is the share of the rate without a window that must remain with one. The rest is for noise.
const affordable = 0.9

// price is what it costs to have a window at all. Probes cannot see that, as they only compare one size with another:
// threads that run close behind each other can pay more for each tuple than those with a long queue between them.
type price struct {
	// openRate was measured without a window.
	openRate float64
	// since is when the window came on or was taken back, and unknown that the rate since then is still to be seen.
	since     time.Time
	unknown   bool
	takenBack bool
}

// tooHigh says whether the window is to be open. That ends once the rate is no longer what the price was paid for.
func (p *price) tooHigh(f *flight, isOn bool, now time.Time) bool {
	switch {
	case f.limitMillis > 0:
		// A latency limit is worth any price.
		p.unknown, p.takenBack = false, false
	case f.steadyRate == 0 || f.paused:
	case p.unknown && isOn:
		p.takenBack = f.busy && f.steadyRate < affordable*p.openRate
		p.unknown = p.takenBack
		if p.takenBack {
			p.since = now
		}
	case p.unknown:
		// If the rate has not come back, the window was not the cause.
		p.unknown, p.takenBack = false, f.steadyRate >= affordable*p.openRate
	case p.takenBack && f.busy:
		p.takenBack = f.steadyRate < changedBy*p.openRate && changedBy*f.steadyRate > p.openRate
	}
	return p.takenBack
}
