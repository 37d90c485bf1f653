package telemetry

import (
	"math"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

// histogram counts latencies in the buckets of the reports.
type histogram [exchange.Buckets]float32

// addGrowth takes two readings that have been checked.
func (h *histogram) addGrowth(from, to exchange.Packed) {
	for bucket, tuples := range exchange.Growth(from, to) {
		h[bucket] += float32(tuples)
	}
}

func (h *histogram) add(other *histogram) {
	for bucket, tuples := range other {
		h[bucket] += tuples
	}
}

func (h *histogram) count() (tuples float64) {
	for _, n := range h {
		tuples += float64(n)
	}
	return tuples
}

// millisAt is the latency at a position, which is whole where a bucket starts.
func millisAt(position float64) float64 {
	return math.Exp2((position-1)/exchange.BucketsPerDoubling) / millis
}

func (h *histogram) meanMillis() (mean float64) {
	all := h.count()
	for bucket, n := range h {
		if n > 0 {
			mean += float64(n) / all * millisAt(float64(bucket)+0.5)
		}
	}
	return mean
}

// quantileMillis is zero for an empty histogram.
func (h *histogram) quantileMillis(q float64) float64 {
	left := q * h.count()
	for bucket, n := range h {
		if n > 0 && left <= float64(n) {
			return millisAt(float64(bucket) + left/float64(n))
		}
		left -= float64(n)
	}
	return 0
}
