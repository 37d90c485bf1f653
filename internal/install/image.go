package install

import (
	"fmt"
	"path/filepath"

	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

// PlaceFiles plans an install into an image that every daemon runs from. It reads no storm.yaml, and makes no secret.
func PlaceFiles(o Options) (*Change, error) {
	c := &Change{}
	err := c.copyProgram(o)
	if err != nil {
		return nil, err
	}
	if _, err := c.copyFile(metricsJarBeside(o.Binary), filepath.Join(o.Home.Dir, bundle.JarPath), 0o644); err != nil {
		return nil, fmt.Errorf("%w: run the stormvane in the unpacked archive", err)
	}
	c.Notes = append(c.Notes, "Give Nimbus these settings, with -c or in its storm.yaml:",
		fmt.Sprintf("  %s=%s", stormhome.KeyScheduler, stormhome.SchedulerClass),
		fmt.Sprintf("  %s=%s", stormhome.KeyValidator, stormhome.ValidatorClass),
		fmt.Sprintf("  %s=[%q]", stormhome.KeyHooks, stormhome.HookClass),
		fmt.Sprintf("  %s=%s", settings.KeyReports, everyAddress))
	if doubt := o.Home.Version().Doubt(); doubt != "" {
		c.Notes = append(c.Notes, doubt)
	}
	return c, nil
}
