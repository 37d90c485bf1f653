package trends

import (
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// belongsTo says whether the series is this owner's, and not that of another topology that once had the name.
func (k *Kept) belongsTo(t *scheduler.Topology) bool {
	// One that was stored without an owner is known to be its own only if it ran then.
	lastKnown := (k.Next - int64(k.trailingGaps())) * k.StepSecs
	return k.Owner == t.Owner || k.Owner == "" && t.LaunchTimeSecs < lastKnown
}

func (k *Kept) trailingGaps() (gaps int) {
	for gaps < len(k.Values) && k.Values[len(k.Values)-1-gaps] < 0 {
		gaps++
	}
	return gaps
}

// claim lists the topologies whose input is followed, and leaves each with a series of its owner's.
// Where two owners' topologies go by one name at once, the series stays with the one that has it.
func (t *Trends) claim(s *scheduler.Snapshot, stepSecs int64) (followed []*scheduler.Topology) {
	var candidates []*scheduler.Topology
	claimed := map[string]bool{}
	for i := range s.Topologies {
		topology := &s.Topologies[i]
		if topology.IsTrial() {
			continue
		}
		candidates = append(candidates, topology)
		known := t.inputs[topology.FirstName()]
		if known != nil && known.StepSecs == stepSecs && known.belongsTo(topology) {
			known.Owner, claimed[topology.FirstName()] = topology.Owner, true
		}
	}
	for _, topology := range candidates {
		name := topology.FirstName()
		if !claimed[name] {
			t.inputs[name], claimed[name] = &series{Kept: Kept{Owner: topology.Owner, StepSecs: stepSecs}}, true
		}
		if t.inputs[name].Owner == topology.Owner {
			followed = append(followed, topology)
		}
	}
	return followed
}

// readInputs is by family.
func readInputs(followed []*scheduler.Topology, p *telemetry.Measurements) map[string]float64 {
	inputs := map[string]float64{}
	for _, topology := range followed {
		rate, known := Input(p.Of(topology.ID, p.Time).Observation)
		if known {
			// An original and its copy read the same source.
			inputs[topology.FirstName()] = max(rate, inputs[topology.FirstName()])
		}
	}
	return inputs
}
