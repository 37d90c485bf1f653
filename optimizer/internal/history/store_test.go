package history

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func newStore(t *testing.T) *Store {
	s := NewStore(filepath.Join(t.TempDir(), "a #folder?", FileName))
	t.Cleanup(s.Close)
	return s
}

func entries(from, count int) (all []Entry) {
	for i := from; i < from+count; i++ {
		all = append(all, Entry{Key: fmt.Sprint(i), Time: noon.Add(time.Duration(i) * time.Hour), Reasons: []string{strings.Repeat("why ", 200)}})
	}
	return all
}

func history(t *testing.T, s *Store) Page {
	h, err := s.Entries(t.Context(), Query{Limit: 2 * mostQueued})
	require.NoError(t, err)
	return h
}

func execute(t *testing.T, s *Store, statements string) {
	require.NoError(t, s.use(t.Context(), func(db *sql.DB) error {
		_, err := db.ExecContext(t.Context(), statements)
		return err
	}))
}

func TestEntryWithAKnownKeyReplacesTheEarlier(t *testing.T) {
	s := newStore(t)
	s.Add(entries(0, 2)...)
	require.Len(t, history(t, s).Entries, 2)
	s.Add(Entry{Key: "0", Time: noon, State: Applied})
	s.Close()
	assert.Equal(t, append([]Entry{{Key: "0", Time: noon, State: Applied}}, entries(1, 1)...), history(t, s).Entries)
}

func TestStoreOfVersionOneOpensWhole(t *testing.T) {
	s := newStore(t)
	script, err := os.ReadFile("testdata/version-1.sql")
	require.NoError(t, err)
	s.path = filepath.Join(t.TempDir(), FileName)
	db, err := sql.Open("sqlite", s.path)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), string(script))
	require.NoError(t, err)
	require.NoError(t, db.Close())

	h, err := s.Entries(t.Context(), Query{Topology: "t-1", Host: "b", Limit: 1})
	require.NoError(t, err)
	assert.Equal(t, []Entry{{
		Key: "k", Time: noon, Topology: "t", TopologyID: "t-1", Event: "moved", State: Applied, ActionID: "relocate-1",
		From: []string{"a:6700"}, To: []string{"b:6701"}, Reasons: []string{"why"},
	}}, h.Entries)
	costs, err := s.Costs(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]telemetry.Remembered{"t": {Time: noon, Samples: 6, Rate: 100, Costs: &scheduler.Costs{
		Components: map[string]scheduler.ComponentCost{"c": {CPUMicros: 7}}, SendMicros: 1, ReceiveMicros: 2,
	}}}, costs, "costs that a round would refuse are left out")
}

func TestHistoryFollowsCopiesAndNotNamesThatLookAlike(t *testing.T) {
	s := newStore(t)
	script, err := os.ReadFile("testdata/version-1.sql")
	require.NoError(t, err)
	s.path = filepath.Join(t.TempDir(), FileName)
	db, err := sql.Open("sqlite", s.path)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), string(script)+`INSERT INTO history VALUES (2, 'old', 1767268800000, 't-sv1', '', '', '{"key":"old"}');`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	s.Add(Entry{Key: "copy", Time: noon, Topology: "t-sv2", CopyOf: "t"}, Entry{Key: "other", Time: noon, Topology: "t-sv3"})
	for name, want := range map[string][]string{"t": {"k", "old", "copy"}, "t-sv2": {"k", "old", "copy"}, "t-sv3": {"other"}} {
		h, err := s.Entries(t.Context(), Query{Topology: name, Limit: 9})
		require.NoError(t, err)
		var keys []string
		for _, e := range h.Entries {
			keys = append(keys, e.Key)
		}
		assert.Equal(t, want, keys, name)
	}
}

