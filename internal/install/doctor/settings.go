package doctor

import (
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// checkStormSettings names what storm.yaml asks of Storm's own schedulers and does not get. Topologies' settings come with the rounds.
func (r *Report) checkStormSettings(config settings.Config, values map[string]string) {
	for _, key := range settings.Unhonoured(values) {
		if config.PlacementBy == "" {
			r.add(Warn, "storm.yaml sets %s, which Stormvane does not honour.", key)
		}
	}
	if config.TunesWhereAsked(scheduler.Act) == scheduler.Act &&
		values[stormhome.KeyValidator] != stormhome.ValidatorClass {
		r.add(Warn, "%s is not %s, so no topology gets a pending window, or starts tuned: run `stormvane install`.",
			stormhome.KeyValidator, stormhome.ValidatorClass)
	}
	if config.ScalesWhereAsked(scheduler.Act) == scheduler.Act {
		r.checkGrowth(values)
	}
	if config.Round.Packing != scheduler.PackResources {
		if values["resource.aware.scheduler.user.pools"] != "" {
			r.add(Warn, "storm.yaml sets resource.aware.scheduler.user.pools, which only resources packing honours.")
		}
		if p := config.Round.PriorityStrategy; p == scheduler.PriorityFIFO || p == scheduler.PriorityGeneric {
			r.add(Warn, "storm.yaml sets %s, which only resources packing honours.", settings.KeyPriorityStrategy)
		}
		return
	}
	if values[stormhome.KeyValidator] != stormhome.ValidatorClass {
		r.add(Warn, "%s is not %s, so a topology that leaves topology.acker.executors unset gets only topology.workers ackers: "+
			"run `stormvane install`.", stormhome.KeyValidator, stormhome.ValidatorClass)
	}
	if values["nimbus.slots.perTopology"] != "" {
		r.add(Warn, "Nimbus checks topology.workers against nimbus.slots.perTopology, which it does not under the ResourceAwareScheduler. "+
			"The setting does not limit the workers that resources packing gives.")
	}
}
