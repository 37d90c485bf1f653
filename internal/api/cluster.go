package api

// Cluster is every node with what runs there.
type Cluster struct {
	Nodes []Node `json:"nodes"`
}

// Condition is what an admin would first want to know of a node.
type Condition string

// A node is hot above stormvane.consolidate.overload.percent, and idle without workers.
// It is lost once Nimbus no longer lists it, silent if its workers' figures have stopped, and stale while no round runs.
// One that the admin has drained is emptying or blocked for as long as it has a worker.
const (
	NodeLost        Condition = "lost"
	NodeSilent      Condition = "silent"
	NodeStale       Condition = "stale"
	NodeHot         Condition = "hot"
	NodeWorking     Condition = "working"
	NodeUnmeasured  Condition = "unmeasured"
	NodeIdle        Condition = "idle"
	NodeBlacklisted Condition = "blacklisted"
	NodeBlocked     Condition = "blocked"
	NodeDrained     Condition = "drained"
	NodeEmptying    Condition = "emptying"
	NodeReleased    Condition = "released"
	NodeWaking      Condition = "waking"
)

// Node is a supervisor, or a lost, drained or released host that Nimbus no longer lists.
type Node struct {
	Host       string    `json:"host"`
	Supervisor string    `json:"supervisor,omitempty"`
	Rack       string    `json:"rack,omitempty"`
	Condition  Condition `json:"condition"`
	// Reason is absent where the figures say it all.
	Reason string `json:"reason,omitempty"`
	Slots  int    `json:"slots"`
	// CPU and Memory are the shares in use, where they were measured.
	CPU    *float64 `json:"cpu,omitempty"`
	Memory *float64 `json:"memory,omitempty"`
	// AgeSecs is of those two.
	AgeSecs *float64 `json:"age_secs,omitempty"`
	Tenants []Tenant `json:"tenants,omitempty"`
}

// Tenant is what a topology has on a node.
type Tenant struct {
	Topology  string `json:"topology"`
	Workers   int    `json:"workers"`
	Executors int    `json:"executors"`
}
