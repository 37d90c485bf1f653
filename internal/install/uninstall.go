package install

import (
	"cmp"

	"github.com/stormvane/stormvane/internal/stormhome"
	"github.com/stormvane/stormvane/internal/stormyaml"
)

// Uninstall plans the return to the earlier scheduler. Other edits made to storm.yaml since the install stay.
func Uninstall(home stormhome.Home) (*Change, error) {
	before, err := stormyaml.Read(home.ConfFile)
	if err != nil {
		return nil, err
	}
	after := before
	if before.Values[stormhome.KeyScheduler] == stormhome.SchedulerClass {
		if after, err = restore(before); err != nil {
			return nil, err
		}
	}
	if after, err = removeValidator(after); err != nil {
		return nil, err
	}
	c := newChange(before, after)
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
	return c, nil
}

func restore(f *stormyaml.File) (*stormyaml.File, error) {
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
