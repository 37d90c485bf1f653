package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

// FileName is the store's name in the data folder.
const FileName = "store.db"

// migrations[v] takes a store from version v, which SQLite keeps as user_version, to the next. None is ever edited.
var migrations = []string{`
	CREATE TABLE history (
		id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time INTEGER NOT NULL,
		topology TEXT NOT NULL, topology_id TEXT NOT NULL, hosts TEXT NOT NULL, entry TEXT NOT NULL);
	CREATE INDEX history_by_time ON history (time);
	CREATE TABLE costs (name TEXT PRIMARY KEY, time INTEGER NOT NULL, costs TEXT NOT NULL);
`, `
	ALTER TABLE history ADD COLUMN copy_of TEXT NOT NULL DEFAULT '';
	UPDATE history SET copy_of = substr(topology, 1, length(rtrim(topology, '0123456789')) - 3)
		WHERE topology GLOB '*[0-9]' AND rtrim(topology, '0123456789') GLOB '?*-sv';
`}

var errDamaged = errors.New("it fails SQLite's check")

// use runs the work on the open file, whose lock the caller holds.
// If the file is damaged, it runs it again on a new one.
func (s *Store) use(ctx context.Context, work func(*sql.DB) error) error {
	err := s.attempt(ctx, work)
	var cause *sqlite.Error
	const primaryCode = 0xff
	corrupt := errors.As(err, &cause) &&
		slices.Contains([]int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}, cause.Code()&primaryCode)
	if corrupt || errors.Is(err, errDamaged) {
		err = s.setAside(err)
		if err == nil {
			err = s.attempt(ctx, work)
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be used: %w", s.path, err)
	}
	return nil
}

func (s *Store) attempt(ctx context.Context, work func(*sql.DB) error) (err error) {
	if s.db == nil {
		s.db, err = open(ctx, s.path)
		if err != nil {
			return err
		}
	}
	return work(s.db)
}

func open(ctx context.Context, path string) (*sql.DB, error) {
	if err := datadir.Dir(filepath.Dir(path)).Ensure(); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A predecessor may hold the lock for a moment yet.
	// The default journal, unlike WAL, needs no room on the disk for reading.
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(3000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("it has version %d, and this release knows %d, so it is left as it is: upgrade Stormvane",
			version, len(migrations))
	}
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" || version < 0 {
		return errDamaged
	}
	for ; version < len(migrations); version++ {
		_, err := db.ExecContext(ctx,
			fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", migrations[version], version+1))
		if err != nil {
			return err
		}
	}
	return nil
}

// setAside keeps the damaged file under a name of its own, for the admin to recover or delete.
func (s *Store) setAside(cause error) error {
	s.closeFile()
	aside := s.path + ".damaged"
	for n := 2; ; n++ {
		_, err := os.Lstat(aside)
		if err != nil {
			break
		}
		aside = fmt.Sprintf("%s.damaged-%d", s.path, n)
	}
	if err := os.Rename(s.path+"-journal", aside+"-journal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(s.path, aside); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.notice = fmt.Sprintf("The store was damaged (%v), so history starts anew. The old file is kept as %s.",
		cause, aside)
	return nil
}

func (s *Store) closeFile() {
	if s.db != nil {
		_ = s.db.Close()
		s.db = nil
	}
}

// Close writes nothing. A later use opens the file again.
func (s *Store) Close() {
	s.file.Lock()
	defer s.file.Unlock()
	s.closeFile()
}
