package tune

import (
	"cmp"
	"maps"
	"math"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// A request is a fifth above the peak of the CPU. A heap is three times what was live in it.
	cpuMargin, heapPerLive = 1.2, 3
	// Less than a quarter off is right enough.
	rightEnough = 1.25
	// wholeCycle is how long peaks must have been watched before a request is lowered by them.
	wholeCycle = 24 * time.Hour
)

// peaks are the most that was measured at one size. They are only ever replaced.
type peaks struct {
	since time.Time
	size  scheduler.Size
	// cores is an executor's, by component, with its share of what its worker uses besides.
	cores map[string]float64
	// fullest is the largest share of a worker's heap that was live, and smallestMB the smallest heap.
	fullest, smallestMB float64
}

func (p peaks) with(t *scheduler.Topology, measured *telemetry.Measured, now time.Time) peaks {
	o := measured.Observation
	if !measured.Settled || o.Source != scheduler.FromPlugin || o.Warming {
		return p
	}
	if !p.size.Equal(t.Size()) {
		p = peaks{since: now, size: t.Size(), smallestMB: math.Inf(1)}
	}
	var workers, executors float64
	for _, w := range o.Workers {
		workers += telemetry.OrZero(w.Cores) - w.PollingCores
		if telemetry.OrZero(w.MaxHeapMB) > 0 && telemetry.OrZero(w.LiveHeapMB) > 0 {
			p.fullest, p.smallestMB = max(p.fullest, *w.LiveHeapMB / *w.MaxHeapMB), min(p.smallestMB, *w.MaxHeapMB)
		}
	}
	busiest := map[string]float64{}
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			helpers := cmp.Or(e.Helpers, &scheduler.HelperLoad{})
			work := telemetry.OrZero(e.Cores) - e.PollingCores + helpers.Cores + helpers.SubprocessCores
			executors, busiest[o.Components[i].ID] = executors+work, max(busiest[o.Components[i].ID], work)
		}
	}
	// What a worker uses at rest does not grow with its executors' work.
	const mostOverhead = 2
	for id, cores := range busiest {
		busiest[id] = max(p.cores[id], cores*min(mostOverhead, max(1, workers/max(executors, 1e-9))))
	}
	p.cores = busiest
	return p
}

// requests has those that are clearly off. Nobody knows whose a worker's live heap is, so heaps change all alike.
func (p peaks) requests(t *scheduler.Topology, settings scheduler.Settings) knob.Setting {
	const cpuStep, heapStep = 5, 16
	wanted := knob.Setting{}
	advise := func(key string, has, needs, step float64) {
		needs = step * math.Ceil(max(needs, 1)/step)
		if needs > rightEnough*has || rightEnough*needs < has {
			wanted[key] = knob.Of(needs)
		}
	}
	leastMB := cmp.Or(settings.MinWorkerHeapMB, scheduler.DefaultMinWorkerHeapMB)
	for _, c := range t.Components {
		cores, known := p.cores[c.ID]
		if c.Kind == scheduler.System || !known {
			continue
		}
		advise(knob.CPU+c.ID, c.Request.CPUPercent, 100*cpuMargin*cores, cpuStep)
		if p.fullest > 0 {
			factor := max(heapPerLive*p.fullest, min(1, leastMB/p.smallestMB))
			advise(knob.Heap+c.ID, c.Request.OnHeapMB, factor*c.Request.OnHeapMB, heapStep)
		}
	}
	return wanted
}

// noteRequests keeps lower ones for the next submission, which then still fits wherever the owner's own would.
// They count only where requests decide what fits.
func (r *review) noteRequests() {
	if r.t.Settings.Tune != scheduler.Act || r.Snapshot.Settings.Packing != scheduler.PackResources ||
		r.Now.Sub(r.kept.peaks.since) < wholeCycle {
		return
	}
	// What was lowered at this submission stays so, unless the peaks have risen.
	wanted := r.changed.Only(knob.IsRequest).With(r.Tuning.Requests)
	lower := wanted.Only(func(key string) bool {
		return wanted.Number(key) < r.conf.Owners.Number(key) && (r.t.Settings.TuneOverride || !r.conf.IsExplicit(key))
	})
	if !maps.Equal(lower, r.tuning.Requests) {
		r.propose(action.NoteRequests(lower), "Its next submission gets the requests that its peaks speak for.")
	}
}
