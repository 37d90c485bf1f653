package telemetry

import (
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// componentSums is a component's load in the making.
type componentSums struct {
	scheduler.ComponentLoad
	executors int
	// tracks means that it is a spout to Storm, which it tells of acks. Tracked means that there are ackers.
	tracks, tracked bool
	// Each pair is tuples a second, and their time in a second.
	timed, timedMillis, processed, processedMillis float64
	input, held                                    float64
	inputUnknown, inactive, everAcked              bool
	// latencies is nil unless the plugin has sent any.
	latencies *latencies
}

func (t *topology) newSums() []componentSums {
	sums := make([]componentSums, len(t.Components))
	for c := range sums {
		own, s := &t.Components[c], &sums[c]
		s.ID, s.Name, s.Kind, s.executors = own.ID, t.NameOf(own.ID), own.Kind, len(own.Executors)
		s.tracks = own.Kind == scheduler.Spout && own.Coordinator() == "" || scheduler.IsTridentCoordinator(own.ID)
		s.tracked, s.Executors = t.hasAckers(), make([]scheduler.ExecutorLoad, 0, s.executors)
	}
	return sums
}

func (s *componentSums) add(w *window, from, to *exchange.ExecutorCounts) {
	emitted, acked := w.rate(from.Emitted, to.Emitted), w.rate(from.Acked, to.Acked)
	executed := w.rate(from.Executed, to.Executed)
	s.EmitRate, s.ExecuteRate, s.AckRate = s.EmitRate+emitted, s.ExecuteRate+executed, s.AckRate+acked
	s.FailRate, s.AgeSecs = s.FailRate+w.rate(from.Failed, to.Failed), max(s.AgeSecs, w.age.Seconds())
	e := scheduler.ExecutorLoad{
		Executor: to.Executor, Slot: w.Slot, Rate: executed, QueueFill: to.QueueFill,
		Cores:             w.rateIn(nanos, from.CPUNanos, to.CPUNanos),
		RunDelay:          w.rateIn(nanos, from.RunDelayNanos, to.RunDelayNanos),
		WakeUpRate:        w.rateIn(1, from.WakeUps, to.WakeUps),
		AtPendingLimit:    w.rateIn(millis, from.PendingMillis, to.PendingMillis),
		Backpressured:     w.rateIn(millis, from.BackpressureMillis, to.BackpressureMillis),
		AllocatedMBPerSec: w.rateIn(bytesPerMB, from.AllocatedBytes, to.AllocatedBytes),
		Chores:            w.rate(from.ChoreMillis, to.ChoreMillis) / millis,
		Helpers:           helperLoad(w, from, to),
	}
	if s.Kind == scheduler.Spout {
		e.Rate = emitted
	}
	if timed := to.Timed - from.Timed; timed > 0 {
		e.Timed, e.TimedMillis = float64(timed), float64(max(0, to.TimedMillis-from.TimedMillis))
	}
	if s.tracks {
		s.addAcks(w, &e, from, to)
	} else {
		s.addWork(w, &e, from, to)
	}
	s.addSource(to)
	s.addRuntime(w, from.Runtime, to.Runtime)
	s.Executors = append(s.Executors, e)
}

// addAcks leaves the latency unknown without ackers, where Storm acks each tuple as it is emitted.
func (s *componentSums) addAcks(w *window, e *scheduler.ExecutorLoad, from, to *exchange.ExecutorCounts) {
	const mostOfTheTime = 0.5
	s.inactive = s.inactive || w.rate(from.InactiveMillis, to.InactiveMillis)/millis > mostOfTheTime
	if acked := w.rate(from.Acked, to.Acked); e.Timed > 0 && s.tracked {
		s.timed, s.timedMillis = s.timed+acked, s.timedMillis+acked*e.TimedMillis/e.Timed
	}
	if len(to.InOrderLatencies)+len(to.SampledLatencies) == 0 {
		return
	}
	if s.latencies == nil {
		s.latencies = &latencies{}
	}
	s.latencies.sampled.addGrowth(from.SampledLatencies, to.SampledLatencies)
	s.latencies.inOrder.addGrowth(from.InOrderLatencies, to.InOrderLatencies)
}

func (s *componentSums) addWork(w *window, e *scheduler.ExecutorLoad, from, to *exchange.ExecutorCounts) {
	e.Capacity = e.Chores
	if executed := w.rate(from.Executed, to.Executed); e.Timed > 0 {
		busyMillis := executed * e.TimedMillis / e.Timed
		s.timed, s.timedMillis, e.Capacity = s.timed+executed, s.timedMillis+busyMillis, e.Capacity+busyMillis/millis
	}
	if e.Cores != nil {
		e.Blocked = new(max(0, e.Capacity-*e.Cores-OrZero(e.RunDelay)))
	}
	if e.Helpers != nil {
		e.Capacity = max(e.Capacity, e.Helpers.Busy)
	}
	if samples := float64(to.Processed - from.Processed); samples > 0 {
		acked, sum := w.rate(from.Acked, to.Acked), float64(max(0, to.ProcessedMillis-from.ProcessedMillis))
		s.processed, s.processedMillis = s.processed+acked, s.processedMillis+acked*sum/samples
	}
	// Storm's own counts are samples, whose difference is mostly chance.
	if to.CPUNanos != nil {
		s.held, s.everAcked = s.held+float64(max(0, to.Executed-to.Acked-to.Failed)), s.everAcked || to.Acked > 0
	}
}

func (s *componentSums) addSource(to *exchange.ExecutorCounts) {
	if to.Lag != nil {
		s.Lag = new(OrZero(s.Lag) + float64(*to.Lag))
	}
	if to.Partitions != nil {
		s.Partitions += int(*to.Partitions)
	}
	s.input += OrZero(to.InputRate)
	// An executor that has partitions and no rate yet would make the sum too low.
	if to.InputRate == nil && (to.Lag != nil || to.Partitions != nil && *to.Partitions > 0) {
		s.inputUnknown = true
	}
}

func (s *componentSums) finish(transferred float64) {
	s.TransferRate, s.Completeness = transferred, float64(len(s.Executors))/float64(max(1, s.executors))
	if s.Partitions > 0 && !s.inputUnknown {
		s.InputRate = new(s.input)
	}
	if s.timed > 0 {
		s.LatencyMillis = new(s.timedMillis / s.timed)
	}
	if s.processed > 0 {
		s.ProcessMillis = new(s.processedMillis / s.processed)
	}
	if s.Kind == scheduler.Bolt && s.tracked && (s.everAcked || s.held > 0) {
		s.Held = new(s.held)
	}
	for i := range s.Executors {
		capacity := s.Executors[i].Capacity
		s.MeanCapacity, s.MaxCapacity = s.MeanCapacity+capacity/float64(len(s.Executors)), max(s.MaxCapacity, capacity)
	}
}
