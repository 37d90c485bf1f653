package install

import (
	"context"
	"fmt"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/command"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

// PlanWaking adds to an uninstall the hosts that are switched off. Only a leading optimizer knows those.
func (c *Change) PlanWaking(ctx context.Context, home stormhome.Home) error {
	if !installedIn(c.before) || len(c.config.Consolidation.Wake) == 0 {
		return nil
	}
	client, err := api.Connect(datadir.Dir(c.config.DataDir))
	if err != nil {
		return err
	}
	status, err := client.Status(ctx)
	if err != nil {
		return err
	}
	if !status.Leading {
		return fmt.Errorf("the Nimbus of %s does not lead", home.Dir)
	}
	for _, h := range status.Hosts {
		if h.MayBeOff() {
			c.Wake = append(c.Wake, h.Host)
		}
	}
	return nil
}

// WakeHosts runs the admin's command for each. It comes before Apply, so that after a failure the optimizer is still there.
func (c *Change) WakeHosts(ctx context.Context) error {
	for _, host := range c.Wake {
		words, err := command.For(c.config.Consolidation.Wake, host)
		if err == nil {
			err = command.Run(ctx, words, c.config.Consolidation.Timeout)
		}
		if err != nil {
			return fmt.Errorf("nothing was uninstalled, because %s failed for %s: %w", settings.KeyWake, host, err)
		}
	}
	return nil
}
