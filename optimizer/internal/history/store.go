package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

const (
	mostQueued = 10_000
	// mostEntries bounds the file, at about a kilobyte for each, however much happens within the days that are kept.
	mostEntries = 200_000
)

// Store is the SQLite file. Nothing waits for it: what is added is queued, and written later.
// While the file cannot be written the queue keeps the latest, and a damaged file is set aside.
type Store struct {
	path string

	// mutex guards what is queued, and is never held during I/O.
	mutex   sync.Mutex
	entries []Entry
	costs   map[string]telemetry.Remembered
	// failure is why the last use of the file failed, and notice what became of a damaged one.
	failure, notice string

	file sync.Mutex
	db   *sql.DB
}

// NewStore does not touch the file yet.
func NewStore(path string) *Store {
	return &Store{path: path, costs: map[string]telemetry.Remembered{}}
}

// Add queues entries.
func (s *Store) Add(entries ...Entry) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.entries = append(s.entries, entries...)
	s.entries = s.entries[max(0, len(s.entries)-mostQueued):]
}

// Remember queues the costs of a topology name.
func (s *Store) Remember(name string, costs telemetry.Remembered) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.costs[name] = costs
}

// Problems names what is wrong with the file, as sentences.
func (s *Store) Problems() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc([]string{s.failure, s.notice}, func(problem string) bool { return problem == "" })
}

// Working says whether the last use of the file succeeded.
func (s *Store) Working() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failure == ""
}

// Flush writes what is queued, all or nothing. What fails stays queued.
func (s *Store) Flush(ctx context.Context) error {
	s.file.Lock()
	defer s.file.Unlock()
	s.mutex.Lock()
	entries, costs, failed := s.entries, s.costs, s.failure != ""
	s.entries, s.costs = nil, map[string]telemetry.Remembered{}
	s.mutex.Unlock()
	if len(entries)+len(costs) == 0 && !failed && s.db != nil {
		return nil
	}
	err := s.use(ctx, func(db *sql.DB) error { return write(ctx, db, entries, costs) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failure = ""
	if err != nil {
		s.failure = fmt.Sprintf("History and costs are not being saved, because %v. Scheduling goes on.", err)
		maps.Copy(costs, s.costs)
		entries = append(entries, s.entries...)
		s.entries, s.costs = entries[max(0, len(entries)-mostQueued):], costs
	}
	return err
}

func write(ctx context.Context, db *sql.DB, entries []Entry, costs map[string]telemetry.Remembered) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, e := range entries {
		content, _ := json.Marshal(e) // It holds only text, and a time from a clock or from JSON.
		_, err := tx.ExecContext(ctx, `INSERT INTO history (key, time, topology, topology_id, copy_of, hosts, entry)
			VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET entry = excluded.entry`,
			e.Key, e.Time.UnixMilli(), e.Topology, e.TopologyID, e.CopyOf, hostsOf(e), string(content))
		if err != nil {
			return err
		}
	}
	for name, c := range costs {
		// Costs that JSON cannot hold are not worth keeping.
		content, err := json.Marshal(c)
		if err == nil {
			_, err := tx.ExecContext(ctx, `REPLACE INTO costs (name, time, costs) VALUES (?, ?, ?)`,
				name, c.Time.UnixMilli(), string(content))
			if err != nil {
				return err
			}
		}
	}
	return tx.Commit()
}

// hostsOf has a space on both sides of each, so that a search finds whole names.
func hostsOf(e Entry) string {
	hosts := map[string]bool{}
	for _, address := range slices.Concat(e.From, e.To) {
		host, _, err := net.SplitHostPort(address)
		if err == nil {
			address = host
		}
		hosts[address] = true
	}
	return " " + strings.Join(slices.Sorted(maps.Keys(hosts)), " ") + " "
}

// Prune deletes history from before the given time, and costs that are too old to be of use.
func (s *Store) Prune(ctx context.Context, now, before time.Time) error {
	s.file.Lock()
	defer s.file.Unlock()
	return s.use(ctx, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `DELETE FROM history WHERE time < ?1 OR id <= (SELECT max(id) FROM history) - ?2;
			DELETE FROM costs WHERE time < ?3`,
			before.UnixMilli(), mostEntries, now.Add(-telemetry.CostsKeep).UnixMilli())
		return err
	})
}

// Keep hands on the remembered costs, and then writes what is queued until the context ends.
// Oldest gives the time from which entries are kept, or zero while that is unknown.
func (s *Store) Keep(ctx context.Context, recall func(map[string]telemetry.Remembered), now, oldest func() time.Time) {
	const period, afterFailure = time.Second, 10 * time.Second
	const prunePeriod, lastWrite = time.Hour, 500 * time.Millisecond
	defer s.Close()
	var pruned time.Time
	for recalled := false; ctx.Err() == nil; {
		if !recalled {
			costs, err := s.Costs(ctx)
			recall(costs)
			recalled = err == nil
		}
		if now().Sub(pruned) > prunePeriod && !oldest().IsZero() && s.Prune(ctx, now(), oldest()) == nil {
			pruned = now()
		}
		wait := period
		if s.Flush(ctx) != nil || !recalled {
			wait = afterFailure
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWrite)
	defer cancel()
	_ = s.Flush(ending)
}
