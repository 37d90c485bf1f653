package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Query picks the latest Limit entries that match. A zero field matches all.
type Query struct {
	// Topology is a name or an id.
	Topology, Host string
	Since, Until   time.Time
	Limit          int
}

// Page is entries, oldest first. More means that older ones match too.
type Page struct {
	Entries []Entry
	More    bool
}

// Entries first writes what is queued.
func (s *Store) Entries(ctx context.Context, q Query) (Page, error) {
	_ = s.Flush(ctx) // Problems has its failure.
	since, until := int64(math.MinInt64), int64(math.MaxInt64)
	if !q.Since.IsZero() {
		since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	var h Page
	err := s.read(ctx, func(db *sql.DB) (*sql.Rows, error) {
		return db.QueryContext(ctx, `SELECT key, entry FROM history WHERE time BETWEEN ?1 AND ?2
			AND (?3 IN ('', topology, topology_id) OR coalesce(
				(SELECT nullif(copy_of, '') FROM history WHERE topology = ?3 ORDER BY id DESC LIMIT 1), ?3) IN (topology, copy_of))
			AND (?4 = '' OR instr(hosts, ' ' || ?4 || ' ')) ORDER BY time DESC, id DESC LIMIT ?5`,
			since, until, q.Topology, q.Host, q.Limit+1)
	}, func(_ string, content []byte) {
		var e Entry
		if json.Unmarshal(content, &e) == nil {
			h.Entries = append(h.Entries, e)
		}
	})
	h.More, h.Entries = len(h.Entries) > q.Limit, h.Entries[:min(len(h.Entries), q.Limit)]
	slices.Reverse(h.Entries)
	return h, err
}

// Costs leaves out those that a round would refuse.
func (s *Store) Costs(ctx context.Context) (map[string]telemetry.Remembered, error) {
	all := map[string]telemetry.Remembered{}
	return all, s.read(ctx, func(db *sql.DB) (*sql.Rows, error) { return db.QueryContext(ctx, `SELECT name, costs FROM costs`) },
		func(name string, content []byte) {
			var r telemetry.Remembered
			if json.Unmarshal(content, &r) == nil && usable(r.Costs) {
				all[name] = r
			}
		})
}

func usable(costs *scheduler.Costs) bool { return costs != nil && costs.Validate() == nil }

// read passes on each row of a query for a name and some JSON.
func (s *Store) read(ctx context.Context, query func(*sql.DB) (*sql.Rows, error), each func(name string, content []byte)) error {
	s.file.Lock()
	defer s.file.Unlock()
	return s.use(ctx, func(db *sql.DB) error {
		rows, err := query(db)
		if err != nil {
			return err
		}
		for err == nil && rows.Next() {
			var name string
			var content []byte
			if err = rows.Scan(&name, &content); err == nil {
				each(name, content)
			}
		}
		return errors.Join(err, rows.Err(), rows.Close())
	})
}
