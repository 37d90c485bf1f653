package telemetry

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// liveKey is one key at one task. With no serial number, it is all the keys that are too rare for the sketch.
type liveKey struct{ task, serial, partner int }

// keyedRun reports for both workers of the tracked topology. Every tuple is a sample.
type keyedRun struct {
	*Telemetry
	topology    *scheduler.Topology
	now         time.Time
	tuples      map[liveKey]int64
	incarnation int64
	change      func(*exchange.Report)
}

func newKeyedRun(change func(*exchange.Report)) *keyedRun {
	telemetry, s := tracked()
	return &keyedRun{Telemetry: telemetry, topology: &s.Topologies[0], now: start, tuples: map[liveKey]int64{}, change: change}
}

func (k *keyedRun) sketch(task int) exchange.KeyCounts {
	s, last := exchange.KeyCounts{Task: task, Source: "c0", Stream: "default"}, 0
	for _, key := range slices.SortedFunc(maps.Keys(k.tuples), func(a, b liveKey) int { return a.serial - b.serial }) {
		s.Partial = s.Partial || key.partner > 0
		if key.task != task {
			continue
		}
		s.Tuples, s.Samples = s.Tuples+k.tuples[key], s.Samples+k.tuples[key]
		if step := uint64(key.serial - last); step > 0 {
			s.Counts, s.Partners, last = s.Counts.Append(step, uint64(k.tuples[key])), s.Partners.Append(step, uint64(key.partner)), key.serial
		}
	}
	return s
}

func (k *keyedRun) report(w scheduler.Worker) *exchange.Report {
	r := &exchange.Report{
		Topology: "t", Host: w.Supervisor, Port: w.Port, Uptime: k.now.Sub(start), Incarnation: k.incarnation, CountsKeys: true,
	}
	for _, e := range w.Executors {
		r.Executors = append(r.Executors, exchange.ExecutorCounts{Executor: e})
		if e.FirstTask > 1 {
			r.Keys = append(r.Keys, k.sketch(e.FirstTask))
		}
	}
	if k.change != nil {
		k.change(r)
	}
	return r
}

// run has so many intervals pass, each with these tuples.
func (k *keyedRun) run(t require.TestingT, intervals int, tuples map[liveKey]int64) skew.KeyedInput {
	for range intervals {
		k.now = k.now.Add(10 * time.Second)
		for key, more := range tuples {
			k.tuples[key] += more
		}
		for _, w := range k.topology.Workers {
			require.NoError(t, k.Collect(k.report(w), k.now))
		}
	}
	inputs := k.Observe(k.now).KeyedInputs(k.topology, k.now)
	require.Len(t, inputs, 1)
	return inputs[0]
}

func TestSketchesAreMergedAndANewHotKeyShowsWithinSixIntervals(t *testing.T) {
	k := newKeyedRun(nil)
	keys := k.run(t, 100, map[liveKey]int64{{2, 1, 0}: 400, {2, 2, 0}: 100, {3, 1, 0}: 200, {4, 0, 0}: 300}).Keys
	assert.InDeltaSlice(t, []float64{0.4, 0.2, 0.1}, keys.Shares, 1e-9)
	assert.InDeltaSlice(t, []float64{0.4, 0.5, 100, 60}, []float64{*keys.HottestKey, keys.HottestTask, keys.Rate, keys.Secs}, 1e-9)
	assert.Len(t, k.topologies["t"].workers[0].keys, mostSamples+1)

	keys = k.run(t, mostSamples, map[liveKey]int64{{2, 1, 0}: 100, {4, 9_000_000, 0}: 900}).Keys
	assert.InDeltaSlice(t, []float64{0.9, 0.1}, keys.Shares, 1e-9)
}

func TestKeysTooRareToMeasureHaveOnlyABound(t *testing.T) {
	keys := newKeyedRun(nil).run(t, 7, map[liveKey]int64{{2, 1, 0}: 2, {2, 0, 0}: 3198, {3, 0, 0}: 3200, {4, 0, 0}: 3600}).Keys
	assert.Nil(t, keys.HottestKey)
	assert.InDelta(t, 0.36/exchange.SketchSlots, keys.AtMost, 1e-9)
}

