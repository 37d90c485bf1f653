package telemetry

import (
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Remembered is the costs of the topologies of one name. The store keeps it as JSON.
type Remembered struct {
	Costs *scheduler.Costs `json:"costs"`
	// Owner is that of the topology that they were measured on.
	Owner string `json:"owner,omitempty"`
	// Time is that of the last of the Samples behind them, and Rate their mean.
	Time    time.Time `json:"time"`
	Samples int       `json:"samples"`
	Rate    float64   `json:"rate"`
}

// CostsKeep is how long costs outlive their last measurement.
const CostsKeep = 90 * 24 * time.Hour

// Recall takes costs from an earlier process. Those that this one has measured stay.
func (t *Telemetry) Recall(costs map[string]Remembered) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	maps.Copy(costs, t.costs)
	t.costs = costs
}

// covers says whether the costs are those of this owner and graph, and not of another topology that once had its name.
func (r Remembered) covers(t *scheduler.Topology) bool {
	// Costs that were stored without an owner are known to be its own only if it ran then.
	own := r.Owner == t.Owner || r.Owner == "" && t.LaunchTimeSecs <= r.Time.Unix()
	return own && r.Costs != nil && !slices.ContainsFunc(t.Components, func(c scheduler.Component) bool {
		cost, known := r.Costs.Components[c.ID]
		// A Trident spout without a weight was taken for a bolt, and batches for tuples.
		return !known && c.Kind != scheduler.System || isBatched(&c) && cost.InputWeight == 0
	})
}

// learn blends a settled observation into the remembered costs.
func (t *Telemetry) learn(tracked *topology, o *scheduler.Observation, now time.Time) {
	// Tuples look dearer the fewer there are, so a quiet night must not replace what the day has shown.
	const quiet, dayAndNight = 0.5, 25 * time.Hour
	topology, name := tracked.Topology, tracked.FirstName()
	costs, old := Estimate(topology, o), t.costs[name]
	// A round refuses a snapshot with invalid costs, and no measurement may cause that.
	if costs == nil || costs.Validate() != nil {
		tracked.loaded = 0
		return
	}
	// One stall makes an idle executor look busy, and its few tuples very dear.
	if tracked.loaded++; tracked.loaded < fewestSamples {
		return
	}
	next := Remembered{Costs: costs, Owner: topology.Owner, Time: now, Samples: 1, Rate: o.Rate}
	if old.covers(topology) && now.Sub(old.Time) < dayAndNight {
		if costs.Rough && !old.Costs.Rough || o.Rate < quiet*old.Rate && !o.Busy() {
			return
		}
		if costs.Rough == old.Costs.Rough && old.Rate >= quiet*o.Rate {
			next.Samples = min(old.Samples+1, mostSamples)
			if o.Busy() {
				costs.DelayMicros, costs.Evenness = old.Costs.DelayMicros, old.Costs.Evenness
			}
			blend(costs, old.Costs, 1/float64(next.Samples))
			next.Rate += (old.Rate - o.Rate) * (1 - 1/float64(next.Samples))
		}
	}
	if t.costs == nil {
		t.costs = map[string]Remembered{}
	}
	t.costs[name] = next
}

// blend moves fresh costs towards the old, so that they keep the given weight.
func blend(fresh, old *scheduler.Costs, weight float64) {
	mix := func(into *float64, earlier float64) { *into = weight**into + (1-weight)*earlier }
	mix(&fresh.SendMicros, old.SendMicros)
	mix(&fresh.ReceiveMicros, old.ReceiveMicros)
	mix(&fresh.MicrosPerKB, old.MicrosPerKB)
	mix(&fresh.WorkerCPUPercent, old.WorkerCPUPercent)
	mix(&fresh.ExecutorCPUPercent, old.ExecutorCPUPercent)
	mix(&fresh.WorkerHeapMB, old.WorkerHeapMB)
	mix(&fresh.DelayMicros, old.DelayMicros)
	mix(&fresh.Evenness, old.Evenness)
	for id, cost := range fresh.Components {
		if earlier, known := old.Components[id]; known {
			mix(&cost.CPUMicros, earlier.CPUMicros)
			mix(&cost.BlockedMicros, earlier.BlockedMicros)
			mix(&cost.HeldMicros, earlier.HeldMicros)
			if cost.Concurrency > 0 && earlier.Concurrency > 0 {
				mix(&cost.Concurrency, earlier.Concurrency)
			}
			mix(&cost.InputWeight, earlier.InputWeight)
			fresh.Components[id] = cost
		}
	}
	for i := range min(len(fresh.Streams), len(old.Streams)) {
		s, earlier := &fresh.Streams[i], &old.Streams[i]
		if s.From != earlier.From || s.To != earlier.To || s.Stream != earlier.Stream {
			continue
		}
		mix(&s.OutPerIn, earlier.OutPerIn)
		mix(&s.Bytes, earlier.Bytes)
		for task := 0; task < len(s.TaskShares) && len(s.TaskShares) == len(earlier.TaskShares); task++ {
			mix(&s.TaskShares[task], earlier.TaskShares[task])
		}
	}
}

func (t *Telemetry) forgetOldCosts(now time.Time) {
	maps.DeleteFunc(t.costs, func(_ string, r Remembered) bool { return now.Sub(r.Time) > CostsKeep })
}
