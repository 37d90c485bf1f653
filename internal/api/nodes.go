package api

import (
	"context"
	"net/http"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Forecast is a topology's input in the steps to come, in tuples a second.
type Forecast struct {
	Method   string          `json:"method"`
	StepSecs float64         `json:"step_secs"`
	Points   []ForecastPoint `json:"points"`
	// Error is the method's recent mean error one step ahead, and NaiveError that of the best naive forecast.
	Error      float64 `json:"error"`
	NaiveError float64 `json:"naive_error"`
}

// ForecastPoint is the step that begins at its time, with a 95% interval.
type ForecastPoint struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
	Low   float64   `json:"low"`
	High  float64   `json:"high"`
}

// Consolidation is what was last made of the nodes.
type Consolidation struct {
	Mode    scheduler.Mode `json:"mode"`
	Time    time.Time      `json:"time,omitzero"`
	Nodes   []NodeState    `json:"nodes"`
	Reasons []string       `json:"reasons"`
	// Advised means that it proposes something which its mode keeps it from doing.
	Advised bool `json:"advised,omitempty"`
}

// NodeClass is how a node is expected to be loaded.
type NodeClass string

// The classes of a node.
const (
	Overloaded NodeClass = "overloaded"
	Normal     NodeClass = "normal"
	Surplus    NodeClass = "surplus"
	Unknown    NodeClass = "unknown"
)

// NodeState is a supervisor with the load that is expected of it.
type NodeState struct {
	Supervisor string    `json:"supervisor"`
	Host       string    `json:"host"`
	Workers    int       `json:"workers"`
	Class      NodeClass `json:"class"`
	// Shares has, by resource, the part of it that will be in use. One that is not known is absent.
	Shares map[string]float64 `json:"shares,omitempty"`
	// Basis says what that rests on, or why nothing is known.
	Basis string `json:"basis"`
}

// HostPower is a host that consolidation has taken out of use, or did so of late.
type HostPower struct {
	Host     string    `json:"host"`
	ActionID string    `json:"action_id"`
	Stage    string    `json:"stage"`
	Since    time.Time `json:"since"`
	Reason   string    `json:"reason"`
	Failed   bool      `json:"failed,omitempty"`
}

// MayBeOff says whether the release command has been started for the host, and the host has not come back.
func (h HostPower) MayBeOff() bool {
	return h.Stage == "releasing" || h.Stage == "released" || h.Stage == "waking"
}

// Energy is what the cluster has used while this optimizer, or an earlier one with its data folder, led.
type Energy struct {
	Since time.Time `json:"since,omitzero"`
	// Until is when it last counted.
	Until time.Time `json:"until,omitzero"`
	// Hours is the time that was counted.
	Hours      float64     `json:"hours"`
	Total      EnergyUse   `json:"total"`
	Nodes      []EnergyUse `json:"nodes"`
	Topologies []EnergyUse `json:"topologies"`
}

// EnergyUse is that of a host or a topology. Measured energy is from RAPL counters, and modelled energy from a power curve.
type EnergyUse struct {
	Name       string  `json:"name,omitempty"`
	MeasuredWh float64 `json:"measured_wh"`
	ModelledWh float64 `json:"modelled_wh"`
	// ModelledSavedWh is what released hosts would have used while idle. No counter can measure that.
	ModelledSavedWh float64 `json:"modelled_saved_wh"`
	// Watts is of the moment, and Source says where it is from. Both are absent for what is no longer there.
	Watts  float64      `json:"watts,omitempty"`
	Source EnergySource `json:"source,omitempty"`
}

// EnergySource is what a figure rests on.
type EnergySource string

// A node whose workers do not report is taken to be idle, which is too low.
const (
	MeasuredEnergy EnergySource = "measured"
	ModelledEnergy EnergySource = "modelled"
	MixedEnergy    EnergySource = "partly modelled"
	UnknownLoad    EnergySource = "modelled, load unknown"
	ReleasedHost   EnergySource = "released"
)

// Consolidation reads the nodes' classes, with the reasons for what is done about them.
func (c *Client) Consolidation(ctx context.Context) (Consolidation, error) {
	return callJSON[Consolidation](ctx, c, http.MethodGet, "/api/v1/nodes", nil)
}

// Energy reads what was used and saved.
func (c *Client) Energy(ctx context.Context) (Energy, error) {
	return callJSON[Energy](ctx, c, http.MethodGet, "/api/v1/energy", nil)
}
