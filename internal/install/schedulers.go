package install

import (
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

const defaultScheduler = "org.apache.storm.scheduler.DefaultScheduler"

// predecessor is what replacing a scheduler costs.
type predecessor struct {
	// lost finishes "Replacing it loses …". It is empty if Stormvane keeps the scheduler's rules.
	lost string
	// lostInShadow is what Nimbus does only while it sees the class itself in storm.scheduler.
	lostInShadow string
	// byResources schedulers take requests as hard limits.
	byResources bool
}

func describe(class string, values map[string]string) predecessor {
	switch class {
	case defaultScheduler, "org.apache.storm.scheduler.EvenScheduler":
		return predecessor{}
	case "org.apache.storm.scheduler.resource.ResourceAwareScheduler":
		return predecessor{byResources: true, lost: lostFromRAS(values)}
	case "org.apache.storm.scheduler.IsolationScheduler":
		return predecessor{lost: "the machines that isolation.scheduler.machines reserves for single topologies"}
	case "org.apache.storm.scheduler.multitenant.MultitenantScheduler":
		return predecessor{
			lost:         "each user's pool of machines, and topology.isolate.machines",
			lostInShadow: "The UI no longer shows each owner's isolated machines.",
		}
	default:
		return predecessor{lost: "whatever rules that custom scheduler enforces"}
	}
}

// lostFromRAS names the settings that the ResourceAwareScheduler acts on, and Stormvane would not.
func lostFromRAS(values map[string]string) string {
	lost := slices.DeleteFunc(settings.Unhonoured(values), func(key string) bool {
		return strings.HasPrefix(key, "isolation.") || strings.HasPrefix(key, "multitenant.")
	})
	if values[settings.KeyPacking] == string(scheduler.PackWorkers) {
		lost = append(lost, "requests as hard limits, guarantees and eviction, as "+settings.KeyPacking+" is workers")
	}
	return strings.Join(lost, "; ")
}
