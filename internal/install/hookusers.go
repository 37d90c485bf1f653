package install

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
)

// hookUsers asks Nimbus what still names the hook: running topologies, and Nimbus itself until it has restarted.
func hookUsers(ctx context.Context, values map[string]string) (users []string, err error) {
	withDefaults := map[string]string{"nimbus.seeds": `["localhost"]`}
	maps.Copy(withDefaults, values)
	seeds := settings.Parse(settings.Source{Values: withDefaults}).NimbusSeeds
	nimbus, err := nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: seeds, Timeout: 10 * time.Second})
	if err != nil {
		return nil, err
	}
	cluster, err := nimbus.Cluster(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range append(cluster.Topologies, nimbusclient.Topology{Name: "the running Nimbus"}) {
		conf, err := nimbus.Conf(ctx, t.ID)
		if err != nil && !errors.Is(err, nimbusclient.ErrNoTopology) {
			return nil, err
		}
		if strings.Contains(string(conf[stormhome.KeyHooks]), stormhome.HookClass) {
			users = append(users, t.Name)
		}
	}
	return users, nil
}
