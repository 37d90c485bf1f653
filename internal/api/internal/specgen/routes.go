package main

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// route has a reply in JSON or, if it is public, one of a media type.
type route struct {
	pattern, id, summary, media string
	query                       []*huma.Param
	request, reply              reflect.Type
}

var wildcards = map[string]string{"topology": "A name or an id.", "host": "As Nimbus names it.", "id": "That of a proposal."}

func replying[Reply api.View | SnapshotFile](pattern, id, summary string, query ...*huma.Param) route {
	return route{pattern: pattern, id: id, summary: summary, query: query, reply: reflect.TypeFor[Reply]()}
}

func taking[Request interface{ Validate() error }](r route) route {
	r.request = reflect.TypeFor[Request]()
	return r
}

func asked(name, kind, description string) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: description, Schema: &huma.Schema{Type: kind}}
}

// SnapshotFile is a snapshot as it is saved.
type SnapshotFile struct {
	Version int `json:"version"`
	scheduler.Snapshot
}

const topology = "/api/v1/topologies/{topology}"

var pausedTopology = asked("topology", "string", "A name or an id. Without it, all.")

var routes = []route{
	{pattern: "GET /healthz", id: "health", summary: "Says ok while the optimizer runs.", media: "text/plain"},
	{pattern: "GET /metrics", id: "metrics", summary: "Metrics for Prometheus.", media: "text/plain"},
	{pattern: "GET /openapi.json", id: "description", summary: "This description.", media: "application/json"},

	replying[api.Status]("GET /api/v1/status", "status", "What `status --json` prints."),
	replying[api.Cluster]("GET /api/v1/cluster", "cluster", "Each node's condition, and what runs there."),
	replying[api.Consolidation]("GET /api/v1/nodes", "nodes", "What `explain --nodes --json` prints."),
	replying[api.Energy]("GET /api/v1/energy", "energy", "What `energy --json` prints."),
	replying[api.Shadow]("GET /api/v1/shadow", "shadow", "In shadow mode, both schedulers' plans."),
	replying[api.Plugins]("GET /api/v1/plugins", "plugins", "Reads the plugin folder, and gives what `plugin list --json` prints."),
	replying[api.History]("GET /api/v1/history", "history", "What `history --json` prints.",
		asked("topology", "string", "A name or an id."), asked("host", "string", "One that a worker left or came to."),
		asked("since", "string", "A time in RFC 3339."), asked("until", "string", "Likewise."),
		asked("limit", "integer", "From 1 to 10000; 100 if absent.")),
	replying[SnapshotFile]("GET /api/v1/snapshot", "snapshot", "What `snapshot` saves.", asked("round", "integer", "The latest if absent or 0.")),

	replying[api.Explanation]("GET "+topology, "explain", "What `explain --json` prints."),
	replying[api.Graph]("GET "+topology+"/graph", "graph", "Its components and edges with their load, and its input with the forecast."),
	replying[api.Front]("GET "+topology+"/front", "front", "Its Pareto front. Ask again while that is pending."),
	replying[api.KeyedInputs]("GET "+topology+"/keys", "keys", "The shares of the keys in its keyed streams, for `advise --topology`."),
	replying[api.Measurement]("GET "+topology+"/measurement", "measurement", "Its costs in the latest interval, for `profile`."),
	taking[api.ScaleRequest](replying[api.Scale]("POST "+topology+"/scale", "scale", "Sets its goal or, without apply, shows what would follow.")),
	replying[api.Tuning]("GET "+topology+"/tuning", "tuning", "How far its tuning is, and what that has changed."),
	taking[api.TuneRequest](replying[api.Tuning]("POST "+topology+"/tune", "tune",
		"Lets tuning act on it, or puts its owner's values back. Without apply, shows what would follow.")),
	taking[api.ReplaceRequest](replying[api.Replacement]("POST "+topology+"/replace", "replace",
		"Has a copy take over or, without apply, checks that.")),

	replying[api.Proposals]("GET /api/v1/advice", "advice", "The advice that waits for the admin."),
	replying[api.Action]("POST /api/v1/advice/{id}/approve", "approve", "Orders that one change. Advice that has changed since is not found."),
	replying[api.Proposal]("POST /api/v1/advice/{id}/dismiss", "dismiss", "Sets the policy's advice on the topology aside for a day."),
	taking[api.DrainRequest](replying[api.Drain]("POST /api/v1/drains/{host}", "drain", "Drains the host or, without apply, shows the moves.")),
	replying[api.Drain]("DELETE /api/v1/drains/{host}", "undrain", "Opens the host again."),
	replying[api.Pause]("POST /api/v1/pause", "pause", "Holds back all moves.", pausedTopology),
	replying[api.Pause]("DELETE /api/v1/pause", "resume", "Ends that pause.", pausedTopology),
	replying[api.Choice]("POST /api/v1/strategy", "useStrategy", "Switches the default strategy or, without apply, checks that it could.",
		asked("name", "string", "A built-in strategy or a plugin."), asked("apply", "boolean", "True makes the change.")),
}
