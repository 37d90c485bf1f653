package engines

import "slices"

// Run is one engine's result on one case at one rate.
type Run struct {
	// PerSecond is zero where a table of the first version does not say.
	PerSecond int  `json:"records_per_second"`
	KeepsUp   bool `json:"keeps_up"`
	// The latency is the mean over windows, and the spread their standard deviation. Both are zero unless it keeps up.
	LatencyMillis float64 `json:"latency_ms"`
	SpreadMillis  float64 `json:"spread_ms"`
}

// Runs are one engine's on one case, in any order.
type Runs []Run

// Limits has the lowest rate at which it fell behind, and the highest below that at which it kept up. Either is zero if there is none.
func (rs Runs) Limits() (held, failed int) {
	for _, r := range rs {
		if !r.KeepsUp && (failed == 0 || r.PerSecond < failed) {
			failed = r.PerSecond
		}
	}
	for _, r := range rs {
		if r.KeepsUp && (failed == 0 || r.PerSecond < failed) {
			held = max(held, r.PerSecond)
		}
	}
	return held, failed
}

// Answer is to whether an engine keeps up.
type Answer string

// Between the highest rate that held and the lowest that failed, it is unknown.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Outlook is what runs say of a rate.
type Outlook struct {
	KeepsUp Answer
	// The latency lies on the line between the runs on either side. Beyond the runs it is that of the nearest.
	LatencyMillis, SpreadMillis float64
}

// At takes a rate of zero for the lightest load that was measured.
func (rs Runs) At(perSecond int) Outlook {
	held, failed := rs.Limits()
	good := slices.DeleteFunc(slices.Clone(rs), func(r Run) bool { return !r.KeepsUp || r.PerSecond > held })
	slices.SortStableFunc(good, func(a, b Run) int { return a.PerSecond - b.PerSecond })
	switch {
	case failed > 0 && perSecond >= failed:
		return Outlook{KeepsUp: No}
	case len(good) == 0:
		return Outlook{KeepsUp: Unknown}
	case perSecond > held:
		return Outlook{Unknown, good[len(good)-1].LatencyMillis, good[len(good)-1].SpreadMillis}
	}
	next := slices.IndexFunc(good, func(r Run) bool { return r.PerSecond >= perSecond })
	below, above := good[max(0, next-1)], good[next]
	part := float64(perSecond-below.PerSecond) / float64(max(1, above.PerSecond-below.PerSecond))
	between := func(low, high float64) float64 { return low + part*(high-low) }
	return Outlook{Yes, between(below.LatencyMillis, above.LatencyMillis), between(below.SpreadMillis, above.SpreadMillis)}
}

// clearlyBefore says whether it is sooner than the other by more than both their spreads, and by a tenth.
func (o Outlook) clearlyBefore(other Outlook) bool {
	const leastLead = 1.1
	lead := other.LatencyMillis - o.LatencyMillis
	return o.KeepsUp == Yes &&
		(other.KeepsUp == No || lead > o.SpreadMillis+other.SpreadMillis && other.LatencyMillis > leastLead*o.LatencyMillis)
}
