package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
)

// everyAddress is where workers report unless the admin has chosen. It is set only with the hooks, so nothing listens until then.
const everyAddress = "0.0.0.0:7628"

// setHooks puts the plugin's hook beside the admin's own, or takes it out.
func setHooks(f *stormyaml.File, on bool) (*stormyaml.File, error) {
	var hooks []string
	if text := f.Values[stormhome.KeyHooks]; text != "" && json.Unmarshal([]byte(text), &hooks) != nil && on {
		return nil, fmt.Errorf("%s in %s is not a list of class names", stormhome.KeyHooks, f.Path)
	}
	if slices.Contains(hooks, stormhome.HookClass) == on {
		return f, nil
	}
	if hooks = slices.DeleteFunc(hooks, func(class string) bool { return class == stormhome.HookClass }); on {
		hooks = append(hooks, stormhome.HookClass)
	}
	f, err := f.Unset(stormhome.KeyHooks)
	if err != nil || len(hooks) == 0 {
		return f, err
	}
	list, _ := json.Marshal(hooks) // Strings can always be written.
	return f.Set(stormhome.KeyHooks, string(list))
}

// configureHooks refuses to name the hook before there is a bundle that supervisors could have.
func configureHooks(f *stormyaml.File, o Options) (*stormyaml.File, string, error) {
	if o.Hooks == nil {
		return f, "", nil
	}
	f, err := setHooks(f, *o.Hooks)
	if err != nil || !*o.Hooks {
		return f, "Topologies that run with the hook keep it, and need the jar, until they are submitted again.", err
	}
	config := configIn(o.Home, f)
	if _, err := bundle.LoadIdentity(datadir.Dir(config.DataDir)); err != nil {
		return nil, "", fmt.Errorf("this host has made no supervisor bundle yet (%w). Run install without --hooks, "+
			"and unpack its bundle on every supervisor first: a worker that lacks the hook's class crashes at each start", err)
	}
	if f.Values[settings.KeyReports] == "" {
		f, err = f.Set(settings.KeyReports, everyAddress)
	}
	return f, fmt.Sprintf("Topologies that are submitted after Nimbus restarts will be measured. Their workers crash at each start "+
		"on a supervisor that lacks %s. Reports arrive over TLS, at %s.", bundle.JarPath, cmp.Or(config.ReportsAddress, everyAddress)), err
}

// planBundle never fails the install: scheduling does not need the bundle.
func (c *Change) planBundle(o Options) {
	config := configIn(o.Home, c.after)
	path, before := filepath.Join(config.DataDir, bundle.ArchiveFile), len(c.Write)
	if err := c.addBundle(o.Binary, config); err != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("No supervisor bundle is made, so the metrics plugin cannot be set up yet: %v.", err))
	} else if len(c.Write) > before {
		c.Notes = append(c.Notes, fmt.Sprintf("For the metrics plugin, unpack %s in the Storm home of every supervisor, "+
			"and only then run `stormvane install --hooks`.", path))
	}
}

// metricsJarBeside is where an unpacked archive has it.
func metricsJarBeside(binary string) string {
	return filepath.Join(filepath.Dir(binary), "..", "lib", bundle.JarName)
}

func (c *Change) addBundle(binary string, config settings.Config) error {
	in := func(name string) string { return filepath.Join(config.DataDir, name) }
	if err := unix.Access(nearestExisting(config.DataDir), unix.W_OK|unix.X_OK); err != nil {
		return fmt.Errorf("cannot write in %s (%w), so run install as Nimbus's user or root", config.DataDir, err)
	}
	jar, err := os.ReadFile(metricsJarBeside(binary))
	if err != nil {
		// An installed binary has no jar beside it.
		if jar, _ = bundle.JarIn(in(bundle.ArchiveFile)); jar == nil {
			return err
		}
	}
	identity, err := bundle.LoadIdentity(datadir.Dir(config.DataDir))
	if errors.Is(err, fs.ErrNotExist) {
		identity, err = bundle.NewIdentity()
	}
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(cmp.Or(config.ReportsAddress, everyAddress))
	archive, err := identity.Archive(jar, port)
	if err == nil {
		c.writeFile(file{path: in(bundle.KeyFile), content: identity.PEM, mode: private})
		c.writeFile(file{path: in(bundle.TokenFile), content: []byte(identity.Token + "\n"), mode: private})
		c.writeFile(file{path: in(bundle.ArchiveFile), content: archive, mode: private})
	}
	return err
}
