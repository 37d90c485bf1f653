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

// selectEntries finds a topology's copies by its first name, and its forerunners by a copy's.
const selectEntries = `SELECT key, entry FROM history WHERE time BETWEEN ?1 AND ?2
	AND (?3 IN ('', topology, topology_id) OR coalesce(
		(SELECT nullif(copy_of, '') FROM history WHERE topology = ?3 ORDER BY id DESC LIMIT 1), ?3) IN (topology, copy_of))
	AND (?4 = '' OR instr(hosts, ' ' || ?4 || ' ')) ORDER BY time DESC, id DESC LIMIT ?5`

// Entries first writes what is queued.
func (s *Store) Entries(ctx context.Context, q Query) (page Page, err error) {
	_ = s.Flush(ctx) // Problems has its failure.
	since, until := int64(math.MinInt64), int64(math.MaxInt64)
	if !q.Since.IsZero() {
		since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	take := func(_ string, e Entry) { page.Entries = append(page.Entries, e) }
	err = read(ctx, s, take, selectEntries, since, until, q.Topology, q.Host, q.Limit+1)
	page.More, page.Entries = len(page.Entries) > q.Limit, page.Entries[:min(len(page.Entries), q.Limit)]
	slices.Reverse(page.Entries)
	return page, err
}

// Costs leaves out those that a round would refuse.
func (s *Store) Costs(ctx context.Context) (map[string]telemetry.Remembered, error) {
	all := map[string]telemetry.Remembered{}
	take := func(name string, r telemetry.Remembered) {
		if r.Costs != nil && r.Costs.Validate() == nil {
			all[name] = r
		}
	}
	return all, read(ctx, s, take, `SELECT name, costs FROM costs`)
}

// read passes on each row of a query for a name and some JSON, unless that is damaged.
func read[Row Entry | telemetry.Remembered](
	ctx context.Context, s *Store, take func(string, Row), query string, args ...any,
) error {
	s.file.Lock()
	defer s.file.Unlock()
	return s.use(ctx, func(db *sql.DB) error {
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		for err == nil && rows.Next() {
			var name string
			var content []byte
			var row Row
			err = rows.Scan(&name, &content)
			if err == nil && json.Unmarshal(content, &row) == nil {
				take(name, row)
			}
		}
		return errors.Join(err, rows.Err(), rows.Close())
	})
}
