package optimizer

import (
	"cmp"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/overview"
	"github.com/stormvane/stormvane/scheduler"
)

func (o *Optimizer) describeCluster() api.Cluster {
	round := o.last.Load()
	if round == nil {
		return api.Cluster{Nodes: []api.Node{}}
	}
	return api.Cluster{Nodes: overview.Nodes(overview.Sources{
		Snapshot: round.snapshot, Record: new(o.orders.current()), Measured: o.picture.Load().NodesAt(o.options.Now()),
		Classes: cmp.Or(o.consolidation.Load(), &api.Consolidation{}).Nodes, HotPercent: round.config.Consolidation.OverloadPercent,
	})}
}

func (o *Optimizer) describeGraph(nameOrID string) (g api.Graph, err error) {
	var t *scheduler.Topology
	if g.Topology, t, err = o.journal.Summary(nameOrID); err != nil {
		return g, notFoundError{err}
	}
	picture, now := o.picture.Load(), o.options.Now()
	o.addMeasurements(&g.Topology, picture, now)
	g.Components, g.Edges = overview.Graph(t, picture.ObservationAt(t.ID, now))
	g.Input, g.Forecast = o.outlooks().Inputs[t.ID].Readings(), o.describeForecast(t.ID)
	return g, nil
}
