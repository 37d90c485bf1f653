package record

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// firstVersion must open whole in every later release.
const firstVersion = `{"version":1,"actions":3,"drains":[{"host":"a","action_id":"drain-3","since":"2026-01-02T03:04:05Z",` +
	`"batch":2,"pause_secs":30,"ordered":1,"moves":[{"action_id":"drain-3.1","topology":"t-1","from":{"supervisor":"s","port":6700}}]}],` +
	`"last_moved":"2026-01-02T03:05:00Z"}`

func TestFirstVersionOpensWhole(t *testing.T) {
	r, err := Decode(firstVersion)
	require.NoError(t, err)
	assert.JSONEq(t, firstVersion, r.Encode())
	assert.Equal(t, "drain-4", r.NewActionID("drain"))
}

func FuzzDecode(f *testing.F) {
	f.Add(firstVersion)
	f.Add(`{"version":2,"drains":[{"host":"a"}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if r, err := Decode(content); err == nil && r.Encode() != "" {
			again, err := Decode(r.Encode())
			require.NoError(t, err)
			require.Equal(t, r.Encode(), again.Encode())
		}
	})
}
