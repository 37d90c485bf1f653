package install

import (
	"cmp"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

const defaultValidator = "org.apache.storm.nimbus.DefaultTopologyValidator"

// choosePacking takes the packing from the replaced scheduler, unless the admin has chosen one.
// Resources packing comes with the validator, which gives new topologies the ackers that they had under RAS.
// So do tuning and the autoscaler where they may act, for which that sets them up, and reports, for their secrets.
func choosePacking(f *stormyaml.File, old predecessor) (_ *stormyaml.File, notes []string, err error) {
	if f.Values[settings.KeyPacking] == "" && old.byResources {
		if f, err = f.Set(settings.KeyPacking, string(scheduler.PackResources)); err != nil {
			return nil, nil, err
		}
	}
	notes = []string{"Packing: " + cmp.Or(f.Values[settings.KeyPacking], string(scheduler.PackWorkers)) + "."}
	validator := cmp.Or(f.Values[stormhome.KeyValidator], defaultValidator)
	config := settings.Parse(settings.Source{Values: f.Values})
	if !config.NeedsValidator() || validator == stormhome.ValidatorClass {
		return f, notes, nil
	}
	if validator != defaultValidator {
		notes = append(notes, validator+" still checks each submission, by way of Stormvane's validator.")
		if f, err = f.Set(settings.KeyValidatorOf, validator); err != nil {
			return nil, nil, err
		}
	}
	f, err = f.Set(stormhome.KeyValidator, stormhome.ValidatorClass)
	return f, notes, err
}

// restoreValidator also takes out one that the admin named by hand: Nimbus would not start without its jar.
func restoreValidator(before, f *stormyaml.File) (*stormyaml.File, error) {
	ours := func(f *stormyaml.File) bool { return f.Values[stormhome.KeyValidator] == stormhome.ValidatorClass }
	switch earlier := before.Values[settings.KeyValidatorOf]; {
	case earlier != "" && (ours(before) || ours(f)):
		return f.Set(stormhome.KeyValidator, earlier)
	case ours(f):
		return f.Unset(stormhome.KeyValidator)
	}
	return f, nil
}
