package state

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

// firstVersion must open whole in every later release.
const firstVersion = `{"version":1,"actions":3,"drains":[{"host":"a","action_id":"drain-3","since":"2026-01-02T03:04:05Z",` +
	`"batch":2,"pause_secs":30,"ordered":1,"moves":[{"action_id":"drain-3.1","topology":"t-1","from":{"supervisor":"s","port":6700}}]}],` +
	`"last_moved":"2026-01-02T03:05:00Z"}`

// secondVersion likewise.
const secondVersion = `{"version":2,"actions":1,"strategy":{"name":"mine","since":"2026-01-02T03:04:05Z"},` +
	`"changes":[{"action_id":"replace-1","topology":"t-1","from":null,"to":null,"name":"t","gain":0,"rate_before":200,` +
	`"resize":{"from":{"workers":1,"executors":{"b":2}},"to":{"workers":1,"executors":{"b":4}},"copy":{"name":"t-sv1","overlap":true}},` +
	`"steps":[{"stage":"proving","time":"2026-01-02T03:04:05Z","reasons":["x"]}]}],` +
	`"scalings":[{"name":"t","goal":{"since":"2026-01-02T03:04:05Z","target":300},"topology":"t-1","size":{"workers":1,"executors":{"b":2}},` +
	`"climb":{"trials":[{"size":{"workers":1,"executors":{"b":2}},"rate":200,"busy_millis":{"b":10}}]}}]}`

// thirdVersion likewise.
const thirdVersion = `{"version":3,"actions":2,` +
	`"changes":[{"action_id":"relocate-1","topology":"t-1","from":null,"to":null,"name":"t","approved":true,` +
	`"gain":0.5,"rate_before":200,"steps":[{"stage":"kept","time":"2026-01-02T03:04:05Z","reasons":["x"]}]}],` +
	`"hosts":[{"host":"a","action_id":"release-2","stage":"released","since":"2026-01-02T03:04:05Z",` +
	`"reason":"idle","closed":true}],` +
	`"dismissals":[{"policy":"relocate","since":"2026-01-02T03:04:05Z","until":"2026-01-03T03:04:05Z"}]}`

func TestReleasedVersionsOpenWholeAndAreWrittenInTheNewest(t *testing.T) {
	for _, stored := range []string{firstVersion, secondVersion, thirdVersion} {
		r, err := Decode(stored)
		require.NoError(t, err)
		assert.JSONEq(t, fmt.Sprintf(`{"version":%d`, Version)+stored[len(`{"version":1`):], r.Encode())
	}
}

func TestActionIDsGoOnFromTheStoredCount(t *testing.T) {
	r, err := Decode(firstVersion)
	require.NoError(t, err)
	assert.Equal(t, "drain-4", r.NewActionID("drain"))
}

func FuzzDecode(f *testing.F) {
	f.Add(firstVersion)
	f.Add(secondVersion)
	f.Add(thirdVersion)
	f.Add(`{"version":99,"drains":[{"host":"a"}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if r, err := Decode(content); err == nil && r.Encode() != "" {
			again, err := Decode(r.Encode())
			require.NoError(t, err)
			require.Equal(t, r.Encode(), again.Encode())
		}
	})
}

func TestSizesOfTheFirstReleaseLoseWhatStormAdds(t *testing.T) {
	const size = `{"workers":2,"executors":{"$checkpointspout":1,"sum":3}}`
	r, err := Decode(`{"version":3,"actions":1,"scalings":[{"name":"t","size":` + size + `}],` +
		`"changes":[{"name":"t","resize":{"from":` + size + `,"to":` + size + `}}]}`)
	require.NoError(t, err)
	require.True(t, r.Migrate(&scheduler.Snapshot{}))
	for _, migrated := range []scheduler.Size{r.Scalings[0].Size, r.Actions[0].Resize.From, r.Actions[0].Resize.To} {
		assert.Equal(t, map[string]int{"sum": 3}, migrated.Executors)
	}
}
