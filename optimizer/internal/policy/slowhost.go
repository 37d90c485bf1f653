package policy

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/scheduler"
)

// SlowHost is the first that holds the topology back, or nil. One that only lacks CPU is left to the model.
func (r *Review) SlowHost(t *scheduler.Topology) *scheduler.Slowness {
	o := r.Measured(t).Observation
	for i := range o.Components {
		slow := o.Components[i].SlowHost()
		full := func(n scheduler.NodeLoad) bool {
			return n.Supervisor == slow.Supervisor && n.Busy() >= scheduler.SaturatedFrom
		}
		if slow != nil && !slices.ContainsFunc(r.Measurements.Nodes, full) {
			return slow
		}
	}
	return nil
}

// DescribeSlowness is a sentence with the evidence.
func (r *Review) DescribeSlowness(t *scheduler.Topology, s *scheduler.Slowness) string {
	return fmt.Sprintf("A tuple in %s takes %.1f ms on %s, and %.1f ms elsewhere.",
		t.NameOf(s.Component), 1000*s.Secs, r.Snapshot.HostOf(s.Supervisor), 1000*s.UsualSecs)
}

// Leave is the move that takes the topology's workers off a slow host. Without one, the sentence says why.
func (r *Review) Leave(t *scheduler.Topology, s *scheduler.Slowness) (*action.Move, string) {
	host := r.Snapshot.HostOf(s.Supervisor)
	change, err := r.Cluster().Leave(t.ID, s.Supervisor)
	if err != nil {
		return nil, fmt.Sprintf("It cannot leave %s, because %v.", host, err)
	}
	// Something else may well limit it before it is twice as fast.
	gain := min(1, s.Secs/s.UsualSecs-1)
	return &action.Move{Rearrangement: *change, Gain: gain, SlowHost: host},
		fmt.Sprintf("It should leave %s, and avoid it for a day.", host)
}
