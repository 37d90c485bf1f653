package lab

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRepeatsDoNotCloseAGapAndHalfALineIsLeftOut(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "old"), []byte("0 1000 old-1\n1 9000 old-1\n3 91"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "copy"), []byte("1 11000 copy-2\n2 12000 copy-2\n"), 0o644))
	records, err := ReadSink(dir)
	require.NoError(t, err)
	require.Len(t, records, 4)
	assert.Equal(t, Processed{Number: 2, Time: time.UnixMilli(12000), Topology: "copy-2"}, records[3])
	gap, repeats := Continuity(records, time.UnixMilli(9500))
	assert.Equal(t, 3*time.Second, gap)
	assert.Equal(t, 1, repeats)
	assert.EqualValues(t, 1, Missing(records, 4))
}
