package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Entry is one thing that happened.
type Entry struct {
	// Key tells entries apart. A later entry with the same key replaces the earlier.
	Key  string    `json:"key"`
	Time time.Time `json:"time"`
	// Topology is a name. It is empty for what concerns the whole cluster.
	Topology   string `json:"topology,omitempty"`
	TopologyID string `json:"topology_id,omitempty"`
	// CopyOf is the first name, where the topology is a copy that Stormvane made.
	CopyOf string `json:"copy_of,omitempty"`
	// Event is a round's outcome, an action's stage, or one of: advised, crash loop, drained, emptying, blocked, empty, undrained,
	// paused, resumed, fallback, lapsed.
	Event string `json:"event"`
	// State is set for what a round did.
	State    State  `json:"state,omitempty"`
	ActionID string `json:"action_id,omitempty"`
	// From and To are workers as HOST:PORT, or hosts.
	From    []string `json:"from,omitempty"`
	To      []string `json:"to,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
}

// DefaultHistoryLimit and MostHistoryLimit bound a query's Limit.
const (
	DefaultHistoryLimit = 100
	MostHistoryLimit    = 10_000
)

// HistoryQuery picks the latest Limit entries that match. A zero field matches all.
type HistoryQuery struct {
	// Topology is a name or an id.
	Topology, Host string
	Since, Until   time.Time
	Limit          int
}

// History is entries, oldest first.
type History struct {
	Entries []Entry `json:"entries"`
	// More means that older entries match too.
	More bool `json:"more,omitempty"`
	// Warning says why entries may be missing.
	Warning string `json:"warning,omitempty"`
}

// History reads the store.
func (c *Client) History(ctx context.Context, q HistoryQuery) (History, error) {
	values := url.Values{"topology": {q.Topology}, "host": {q.Host}, "limit": {strconv.Itoa(q.Limit)}}
	for name, t := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !t.IsZero() {
			values.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	return callJSON[History](ctx, c, http.MethodGet, "/api/v1/history?"+values.Encode(), nil)
}

// ParseHistoryQuery reads what [Client.History] sends.
func ParseHistoryQuery(values url.Values) (q HistoryQuery, err error) {
	q = HistoryQuery{Topology: values.Get("topology"), Host: values.Get("host")}
	limit := cmp.Or(values.Get("limit"), strconv.Itoa(DefaultHistoryLimit))
	if q.Limit, err = strconv.Atoi(limit); err != nil || q.Limit < 1 || q.Limit > MostHistoryLimit {
		return q, fmt.Errorf("the limit is %.40q, and must be from 1 to %d", limit, MostHistoryLimit)
	}
	for name, into := range map[string]*time.Time{"since": &q.Since, "until": &q.Until} {
		if text := values.Get(name); text != "" {
			if *into, err = time.Parse(time.RFC3339, text); err != nil {
				return q, fmt.Errorf("%s is %.40q, and not a time such as 2026-01-31T03:00:00Z", name, text)
			}
		}
	}
	return q, nil
}
