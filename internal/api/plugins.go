package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Plugins is what can place topologies, and which of it does by default.
type Plugins struct {
	Dir      string   `json:"dir,omitempty"`
	BuiltIn  []string `json:"built_in"`
	Plugins  []Plugin `json:"plugins"`
	Strategy Choice   `json:"strategy"`
	// Problem says why the folder cannot be read.
	Problem string `json:"problem,omitempty"`
}

// Plugin is a file in the plugin folder.
type Plugin struct {
	Name string `json:"name"`
	// State is starting, running, restarting, benched or refused.
	State   string   `json:"state"`
	Kinds   []string `json:"kinds,omitempty"`
	Summary string   `json:"summary,omitempty"`
	SHA256  string   `json:"sha256,omitempty"`
	// Checked means that a checksum file vouches for it.
	Checked  bool `json:"checked,omitempty"`
	PID      int  `json:"pid,omitempty"`
	Calls    int  `json:"calls"`
	Failures int  `json:"failures"`
	// Problem is the last failure, or why the file is refused.
	Problem string    `json:"problem,omitempty"`
	Retry   time.Time `json:"retry,omitzero"`
}

// The states and kinds of plugins that the optimizer acts on.
const (
	PluginStarting = "starting"
	PluginRunning  = "running"
	KindScaler     = "scaler"
	KindStrategy   = "strategy"
)

// Choice is the strategy for topologies that name none.
type Choice struct {
	Name string `json:"name"`
	// Configured is what storm.yaml gives. Where it differs, `plugin use` chose the other.
	Configured string `json:"configured"`
	// Pending means that the choice is in force, but that no round has shown it in the record yet.
	Pending bool `json:"pending,omitempty"`
}

// Plugins has the optimizer read its plugin folder, and lists what it finds.
func (c *Client) Plugins(ctx context.Context) (Plugins, error) {
	return callJSON[Plugins](ctx, c, http.MethodGet, "/api/v1/plugins", nil)
}

// UseStrategy switches the default strategy or, unless apply is set, only checks that it could.
func (c *Client) UseStrategy(ctx context.Context, name string, apply bool) (Choice, error) {
	query := url.Values{"name": {name}}
	if apply {
		query.Set("apply", "true")
	}
	return callJSON[Choice](ctx, c, http.MethodPost, "/api/v1/strategy?"+query.Encode(), nil)
}