func TestNewerStoreIsNeverWritten(t *testing.T) {
	s := newStore(t)
	execute(t, s, "PRAGMA user_version = 99")
	s.Close()
	before, err := os.ReadFile(s.path)
	require.NoError(t, err)
	s.Add(entries(0, 1)...)
	require.ErrorContains(t, s.Flush(t.Context()), "has version 99")
	require.Error(t, s.Prune(t.Context(), noon, noon))
	after, err := os.ReadFile(s.path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestDamagedStoreIsSetAsideAndNotLost(t *testing.T) {
	s := newStore(t)
	for _, aside := range []string{".damaged", ".damaged-2"} {
		s.Add(entries(0, 100)...)
		require.NoError(t, s.Flush(t.Context()))
		s.Close()
		content, err := os.ReadFile(s.path)
		require.NoError(t, err)
		copy(content[4096:], strings.Repeat("junk", 4096))
		require.NoError(t, os.WriteFile(s.path, content, 0o600))

		s.Add(entries(100, 1)...)
		h := history(t, s)
		assert.Equal(t, entries(100, 1), h.Entries)
		assert.Contains(t, strings.Join(s.Problems(), " "), s.path+aside+".")
		kept, err := os.ReadFile(s.path + aside)
		require.NoError(t, err)
		assert.Equal(t, content, kept)
	}
}

func TestFullStoreKeepsTheLatestUntilThereIsRoom(t *testing.T) {
	s := newStore(t)
	execute(t, s, "PRAGMA max_page_count = 20")
	for batch := range 3 {
		s.Add(entries(batch*mostQueued/2, mostQueued/2)...)
		require.ErrorContains(t, s.Flush(t.Context()), "full")
	}
	assert.False(t, s.Working())
	assert.Contains(t, strings.Join(s.Problems(), " "), "are not being saved")
	execute(t, s, "PRAGMA max_page_count = 1000000")
	assert.Equal(t, entries(mostQueued/2, mostQueued), history(t, s).Entries)
	assert.Empty(t, s.Problems())
}

func TestRetentionIsBoundedByAgeAndByCount(t *testing.T) {
	s := newStore(t)
	s.Add(entries(0, 10)...)
	s.Remember("old", telemetry.Remembered{Costs: &scheduler.Costs{}, Time: noon.Add(-2 * telemetry.CostsKeep)})
	s.Remember("new", telemetry.Remembered{Costs: &scheduler.Costs{}, Time: noon})
	require.NoError(t, s.Flush(t.Context()))
	require.NoError(t, s.Prune(t.Context(), noon, noon.Add(4*time.Hour)))
	assert.Equal(t, entries(4, 6), history(t, s).Entries)
	costs, err := s.Costs(t.Context())
	require.NoError(t, err)
	assert.Len(t, costs, 1)

	execute(t, s, fmt.Sprint("UPDATE history SET id = id + ", mostEntries, " WHERE key = '9'"))
	require.NoError(t, s.Prune(t.Context(), noon, noon))
	assert.Equal(t, entries(9, 1), history(t, s).Entries)
}

const batch = 20

func TestKilledWriterLeavesWholeBatches(t *testing.T) {
	if path := os.Getenv("STORE_TO_WRITE"); path != "" {
		s := NewStore(path)
		for i := len(history(t, s).Entries); ; i += batch {
			s.Add(entries(i, batch)...)
			require.NoError(t, s.Flush(t.Context()))
			fmt.Println(i + batch)
		}
	}
	s := newStore(t)
	for run := range 8 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "STORE_TO_WRITE="+s.path)
		output, err := writer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, writer.Start())
		var confirmed int
		_, err = fmt.Fscan(bufio.NewReader(output), &confirmed)
		require.NoError(t, err)
		// Each run is killed at another point of a write.
		time.Sleep(time.Duration(run) * 700 * time.Microsecond)
		require.NoError(t, writer.Process.Kill())
		_ = writer.Wait()
		h := history(t, s)
		s.Close()
		require.Empty(t, strings.Join(s.Problems(), " "))
		require.GreaterOrEqual(t, len(h.Entries), confirmed)
		require.Zero(t, len(h.Entries)%batch)
	}
}
