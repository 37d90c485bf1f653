package bundle

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArchiveRepeatsAndGivesItsJarBack(t *testing.T) {
	identity, err := NewIdentity()
	require.NoError(t, err)
	archive, err := identity.Archive([]byte("jar"), "7628")
	require.NoError(t, err)
	again, err := identity.Archive([]byte("jar"), "7628")
	require.NoError(t, err)
	assert.Equal(t, archive, again)
	path := t.TempDir() + "/" + ArchiveFile
	require.NoError(t, os.WriteFile(path, archive, 0o600))
	jar, err := JarIn(path)
	require.NoError(t, err)
	assert.Equal(t, "jar", string(jar))
}
