// Package plugintest builds and installs real plugins for tests.
package plugintest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Misbehaving is the plugin whose file name says what it does wrong.
const Misbehaving = "github.com/stormvane/stormvane/plugins/internal/misbehave"

var built struct {
	sync.Mutex
	programs map[string][]byte
}

// Install builds a package, once for all tests, and writes it into the folder under the name. It returns the path.
func Install(t *testing.T, pkg, dir, name string) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.programs == nil {
		built.programs = map[string][]byte{}
	}
	if built.programs[pkg] == nil {
		path := filepath.Join(t.TempDir(), "plugin")
		output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", path, pkg).CombinedOutput()
		require.NoError(t, err, "%s", output)
		built.programs[pkg], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	// A host passes over a name that starts with a dot, and so never sees half a file.
	partial, path := filepath.Join(dir, "."+name), filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(partial, built.programs[pkg], 0o700))
	require.NoError(t, os.Rename(partial, path))
	return path
}

// Dir is a folder that only its owner can write, whatever the umask.
func Dir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "plugins")
	require.NoError(t, os.Mkdir(dir, 0o700))
	return dir
}

// Group lists the live processes in the group of one that is alive.
func Group(pid int) (members []int) {
	group := groupOf(pid)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if other, err := strconv.Atoi(entry.Name()); err == nil && group != "" && groupOf(other) == group {
			members = append(members, other)
		}
	}
	return members
}

// Alive is false for a process that has ended, reaped or not.
func Alive(pid int) bool { return groupOf(pid) != "" }

func groupOf(pid int) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// After the name come the state, the parent and the group.
	if fields := strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:])); len(fields) > 2 && fields[0] != "Z" {
		return fields[2]
	}
	return ""
}
