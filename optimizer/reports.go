package optimizer

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Secret is what the workers of the topology with the id prove themselves with, or is empty if it has none.
func (o *Optimizer) Secret(topology string) (secret string, known bool) {
	v, notLeading := o.path.View()
	if notLeading != nil {
		return "", false
	}
	secret, known = v.ReportSecrets[topology]
	return secret, known || slices.ContainsFunc(v.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.ID == topology })
}

// Early counts a worker whose topology no round here has shown, and returns when it should come again.
func (o *Optimizer) Early(topology string) time.Duration {
	v, notLeading := o.path.View()
	if notLeading != nil {
		// Workers report to every Nimbus, because they do not know which leads.
		o.telemetry.Count(telemetry.OnStandby, "")
		return settings.DefaultControl().Interval
	}
	o.telemetry.Count(telemetry.Unknown, fmt.Sprintf("%v: %.100q", telemetry.ErrUnknownTopology, topology))
	return v.Config.Interval
}

// Collect takes a worker's report, and returns how long the worker should wait before its next.
func (o *Optimizer) Collect(report *exchange.Report) time.Duration {
	v, notLeading := o.path.View()
	if notLeading != nil {
		return o.Early(report.Topology)
	}
	o.telemetry.Take(report, v.Now)
	return v.Config.Interval
}

// Orders are those for a topology's workers, or nil unless this Nimbus leads.
func (o *Optimizer) Orders(topology string) *exchange.Orders {
	v, notLeading := o.path.View()
	if notLeading != nil {
		return nil
	}
	return o.tuner.Orders(topology, v.Now)
}

// Refused counts a worker's connection or request that was turned away.
func (o *Optimizer) Refused(cause string) { o.telemetry.Count(telemetry.Refused, cause) }

// Foreign counts a report, or a proof, that was for another's topology.
func (o *Optimizer) Foreign(cause string) { o.telemetry.Count(telemetry.Foreign, cause) }
