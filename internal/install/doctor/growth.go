package doctor

import (
	"strconv"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

// restartTimers are the supervisors' settings that make a resize take longer, with Storm's defaults.
var restartTimers = []struct {
	key, effect   string
	usual, enough int
}{
	{settings.KeyRefresh, "workers look for new ones only so often, and above 6 a resize restarts all of a topology " +
		"that has a pending limit", 10, 2},
	{"supervisor.monitor.frequency.secs", "a worker that has to restart in its own slot may wait so long to be stopped", 3, 1},
	{"supervisor.worker.shutdown.sleep.secs", "such a slot then stays empty for so long", 3, 3},
}

// checkGrowth names what keeps the autoscaler from acting as fast as it could.
func (r *Report) checkGrowth(values map[string]string) {
	if values[stormhome.KeyValidator] != stormhome.ValidatorClass {
		r.add(Warn, "%s is not %s, so no topology gets spare tasks, and growing takes a copy: run `stormvane install`.",
			stormhome.KeyValidator, stormhome.ValidatorClass)
	}
	for _, timer := range restartTimers {
		secs, err := strconv.Atoi(values[timer.key])
		if err != nil {
			secs = timer.usual
		}
		if secs > timer.enough {
			r.add(Note, "%s is %d in this storm.yaml: %s. For a shorter gap in the output, set it to %d on every supervisor and here.",
				timer.key, secs, timer.effect, timer.enough)
		}
	}
}
