package energy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/record"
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
	p := &telemetry.Picture{CPU: map[string]*scheduler.MeasuredCPU{"n0": used, "n1": used}, Nodes: []scheduler.NodeLoad{
		{Supervisor: "n0", Cores: new(4.0), UsedCores: new(2.0), Watts: new(70.0)}, {Supervisor: "n1", Cores: new(4.0), UsedCores: new(1.0)},
	}}
	var m Meter
	// The last gap is too long to count.
	for _, hour := range []int{0, 1, 2, 100} {
		p.Time = time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC)
		m.Observe(s, p, &record.Record{Hosts: []record.Host{{Host: "gone", Stage: record.Released}}}, &control)
	}
	report := m.Report(time.Time{})
	assert.ElementsMatch(t, []api.EnergyUse{
		{Name: host(0), MeasuredWh: 140, Watts: 70, Source: api.MeasuredEnergy},
		{Name: host(1), ModelledWh: 250, Watts: 125, Source: api.ModelledEnergy},
		{Name: host(2), ModelledWh: 200, Watts: 100, Source: api.UnknownLoad},
		{Name: host(3), ModelledWh: 200, Watts: 100, Source: api.ModelledEnergy},
		{Name: "gone", ModelledSavedWh: 80, Source: api.ReleasedHost},
	}, report.Nodes)
	assert.Equal(t, []api.EnergyUse{{Name: "t", MeasuredWh: 70, ModelledWh: 250, ModelledSavedWh: 80, Watts: 160, Source: api.MixedEnergy}},
		report.Topologies)
	assert.Equal(t, api.EnergyUse{MeasuredWh: 140, ModelledWh: 650, ModelledSavedWh: 80, Watts: 395, Source: api.MixedEnergy}, report.Total)
	assert.Empty(t, m.Report(p.Time.Add(time.Hour)).Total.Source)
}
