package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/settings"
)

func (r *Report) checkFiles(ctx context.Context, home stormhome.Home, config settings.Config) {
	jar := home.Jar()
	switch jars := home.JarsWith(stormhome.SchedulerClass); len(jars) {
	case 0:
		r.add(Fail, "No jar on Nimbus's classpath holds %s, so this Nimbus would exit at start: run `stormvane install` here.",
			stormhome.SchedulerClass)
	case 1:
		jar = jars[0]
		r.add(OK, "%s is on Nimbus's classpath.", jar)
	default:
		r.add(Fail, "Nimbus's classpath holds the shim more than once (%s): keep one.", strings.Join(jars, ", "))
	}
	for _, named := range [][2]string{
		{config.ShadowOf, settings.KeyShadowOf}, {config.PlacementBy, settings.KeyPlacementBy}, {config.ValidatorOf, settings.KeyValidatorOf},
	} {
		if class, key := named[0], named[1]; class != "" && len(home.JarsWith(class)) == 0 {
			r.add(Fail, "No jar on Nimbus's classpath holds %s, which %s names.", class, key)
		}
	}
	if config.OptimizerAddress == "" {
		r.checkBinary(ctx, cmp.Or(config.OptimizerBinary, stormhome.BinaryFor(jar)))
	} else if _, err := datadir.Dir(config.DataDir).Token(datadir.BridgeToken); err != nil {
		r.add(Fail, "Nimbus needs the token of the optimizer at %s: %v.", config.OptimizerAddress, err)
	}
	if _, err := datadir.Dir(config.DataDir).Token(datadir.APIToken); err != nil && !errors.Is(err, fs.ErrNotExist) &&
		!errors.Is(err, fs.ErrPermission) {
		r.add(Fail, "The API is closed: %v.", err)
	}
}

func (r *Report) checkBinary(ctx context.Context, binary string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, binary, "version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	switch first, _, _ := strings.Cut(string(output), "\n"); {
	case err != nil:
		r.add(Fail, "The optimizer %s does not run (%v), so only the fallback would schedule: run `stormvane install`.", binary, err)
	case !strings.HasPrefix(first, "stormvane "):
		r.add(Fail, "%s is not the Stormvane optimizer.", binary)
	default:
		r.add(OK, "%s runs: %s.", binary, first)
	}
}
