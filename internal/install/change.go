// Package install puts Stormvane into a Storm home and takes it out again.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
)

// Change is what install or uninstall would do. Nothing happens until Apply.
type Change struct {
	// Write and Remove list files other than storm.yaml.
	Write  []string `json:"write,omitempty"`
	Remove []string `json:"remove,omitempty"`
	// Wake lists the hosts that consolidation has switched off, and that nothing else would switch on again.
	Wake []string `json:"wake,omitempty"`
	// Diff is the edit of storm.yaml, as a unified diff of only the lines that change.
	Diff  string   `json:"diff,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// RestartNimbus means that the change takes effect only then.
	RestartNimbus bool   `json:"restart_nimbus"`
	Applied       bool   `json:"applied"`
	Backup        string `json:"backup,omitempty"`

	files         []file
	before, after *stormyaml.File
	// config is the settings before the change.
	config settings.Config
}

func newChange(home stormhome.Home, before, after *stormyaml.File) *Change {
	diff := diffOf(before, after)
	return &Change{Diff: diff, RestartNimbus: diff != "", before: before, after: after, config: configIn(home, before)}
}

// Empty means that everything is already as it should be.
func (c *Change) Empty() bool { return len(c.Write)+len(c.Remove)+len(c.Wake) == 0 && c.Diff == "" }

// copyFile plans a copy unless it is already there, and says whether it did.
func (c *Change) copyFile(from, to string, mode fs.FileMode) (bool, error) {
	content, err := os.ReadFile(from)
	if err != nil {
		return false, err
	}
	return c.writeFile(file{to, content, mode}), nil
}

// writeFile plans a file unless it is already there, and says whether it did.
func (c *Change) writeFile(f file) bool {
	if old, err := os.ReadFile(f.path); err == nil && bytes.Equal(old, f.content) {
		if info, err := os.Stat(f.path); err == nil && info.Mode().Perm()&f.mode == f.mode {
			return false
		}
	}
	c.Write, c.files = append(c.Write, f.path), append(c.files, f)
	return true
}

// Apply works in an order that never lets storm.yaml name a class that is absent, wherever it is interrupted.
func (c *Change) Apply(now time.Time) error {
	for _, f := range c.files {
		if err := f.write(); err != nil {
			return err
		}
	}
	if c.Diff != "" {
		if err := c.writeConf(now); err != nil {
			return err
		}
	}
	for _, path := range c.Remove {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	c.Applied = true
	return nil
}

func (c *Change) writeConf(now time.Time) error {
	path, mode := c.before.Path, fs.FileMode(0o644)
	info, err := os.Stat(path)
	if err == nil {
		mode = info.Mode().Perm()
		c.Backup = unusedName(path + ".stormvane-" + now.UTC().Format("20060102T150405Z"))
		err = file{c.Backup, c.before.Bytes(), mode}.replace()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return file{path, c.after.Bytes(), mode}.replace()
}

func unusedName(stem string) string {
	name := stem + ".bak"
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s-%d.bak", stem, n)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func configIn(home stormhome.Home, f *stormyaml.File) settings.Config {
	return settings.Parse(settings.Source{Values: f.Values, StormHome: home.Dir})
}

func installedIn(f *stormyaml.File) bool {
	return f.Values[stormhome.KeyScheduler] == stormhome.SchedulerClass
}
