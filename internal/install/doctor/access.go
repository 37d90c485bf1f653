package doctor

import (
	"context"
	"errors"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
)

// checkAccess tries the calls that a Nimbus which demands a sign-in must allow, on one topology of each owner.
func (r *Report) checkAccess(ctx context.Context, client *api.Client, status *api.Status) {
	if !status.Relayed {
		return
	}
	nimbus, err := client.Nimbus(status)
	if err == nil {
		_, err = nimbus.Access(ctx, "")
	}
	tried := map[string]bool{}
	for _, t := range status.Topologies {
		if err != nil || tried[t.Owner] {
			continue
		}
		obstacle, failure := nimbus.Access(ctx, t.ID)
		if !errors.Is(failure, nimbusclient.ErrNoTopology) {
			tried[t.Owner], err = true, failure
		}
		if obstacle != "" {
			r.add(Note, "%s can neither grow beyond its tasks nor be profiled in trials, because %s.", t.Name, obstacle)
		}
	}
	switch {
	case err != nil:
		r.add(Fail, "Nothing can be resized or tuned, and Storm's statistics cannot be read, because %v.", err)
	case len(tried) == 0:
		r.add(Note, "Nimbus signs Stormvane in. Whether it is among nimbus.admins shows only once a topology runs.")
	default:
		r.add(OK, "Nimbus signs Stormvane in, and lets it read the topologies.")
	}
}
