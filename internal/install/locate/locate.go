// Package locate finds the Storm, the optimizer, the plugins and the profiles that a command is about.
package locate

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
	"github.com/stormvane/stormvane/internal/settings"
)

// Location is what the user has said. Any of it may be empty.
type Location struct {
	StormHome, ConfFile, DataDir, PluginDir, LibraryDir string
	// Overrides are KEY=VALUE, as Nimbus was given them with -c.
	Overrides []string
}

// Values is Nimbus's settings: its storm.yaml, and the overrides.
func (l *Location) Values(home stormhome.Home) (map[string]string, error) {
	conf, err := stormyaml.Read(home.ConfFile)
	if err != nil {
		return nil, err
	}
	for i, override := range l.Overrides {
		key, value, found := strings.Cut(override, "=")
		if !found || key == "" {
			return nil, input.Badf("-c number %d is not KEY=VALUE", i+1)
		}
		// Storm takes a value for JSON where it is that, and else for text.
		_ = json.Unmarshal([]byte(value), &value)
		conf.Values[key] = value
	}
	return conf.Values, nil
}

// HomeDir is the Storm that is named, or else the one that this program is installed in. It may be empty.
func (l *Location) HomeDir() string {
	return cmp.Or(l.StormHome, os.Getenv("STORM_HOME"), stormhome.Around(catalog.OwnSource().Binary))
}

// Home opens that folder or, for a command that cannot do without one, that of the storm on the PATH.
func (l *Location) Home() (stormhome.Home, error) {
	script, _ := exec.LookPath("storm")
	dir := cmp.Or(l.HomeDir(), stormhome.Around(script))
	if dir == "" {
		return stormhome.Home{}, input.Badf("name Storm's folder with --storm-home or STORM_HOME")
	}
	home, err := stormhome.Open(dir, l.ConfFile)
	return home, input.Bad(err)
}

// Config is the settings in storm.yaml. With --data-dir and no Storm home, it is the defaults.
func (l *Location) Config() (settings.Config, error) {
	source := catalog.OwnSource()
	if l.DataDir == "" || l.HomeDir() != "" {
		home, err := l.Home()
		if err != nil {
			return settings.Config{}, err
		}
		source = catalog.SourceFor(home)
		source.Values, err = l.Values(home)
		if err != nil {
			return settings.Config{}, err
		}
	}
	if l.PluginDir != "" {
		source.Plugins = func(string) []string { return catalog.Folder(l.PluginDir, nil).Names() }
	}
	config := settings.Parse(source)
	config.DataDir, config.PluginDir = cmp.Or(l.DataDir, config.DataDir), cmp.Or(l.PluginDir, config.PluginDir)
	return config, nil
}

// Connect finds the running optimizer.
func (l *Location) Connect() (*api.Client, error) {
	if l.DataDir != "" {
		return api.Connect(datadir.Dir(l.DataDir))
	}
	config, err := l.Config()
	if err != nil {
		return nil, err
	}
	return api.Connect(datadir.Dir(config.DataDir))
}

// Named says whether there is a way to a library.
func (l *Location) Named() bool { return l.LibraryDir+l.DataDir+l.HomeDir() != "" }

// Library is that of the profiles.
func (l *Location) Library() (profiles.Library, error) {
	if !l.Named() {
		return "", input.Badf("name the profiles' folder with --library, or Storm's with --storm-home or STORM_HOME")
	}
	if l.LibraryDir != "" {
		return profiles.Library(l.LibraryDir), nil
	}
	config, err := l.Config()
	return profiles.Library(filepath.Join(config.DataDir, profiles.FolderName)), err
}

// ExistingLibrary is for reading, where a mistyped folder must not pass for an empty one.
func (l *Location) ExistingLibrary() (profiles.Library, error) {
	if _, err := os.Stat(l.LibraryDir); l.LibraryDir != "" && err != nil {
		return "", input.Badf("--library: %w", err)
	}
	return l.Library()
}

// Plugins finds those of PluginDir, else of the Storm home, else beside this program.
func (l *Location) Plugins(log *slog.Logger) (plugins catalog.Plugins, err error) {
	switch {
	case l.PluginDir != "":
		plugins.Dir = l.PluginDir
		_, err = os.Stat(l.PluginDir)
	case l.HomeDir() == "":
		plugins.Dir = settings.PluginDirBeside(catalog.OwnSource().Binary)
	default:
		config, err := l.Config()
		if err != nil {
			return plugins, err
		}
		plugins.Dir = config.PluginDir
	}
	if err == nil {
		plugins.All, err = catalog.Folder(plugins.Dir, log).Open()
	}
	return plugins, input.Bad(err)
}