func TestTheHalvesOfPartialKeysAreJoined(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tuples, total := map[liveKey]int64{}, 0.0
		var shares []float64
		for i, pair := range [][2]int{{2, 3}, {3, 4}, {4, 2}} {
			tenths := rapid.Int64Range(0, 10).Draw(t, "tenths at the first")
			for j, tens := range rapid.SliceOfN(rapid.Int64Range(20, 1000), 1, 8).Draw(t, "keys") {
				tuples[liveKey{pair[0], 10*i + j + 1, pair[1]}], tuples[liveKey{pair[1], 100 - 10*i - j, pair[0]}] = tens*tenths, tens*(10-tenths)
				shares, total = append(shares, float64(10*tens)), total+float64(10*tens)
			}
		}
		slices.Sort(shares)
		slices.Reverse(shares)
		for i := range shares {
			shares[i] /= total
		}
		require.InDeltaSlice(t, shares, newKeyedRun(nil).run(t, 3, tuples).Keys.Shares, 1e-9)
	})
}

func TestKeysThatAreUnknownSayWhy(t *testing.T) {
	plenty := map[liveKey]int64{{2, 1, 0}: 1000}
	for cause, change := range map[string]func(*exchange.Report){
		"on n1 is too old":           func(r *exchange.Report) { r.CountsKeys = r.Host == "n0" },
		"not every task counts keys": func(r *exchange.Report) { r.Keys = r.Keys[:1] },
		"not every task counts":      func(r *exchange.Report) { r.Keys[0].Task = 2 },
		"too few tuples came: 0":     func(r *exchange.Report) { r.Keys[0].Samples = 0 },
		"for long enough":            func(r *exchange.Report) { r.Incarnation = int64(r.Uptime) },
	} {
		in := newKeyedRun(change).run(t, 5, plenty)
		assert.Nil(t, in.Keys, cause)
		assert.Contains(t, in.Unknown, cause)
	}
	k := newKeyedRun(nil)
	assert.Contains(t, k.run(t, 0, nil).Unknown, "no metrics plugin reports")
	require.NotNil(t, k.run(t, 5, plenty).Keys)
	k.now = k.now.Add(time.Minute)
	assert.Nil(t, k.Latest().KeyedInputs(k.topology, k.now)[0].Keys, "measurements expire")
	assert.Contains(t, k.run(t, 0, nil).Unknown, "no metrics plugin reports")
}

func TestACustomGroupingThatNoWorkerSketchesIsNotKeyed(t *testing.T) {
	k := newKeyedRun(nil)
	k.change = func(r *exchange.Report) { r.Keys = nil }
	k.run(t, 3, nil)
	k.topology.Components[1].Inputs[0].Grouping = scheduler.Custom
	assert.Empty(t, k.Observe(k.now).KeyedInputs(k.topology, k.now))
}

func TestSketchesBeyondTheirBoundsAreRejected(t *testing.T) {
	for name, change := range map[string]func(*exchange.Report){
		"too many sketches": func(r *exchange.Report) { r.Keys = make([]exchange.KeyCounts, exchange.MostSketches+1) },
		"too many keys":     func(r *exchange.Report) { r.Keys[0].Counts = slices.Repeat([]byte{1, 1}, exchange.SketchSlots+1) },
		"cut short":         func(r *exchange.Report) { r.Keys[0].Partners = []byte{1} },
		"negative":          func(r *exchange.Report) { r.Keys[0].Tuples = -1 },
	} {
		k := newKeyedRun(change)
		assert.ErrorIs(t, k.Collect(k.report(k.topology.Workers[0]), start), ErrAbsurd, name)
	}
}

func FuzzAcceptedSketchesGiveSharesFromZeroToOne(f *testing.F) {
	f.Add([]byte{1, 5}, []byte{1, 100, 3, 120}, []byte{1, 3}, int64(900), int64(500), true)
	f.Fuzz(func(t *testing.T, before, after, partners []byte, tuples, samples int64, partial bool) {
		k := newKeyedRun(nil)
		for i, counts := range [][]byte{before, after} {
			k.now = k.now.Add(10 * time.Second)
			k.change = func(r *exchange.Report) {
				s := &r.Keys[0]
				s.Counts, s.Partners, s.Tuples, s.Samples, s.Partial = counts, partners, int64(i)*tuples, int64(i)*samples, partial
			}
			for _, w := range k.topology.Workers {
				if k.Collect(k.report(w), k.now) != nil {
					return
				}
			}
		}
		keys := k.run(t, 0, nil).Keys
		if keys == nil {
			return
		}
		load := keys.At(5)
		for _, share := range append(keys.Shares, keys.HottestTask, keys.AtMost, keys.Unlisted, load.Fields.High, load.PartialKey.High) {
			require.True(t, share > 0 && share <= 1, "%+v", keys)
		}
		require.Positive(t, keys.Scale().Busy)
	})
}
