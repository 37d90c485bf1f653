package install

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestReplacedFileKeepsItsOwnerAndGetsTheModeAskedFor(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root may give a file away")
	}
	path := t.TempDir() + "/storm.yaml"
	write(t, path, "old")
	require.NoError(t, os.Chown(path, 12, 34))
	require.NoError(t, file{path, []byte("new"), 0o660}.replace())
	var now unix.Stat_t
	require.NoError(t, unix.Stat(path, &now))
	assert.Equal(t, "12:34 660 new", fmt.Sprintf("%d:%d %o %s", now.Uid, now.Gid, now.Mode&0o777, read(t, path)))
}
