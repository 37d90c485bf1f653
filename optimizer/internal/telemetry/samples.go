package telemetry

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Sample is one settled observation, as a trial is judged by it.
type Sample struct {
	Steady
	// From is when the earliest of its readings was taken.
	From             time.Time
	Cores, P99Millis float64
	// Compiling means that a JIT was at work.
	// It does not slow a topology that keeps up, but adds to its CPU and its tail.
	Compiling bool
	// WholeMillis is the mean time from emit to ack, or zero.
	WholeMillis float64
	// QueuedMillis is the longest wait in a bolt's queue, or zero where there are ackers.
	QueuedMillis float64
}

// keptSamples is twice what the percentiles go back.
const keptSamples = 2 * mostSamples

// withSample leaves the earlier ones as they are, since measurements share them.
func (t *topology) withSample(o *scheduler.Observation, windows []window, now time.Time) []Sample {
	s := Sample{Steady: gist(o), From: now, Compiling: o.Warming, WholeMillis: t.wholeLatencyMillis()}
	s.Saturated = s.Saturated || spoutNeverIdles(o)
	if !t.hasAckers() {
		s.QueuedMillis = queuedMillis(o)
	}
	for _, w := range windows {
		from := now.Add(-w.age - time.Duration(w.secs*float64(time.Second)))
		if from.Before(s.From) {
			s.From = from
		}
	}
	for _, w := range o.Workers {
		s.Cores += OrZero(w.Cores)
	}
	if o.Latency != nil {
		s.P99Millis = o.Latency.P99Millis
	}
	return append(slices.Clip(t.samples[max(0, len(t.samples)+1-keptSamples):]), s)
}

func queuedMillis(o *scheduler.Observation) (longest float64) {
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			if o.Components[i].Kind == scheduler.Bolt && e.Rate > 0 {
				longest = max(longest, millis*e.Queued()/e.Rate)
			}
		}
	}
	return longest
}

// spoutNeverIdles says whether a spout is at work, kept from a CPU or held back nearly all the time. No tuple waits behind it,
// and yet its input does not set the rate. One that polls on a full node is kept waiting too, but its turns are short.
func spoutNeverIdles(o *scheduler.Observation) bool {
	// The rest is for the collector's pauses and a container's throttling, in which a thread seems asleep.
	const nearlyAll, longTurnSecs = 0.8, 50 / micros
	neverIdles := func(e scheduler.ExecutorLoad) bool {
		cores, held := OrZero(e.Cores), OrZero(e.AtPendingLimit)+OrZero(e.Backpressured)
		return e.Rate > 0 && cores+OrZero(e.RunDelay)+held >= nearlyAll && cores >= longTurnSecs*OrZero(e.WakeUpRate)
	}
	return slices.ContainsFunc(o.Components, func(c scheduler.ComponentLoad) bool {
		return c.Kind == scheduler.Spout && slices.ContainsFunc(c.Executors, neverIdles)
	})
}

// wholeLatencyMillis is of the last interval. Storm's mean leaves out the way to the acker and back, which waits and
// batches change most. That acks overtake each other does not matter to a mean.
func (t *topology) wholeLatencyMillis() float64 {
	var all histogram
	for _, l := range t.recent[len(t.recent)-1].bySpout {
		all.add(&l.inOrder)
	}
	return all.meanMillis()
}

// SteadySince is nil until enough samples are from that time or later.
func (m *Measured) SteadySince(since time.Time) *Steady {
	var trend []Steady
	for _, s := range m.Samples {
		if !s.From.Before(since) {
			trend = append(trend, s.Steady)
		}
	}
	return steady(trend)
}

// FiguresSince is nil until enough samples are from that time or later, and while the rate is still rising.
func (m *Measured) FiguresSince(since time.Time) *state.Figures {
	samples := m.Samples
	for i, s := range m.Samples {
		if s.From.Before(since) || s.Compiling && !s.Saturated {
			samples = m.Samples[i+1:]
		}
	}
	if len(samples) < mostSamples {
		return nil
	}
	rates, gists := make([]float64, len(samples)), make([]Steady, len(samples))
	f := &state.Figures{P99Millis: samples[len(samples)-1].P99Millis, Load: state.KeepsUp}
	for i, s := range samples {
		rates[i], gists[i] = s.Goodput(), s.Steady
		f.Cores += s.Cores / float64(len(samples))
		f.LatencyMillis += s.WholeMillis / float64(len(samples))
		f.QueuedMillis += s.QueuedMillis / float64(len(samples))
	}
	mean, deviation := stat.MeanStdDev(rates, nil)
	all := steady(gists)
	f.Rate, f.StormsMillis = mean, all.LatencyMillis
	// Tuples that are never acked keep their places in line.
	if all.Failed > 0 || f.LatencyMillis == 0 {
		f.LatencyMillis = all.LatencyMillis
	}
	if all.Saturated {
		f.Load = state.Saturated
	}
	if mean > 0 {
		f.Noise = stat.StdErr(deviation, float64(len(rates))) / mean
	}
	if all.Rate > 0 {
		f.FailShare = math.Min(1, all.Failed/all.Rate)
	}
	const stillRising = 1.15
	early, late := stat.Mean(rates[:len(rates)/2], nil), stat.Mean(rates[len(rates)/2:], nil)
	if all.Saturated && late > stillRising*early {
		return nil
	}
	return f
}
