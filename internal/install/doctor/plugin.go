package doctor

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

// checkPlugin finds a metrics plugin that is only half set up. What supervisors have cannot be seen from here.
func (r *Report) checkPlugin(config settings.Config, values map[string]string) {
	if !strings.Contains(values[stormhome.KeyHooks], stormhome.HookClass) {
		r.add(OK, "The metrics plugin is off, so measurements come from Storm's own statistics, which are less exact.")
		return
	}
	switch _, err := bundle.LoadIdentity(datadir.Dir(config.DataDir)); {
	case config.ReportsAddress == "":
		r.add(Fail, "Topologies get the metrics hook, but %s is unset, so nothing takes their reports: run `stormvane install --hooks`.",
			settings.KeyReports)
	case err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist):
		r.add(Fail, "Workers cannot report to this host: %v.", err)
	case values[stormhome.KeyValidator] != stormhome.ValidatorClass:
		r.add(Warn, "%s is not %s, so no topology gets a secret of its own. Its workers then need this host's bundle, "+
			"whose token lets any of them report for another: run `stormvane install`.", stormhome.KeyValidator, stormhome.ValidatorClass)
	default:
		r.add(OK, "New topologies get the metrics hook, and report to %s.", config.ReportsAddress)
	}
}
