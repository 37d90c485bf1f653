package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
)

// Mode says who decides after the install.
type Mode int

// The modes.
const (
	// AsBefore is Live for a first install, and keeps the mode on an upgrade.
	AsBefore Mode = iota
	Live
	Shadow
	// KeepScheduler leaves only placement to the present scheduler.
	KeepScheduler
)

// Options are the admin's choices.
type Options struct {
	Home stormhome.Home
	// Binary is the running stormvane. The jar is found from it.
	Binary string
	Mode   Mode
	// Force replaces a scheduler whose rules are then lost.
	Force bool
	// Hooks switches the metrics plugin on or off for new topologies. Nil leaves it as it is.
	Hooks *bool
}

// Install plans an install or an upgrade.
func Install(o Options) (*Change, error) {
	before, err := stormyaml.Read(o.Home.ConfFile)
	if err != nil {
		return nil, err
	}
	version := o.Home.Version()
	after, hooksNote, err := configureHooks(before, o)
	if err != nil {
		return nil, err
	}
	after, notes, err := configure(after, o)
	if err != nil {
		return nil, err
	}
	c := newChange(o.Home, before, after)
	for _, note := range append(notes, hooksNote, version.Doubt(), stormhome.OtherNimbuses(after.Values)) {
		if note != "" {
			c.Notes = append(c.Notes, note)
		}
	}
	if err := c.copyProgram(o); err != nil {
		return nil, err
	}
	c.planBundle(o)
	return c, nil
}

func modeIn(f *stormyaml.File) Mode {
	switch {
	case !installedIn(f):
		return AsBefore
	case f.Values[settings.KeyShadowOf] != "":
		return Shadow
	case f.Values[settings.KeyPlacementBy] != "":
		return KeepScheduler
	default:
		return Live
	}
}

func configure(f *stormyaml.File, o Options) (*stormyaml.File, []string, error) {
	if mode := modeIn(f); mode != AsBefore && cmp.Or(o.Mode, mode) == mode {
		after, _, err := choosePacking(f, predecessor{})
		return after, []string{map[Mode]string{
			Shadow:        "Shadow mode stays on: " + f.Values[settings.KeyShadowOf] + " decides. With --live, Stormvane would.",
			KeepScheduler: f.Values[settings.KeyPlacementBy] + " goes on placing workers. With --live, Stormvane would.",
		}[mode]}, err
	}
	class, err := earlierScheduler(f)
	if err != nil {
		return nil, nil, err
	}
	old := describe(class, f.Values)
	if f, err = f.Set(stormhome.KeyScheduler, stormhome.SchedulerClass); err != nil {
		return nil, nil, err
	}
	f, notes, err := choosePacking(f, old)
	if err != nil {
		return nil, nil, err
	}
	for _, key := range []string{settings.KeyShadowOf, settings.KeyPlacementBy} {
		if f, err = f.Unset(key); err != nil {
			return nil, nil, err
		}
	}
	if o.Mode == Shadow {
		f, err = f.Set(settings.KeyShadowOf, class)
		return f, append(notes, "Shadow mode: "+class+" goes on deciding, and Stormvane only records its plans.", old.lostInShadow), err
	}
	if o.Mode == KeepScheduler {
		f, err = f.Set(settings.KeyPlacementBy, class)
		return f, append(notes, class+" goes on placing workers. Stormvane measures, resizes and tunes.", old.lostInShadow), err
	}
	if old.lost != "" {
		if !o.Force {
			return nil, nil, fmt.Errorf("%s names %s.\nReplacing it loses %s.\n"+
				"Use --keep-scheduler to leave placement to it, --shadow to only watch, or --force to replace it", f.Path, class, old.lost)
		}
		notes = append(notes, "Replacing "+class+" loses "+old.lost+".")
	}
	return f, notes, nil
}

// earlierScheduler is the class that decides, or last decided, in Stormvane's place.
func earlierScheduler(f *stormyaml.File) (string, error) {
	class := f.Values[stormhome.KeyScheduler]
	if class == stormhome.SchedulerClass {
		original, err := f.Revert()
		if err != nil {
			return "", err
		}
		class = cmp.Or(f.Values[settings.KeyShadowOf], f.Values[settings.KeyPlacementBy], original.Values[stormhome.KeyScheduler])
	}
	if class == "" || class == stormhome.SchedulerClass {
		return defaultScheduler, nil
	}
	return class, nil
}

func (c *Change) copyProgram(o Options) error {
	if version := o.Home.Version(); version.TooOld() {
		return fmt.Errorf("%s holds Storm %s, and Stormvane needs 2.6 or later", o.Home.Dir, version.Text)
	}
	jar, err := JarBeside(o.Binary)
	if err != nil {
		return err
	}
	for _, other := range o.Home.JarsWith(stormhome.SchedulerClass) {
		if other != o.Home.Jar() {
			return fmt.Errorf("%s already holds Stormvane's classes: remove it, so that Nimbus does not find two copies", other)
		}
	}
	if _, err := c.copyFile(o.Binary, stormhome.BinaryFor(o.Home.Jar()), 0o755); err != nil {
		return err
	}
	jarChanges, err := c.copyFile(jar, o.Home.Jar(), 0o644)
	c.RestartNimbus = c.RestartNimbus || jarChanges
	return err
}

// JarBeside finds the jar in an unpacked archive, or in a Storm home that the binary was installed into.
func JarBeside(binary string) (string, error) {
	root := filepath.Dir(filepath.Dir(binary))
	for _, dir := range []string{"lib", "extlib-daemon"} {
		if info, err := os.Stat(filepath.Join(root, dir, stormhome.JarName)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(root, dir, stormhome.JarName), nil
		}
	}
	return "", fmt.Errorf("%s is missing: run the stormvane in the unpacked archive, or in dist/stormvane after `make build`",
		filepath.Join(root, "lib", stormhome.JarName))
}
