package history_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestHistorySaysWhenWhereAndWhyAWorkerMoved(t *testing.T) {
	s := sim.Lopsided(t, "act")
	s.Until("kept")
	entries := s.History("topology=t&host=n0&since=2026-01-01T02:50:00Z&until=2026-01-01T03:10:00Z").Entries
	require.GreaterOrEqual(t, len(entries), 2)
	assert.Contains(t, entries[0].Reasons[0], "more sustainable rate")
	moved := entries[1]
	assert.Equal(t, []any{"moved", "applied", "relocate-1"}, []any{moved.Event, string(moved.State), moved.ActionID})
	assert.Equal(t, []string{"n0:6700", "n1:6700"}, moved.From)
	assert.Contains(t, moved.Reasons[0], "replaces the workers in n0:6700 (__acker×1 c0×1 c1×2)")
	assert.Empty(t, s.History("host=n").Entries)
	assert.Empty(t, s.History("since=2026-01-02T00:00:00Z").Entries)
	assert.True(t, s.History("limit=1").More)
	code, text := s.Call(http.MethodGet, "history?since=yesterday", nil)
	assert.Equal(t, http.StatusBadRequest, code, text)
}

func TestDamagedOrUnwritableStoreStopsNoRoundAndNoAction(t *testing.T) {
	for problem, spoil := range map[string]func(path string) error{
		"was damaged": func(path string) error {
			return os.WriteFile(path, []byte(strings.Repeat("junk", 2000)), 0o600)
		},
		"are not being saved": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		s := sim.Lopsided(t, "act")
		require.NoError(t, spoil(filepath.Join(s.Dir, "store.db")))
		assert.Len(t, s.Until("checking"), 2)
		s.Call(http.MethodGet, "history", nil) // That first writes what is queued.
		s.Until("kept")
		assert.Contains(t, s.Status().Warnings[0], problem)
	}
}
