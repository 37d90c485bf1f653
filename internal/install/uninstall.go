package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

// Uninstall plans the return to the earlier scheduler. Other edits made to storm.yaml since the install stay.
func Uninstall(ctx context.Context, home stormhome.Home) (*Change, error) {
	before, err := stormyaml.Read(home.ConfFile)
	if err != nil {
		return nil, err
	}
	after, err := restoreScheduler(before)
	if err == nil {
		after, err = restoreValidator(before, after)
	}
	if err == nil {
		after, err = setHooks(after, false)
	}
	if err != nil {
		return nil, err
	}
	c := newChange(home, before, after)
	for _, path := range []string{home.Jar(), stormhome.BinaryFor(home.Jar())} {
		if exists(path) {
			c.Remove = append(c.Remove, path)
		}
	}
	if !c.Empty() {
		c.Notes = []string{
			cmp.Or(after.Values[stormhome.KeyScheduler], defaultScheduler) + " will decide. Stormvane's data folder stays.",
		}
	}
	c.noteTheEnd()
	c.removePlugin(ctx, home)
	return c, nil
}

// noteTheEnd keeps the goals in ZooKeeper, with their owners' consent, from coming back at a later install.
func (c *Change) noteTheEnd() {
	if installedIn(c.before) && exists(c.config.DataDir) {
		now := time.Now().UTC().Format(time.RFC3339Nano)
		c.writeFile(file{path: filepath.Join(c.config.DataDir, datadir.UninstalledFile), content: []byte(now), mode: private})
	}
}

// removePlugin keeps the jar unless Nimbus says that nothing names its hook: a worker that lacks the class crashes at each start.
func (c *Change) removePlugin(ctx context.Context, home stormhome.Home) {
	jar, folder := filepath.Join(home.Dir, bundle.JarPath), filepath.Join(home.Dir, bundle.CredentialsFolder)
	if !exists(jar) {
		if strings.Contains(c.before.Values[stormhome.KeyHooks], stormhome.HookClass) {
			c.Notes = append(c.Notes, "Supervisors need "+bundle.JarPath+" while any topology names its hook. Run uninstall on each: it checks that.")
		}
		return
	}
	switch users, err := hookUsers(ctx, c.before.Values); {
	case err != nil:
		c.Notes = append(c.Notes, fmt.Sprintf("%s stays, because it is unknown whether a topology names its hook: %v.", jar, err))
	case len(users) > 0:
		c.Notes = append(c.Notes, fmt.Sprintf("%s stays, because its hook is named by: %s. Run uninstall again once those have been "+
			"restarted or submitted again.", jar, strings.Join(users, ", ")))
	default:
		c.Remove = append(c.Remove, jar)
		credentials, err := os.ReadDir(folder)
		for _, entry := range credentials {
			c.Remove = append(c.Remove, filepath.Join(folder, entry.Name()))
		}
		if err == nil {
			c.Remove = append(c.Remove, folder)
		}
	}
}

func restoreScheduler(f *stormyaml.File) (*stormyaml.File, error) {
	if !installedIn(f) {
		return f, nil
	}
	f, err := keepEdits(f)
	if err != nil {
		return nil, err
	}
	class, err := earlierScheduler(f)
	if err != nil {
		return nil, err
	}
	if f, err = f.Revert(); err != nil {
		return nil, err
	}
	// The two differ where the admin wrote or changed the lines by hand.
	switch {
	case cmp.Or(f.Values[stormhome.KeyScheduler], defaultScheduler) == class:
		return f, nil
	case class == defaultScheduler:
		return f.Unset(stormhome.KeyScheduler)
	default:
		return f.Set(stormhome.KeyScheduler, class)
	}
}
