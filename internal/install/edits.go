package install

import (
	"encoding/json"
	"slices"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// keepEdits takes the mark off each added line that the admin has changed since, so that no revert deletes it.
func keepEdits(f *stormyaml.File) (*stormyaml.File, error) {
	for _, key := range f.Added() {
		if asWritten(f, key) {
			continue
		}
		var err error
		f, err = f.Disown(key)
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// asWritten says whether the key still has what an install gives it.
func asWritten(f *stormyaml.File, key string) bool {
	value := f.Values[key]
	switch key {
	case stormhome.KeyScheduler:
		return value == stormhome.SchedulerClass
	case stormhome.KeyValidator:
		return value == stormhome.ValidatorClass
	case settings.KeyPacking:
		return value == string(scheduler.PackResources)
	case settings.KeyReports:
		return value == everyAddress
	case stormhome.KeyHooks:
		original, err := f.Revert()
		return err == nil && slices.Equal(ownHooks(value), ownHooks(original.Values[key]))
	default:
		// These name the classes that an uninstall puts back.
		return key == settings.KeyShadowOf || key == settings.KeyPlacementBy || key == settings.KeyValidatorOf
	}
}

// ownHooks lists the admin's hooks in the key's value.
func ownHooks(value string) (hooks []string) {
	if value != "" && json.Unmarshal([]byte(value), &hooks) != nil {
		return []string{value}
	}
	return slices.DeleteFunc(hooks, func(class string) bool { return class == stormhome.HookClass })
}
