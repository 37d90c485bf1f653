//go:build e2e

package integration

import (
	"archive/zip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJarsHoldNothingOutsideOurPackage(t *testing.T) {
	jars, err := filepath.Glob("../dist/stormvane/lib/*.jar")
	require.NoError(t, err)
	require.NotEmpty(t, jars)
	for _, jar := range jars {
		archive, err := zip.OpenReader(jar)
		require.NoError(t, err)
		for _, file := range archive.File {
			ours := strings.HasPrefix(file.Name, "io/stormvane/") && strings.HasSuffix(file.Name, ".class")
			listing := file.Name == "META-INF/MANIFEST.MF" || file.Name == "META-INF/services/org.apache.storm.validation.Validated"
			assert.True(t, ours || file.FileInfo().IsDir() || listing, file.Name)
		}
		require.NoError(t, archive.Close())
	}
}
