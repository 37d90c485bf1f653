package scheduler

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

const (
	// queueTuples is Storm's default for topology.executor.receive.buffer.size.
	queueTuples = 32768
	// longestQueueSecs is half of Storm's default message timeout. Tuples that wait longer in one queue begin to fail.
	longestQueueSecs = 15
	// idleShare is what Storm lets be free of the nearest receivers' queues when it sends a shuffle further.
	idleShare = 0.2
)

// routeShuffles sets how the graph's first edges, which have the groupings, find their receivers.
func (t *Topology) routeShuffles(g *model.Graph, groupings []Grouping) {
	_, tuplesIn := g.Streams()
	inFlight := t.InFlight()
	for i, grouping := range groupings {
		e := &g.Edges[i]
		receiver, cost := &t.Components[e.To], &g.Components[e.To]
		executors := float64(max(1, len(receiver.Executors)))
		// Storm records load only for an executor's first task, and takes the others to be full.
		tasksEach := float64(receiver.Tasks()) / executors
		widensAt := queueTuples * (1 - idleShare*tasksEach)
		fills := inFlight == 0 && !t.IsTrident() || inFlight*tuplesIn[e.To]/executors >= widensAt
		// With spare tasks, a shuffle that has once left its worker does not come back.
		nearest := !t.Settings.UniformShuffle && (tasksEach <= 1 || !fills)
		switch {
		case grouping == Shuffle && nearest:
			inTime := queueTuples*(cost.CPUSecs+cost.BlockedSecs) <= longestQueueSecs || !t.acked()
			e.Routing, e.Overflows = model.Nearest, fills && inTime && t.Costs != nil
		case grouping == LocalOrShuffle && nearest:
			e.Routing = model.Nearest
		case grouping == LocalOrShuffle:
			e.Routing = model.WorkerFirst
		}
	}
}

// feedsEveryTask is false where all tuples come by load-aware shuffles, which feed only each executor's first task.
func (t *Topology) feedsEveryTask(c *Component) bool {
	return slices.ContainsFunc(c.Inputs, func(in Input) bool {
		byLoad := (in.Grouping == Shuffle || in.Grouping == LocalOrShuffle) && !t.Settings.UniformShuffle
		return !byLoad && !IsStormsStream(in.Stream)
	})
}

// InFlight is the most spout tuples that the pending limit lets into the topology, or zero if it limits none.
// Trident's counts batches, of any size.
func (t *Topology) InFlight() (tuples float64) {
	if !t.acked() || t.IsTrident() {
		return 0
	}
	for i := range t.Components {
		if c := &t.Components[i]; c.Kind == Spout {
			tuples += float64(t.Settings.MaxSpoutPending * c.Tasks())
		}
	}
	return tuples
}

// acked is false only where Storm's ackers are known to have no executor.
func (t *Topology) acked() bool {
	acker := t.Component(AckerID)
	return acker == nil || len(acker.Executors) > 0
}

func describeStarved(t *Topology, p model.Prediction) string {
	if p.Starved.Executors == 0 {
		return ""
	}
	c := &t.Components[p.Starved.Component]
	text := fmt.Sprintf("No tuples reach %d of the %d executors of %s, because Storm keeps a shuffle close to its sender.",
		p.Starved.Executors, len(c.Executors), c.ID)
	if p.Overflows {
		text += " The predicted rate needs the nearer queues to fill first."
	}
	return text
}
