package doctor

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/settings"
)

// checkRunning only warns, because doctor is also run before Nimbus starts.
func (r *Report) checkRunning(ctx context.Context, config settings.Config, values map[string]string, now time.Time) {
	client, err := api.Connect(datadir.Dir(config.DataDir))
	var status api.Status
	if err == nil {
		status, err = client.Status(ctx)
	}
	if err != nil {
		r.add(Warn, "The running cluster was not checked, because %v.", err)
		return
	}
	r.checkRounds(status, values, now)
	r.checkAccess(ctx, client, &status)
	if shared := status.Reports.SharedToken; shared != nil {
		r.add(Warn, "%d of %d topologies (such as %s) report with the bundles' token, which any topology can read. "+
			"Each gets a secret of its own when it is next submitted.", len(shared), len(status.Topologies), shared[0])
	}
	for _, warning := range status.Warnings {
		if !slices.Contains(config.Problems, warning) {
			r.add(Warn, "%s", warning)
		}
	}
	if status.LastRound != nil && status.ShimVersion != status.Version {
		r.add(Warn, "Nimbus runs shim %s with optimizer %s. It loads a new jar only when it restarts.", status.ShimVersion, status.Version)
	}
	if status.Fallbacks > 0 {
		r.add(Warn, "Rounds without a valid plan since Nimbus started: %d. Its log has the causes.", status.Fallbacks)
	}
	if hosts := status.DefaultCPUHosts; len(hosts) > 0 {
		r.add(Warn, "%d of %d supervisors (such as %s) declare 400%% CPU, Storm's default whatever the hardware. "+
			"Placement goes by that figure: set supervisor.cpu.capacity to 100 for each core.", len(hosts), status.Supervisors, hosts[0])
	}
	for _, t := range status.Topologies {
		if t.Waiting > 0 {
			r.add(Warn, "Topology %s: %s", t.Name, t.Status)
		}
	}
}

func (r *Report) checkRounds(status api.Status, values map[string]string, now time.Time) {
	const missedRoundsTolerated = 6
	period, err := strconv.Atoi(values["nimbus.monitor.freq.secs"])
	if err != nil {
		period = 10
	}
	if status.LastRound == nil {
		r.add(Warn, "The optimizer runs but has seen no round, which is normal just after a start and on a standby Nimbus.")
	} else if age := now.Sub(status.LastRound.Time); age > time.Duration(missedRoundsTolerated*period)*time.Second {
		r.add(Warn, "The last round was %s ago: this Nimbus is no longer the leader, or cannot reach the optimizer.", age.Round(time.Second))
	} else {
		r.add(OK, "The optimizer answers, and has run round %d.", status.LastRound.Number)
	}
}
