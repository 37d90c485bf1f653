package energy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

func TestMeasuredAndModelledEnergyStayApart(t *testing.T) {
	s, topology := ct.Cluster(4, 1), ct.Chain("t", 3, 3)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1), ct.Worker("n1", 0, 2), ct.Worker("n2", 0, 3)}
	s.Topologies = []scheduler.Topology{topology}
	host := func(n int) string { return s.Supervisors[n].Host }
	control := settings.Parse(settings.Source{Values: map[string]string{"stormvane.power.hosts": `{"gone": [40, 90]}`}}).Control
	control.Interval = time.Hour
	used := &scheduler.MeasuredCPU{Topologies: map[string]float64{topology.ID: 100}}
	p := &telemetry.Measurements{CPU: map[string]*scheduler.MeasuredCPU{"n0": used, "n1": used}, Nodes: []scheduler.NodeLoad{
		{Supervisor: "n0", Cores: new(4.0), UsedCores: new(2.0), Watts: new(70.0)}, {Supervisor: "n1", Cores: new(4.0), UsedCores: new(1.0)},
	}}
	var m Meter
	// The last gap is too long to count.
	for _, hour := range []int{0, 1, 2, 100} {
		p.Time = time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC)
		m.Observe(s, p, &state.Record{Hosts: []state.Host{{Host: "gone", Stage: state.Released}}}, &control)
	}
	ledger, now := m.Ledger(), p.Time
	assert.Equal(t, map[string]Entry{
		host(0): {MeasuredWh: 140, Watts: 70, Source: measured, Seen: now},
		host(1): {ModelledWh: 250, Watts: 125, Source: modelled, Seen: now},
		host(2): {ModelledWh: 200, Watts: 100, Source: unknownLoad, Seen: now},
		host(3): {ModelledWh: 200, Watts: 100, Source: modelled, Seen: now},
		"gone":  {ModelledSavedWh: 80, Source: released, Seen: now},
	}, ledger.Hosts)
	assert.Equal(t, map[string]Entry{
		"t": {MeasuredWh: 70, ModelledWh: 250, ModelledSavedWh: 80, Watts: 160, Source: mixed, Seen: now},
	}, ledger.Topologies)
	assert.Equal(t, Entry{MeasuredWh: 140, ModelledWh: 650, ModelledSavedWh: 80, Watts: 395, Source: mixed, Seen: now}, ledger.Total)
}
