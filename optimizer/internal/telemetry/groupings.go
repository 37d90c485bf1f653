package telemetry

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// defaultStream is Storm's name for the stream that a snapshot may leave unnamed.
const defaultStream = "default"

func groupingOf(to *scheduler.Component, from, stream string) scheduler.Grouping {
	for _, in := range to.Inputs {
		if in.From == from && cmp.Or(in.Stream, defaultStream) == stream {
			return in.Grouping
		}
	}
	return ""
}

// keyed says whether tasks' shares follow from the tuples, and so stay as they are wherever the tasks run.
func keyed(g scheduler.Grouping) bool {
	return g == scheduler.Fields || g == scheduler.Custom || g == scheduler.Direct
}

// copies is how many tuples the component receives for each that is emitted.
func copies(to *scheduler.Component, g scheduler.Grouping) float64 {
	tasks := to.Tasks()
	if g != scheduler.All || tasks == 0 {
		return 1
	}
	return float64(tasks)
}

// shares scales the rates so that they add up to one. It is nil if they are all zero.
func shares(rates []float64) []float64 {
	var total float64
	for _, rate := range rates {
		total += rate
	}
	if total == 0 {
		return nil
	}
	for i := range rates {
		rates[i] /= total
	}
	return rates
}

// sharesByExecutor takes an executor's tasks to be equally loaded, and all its inputs to be equally skewed.
func sharesByExecutor(executors []scheduler.ExecutorLoad) []float64 {
	var rates []float64
	for _, e := range slices.SortedFunc(slices.Values(executors), func(a, b scheduler.ExecutorLoad) int {
		return a.Executor.FirstTask - b.Executor.FirstTask
	}) {
		rates = append(rates, slices.Repeat([]float64{e.Rate / float64(e.Executor.Tasks())}, e.Executor.Tasks())...)
	}
	return shares(rates)
}
