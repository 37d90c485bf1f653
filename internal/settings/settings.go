// Package settings checks the stormvane.* keys of Nimbus and the topology.stormvane.* keys of owners.
//
// Values arrive as text: scalars plain, lists and maps as JSON. A bad value leaves the default
// in force and becomes a problem to report, because a typo must not stop scheduling.
// In a key that holds actions back, it holds back all.
package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// Keys that other packages name.
const (
	KeyPacking     = "stormvane.packing"
	KeyShadowOf    = "stormvane.shadow.of"
	KeyPlacementBy = "stormvane.placement.by"
	KeyValidatorOf = "stormvane.validator.of"
	KeyReports     = "stormvane.reports.address"
	KeyRefresh     = "task.refresh.poll.secs"
)

const keyBinary, keyPluginDir = "stormvane.optimizer.binary", "stormvane.plugin.dir"

// DefaultHTTPAddress is where the API listens unless told otherwise.
const DefaultHTTPAddress = "127.0.0.1:7627"

// Config is Nimbus's settings. Its paths are absolute if Source.StormHome is.
type Config struct {
	Round            scheduler.Settings
	OptimizerBinary  string
	OptimizerAddress string
	DataDir          string
	PluginDir        string
	HTTPAddress      string
	TLSCertFile      string
	TLSKeyFile       string
	ShadowOf         string
	PlacementBy      string
	ValidatorOf      string
	// OwnersMayPin is false where the admin lets no topology escape the policies.
	OwnersMayPin bool
	// InNimbus is false where the shim is called from elsewhere, and there is no Nimbus to read.
	InNimbus bool
	// NimbusSeeds are HOST:PORT. There are none if the values lack nimbus.seeds.
	NimbusSeeds []string
	// ReportsAddress is where workers report, or empty.
	ReportsAddress string
	Control
	// Problems names each key that was ignored, and why.
	Problems []string
}

// Source is unchecked settings with what is needed to check them.
type Source struct {
	Values     map[string]string
	StormHome  string
	Strategies []string
	// Binary is the optimizer, unless the values name one. Plugins, if set, lists the further strategies in a folder.
	Binary  string
	Plugins func(dir string) []string
}

// Parse never fails: see Config.Problems.
func Parse(source Source) Config {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(source.StormHome, path)
	}
	localDir, ok := source.Values["storm.local.dir"]
	if !ok {
		localDir = "storm-local"
	}
	c := Config{
		Round:        scheduler.Settings{Packing: scheduler.PackWorkers},
		DataDir:      filepath.Join(resolve(localDir), "stormvane"),
		HTTPAddress:  DefaultHTTPAddress,
		OwnersMayPin: true,
		InNimbus:     true,
		NimbusSeeds:  nimbusSeeds(source.Values),
		Control:      DefaultControl(),
	}
	// Nimbus has checked these two, and an absent one leaves the default.
	_ = amount(&c.Round.MinWorkerCPUPercent, 0)(source.Values["storm.worker.min.cpu.pcore.percent"])
	_ = seconds(&c.Scaling.Refresh, 1, 300)(source.Values[KeyRefresh])
	c.Round.PriorityStrategy = priorityStrategy(source.Values[KeyPriorityStrategy])
	c.findPlugins(&source, resolve)
	var held bool
	c.Problems = apply(source.Values, "stormvane.", restrain(c.readers(source, resolve), adminsRestraints, &held))
	if held {
		c.Freeze = untilMended
	}
	c.Problems = append(c.Problems, c.Consolidation.reconcile()...)
	for _, key := range []string{"nimbus.seeds", "storm.zookeeper.servers"} {
		var hosts []string
		_ = json.Unmarshal([]byte(source.Values[key]), &hosts) // Nimbus has checked it.
		c.Consolidation.Keep = append(c.Consolidation.Keep, hosts...)
	}
	for key := range source.Values {
		if strings.HasPrefix(strings.ToLower(key), "stormvane") && !strings.HasPrefix(key, "stormvane.") {
			c.Problems = append(c.Problems, fmt.Sprintf(
				"Ignored %s: write each setting as one lower-case key with dots, such as stormvane.strategy.", key))
		}
	}
	slices.Sort(c.Problems)
	return c
}

// findPlugins comes first, because stormvane.strategy may name one.
func (c *Config) findPlugins(source *Source, resolve func(string) string) {
	binary := source.Binary
	// Bad values are reported with the others.
	_ = path(&binary, resolve)(strings.TrimSpace(source.Values[keyBinary]))
	c.PluginDir = PluginDirBeside(binary)
	_ = path(&c.PluginDir, resolve)(strings.TrimSpace(source.Values[keyPluginDir]))
	if source.Plugins != nil {
		source.Strategies = slices.Concat(source.Strategies, source.Plugins(c.PluginDir))
	}
}

// PluginDirBeside is the default. It is a folder of its own, because Storm's scripts lie beside the binary too.
func PluginDirBeside(binary string) string { return filepath.Join(filepath.Dir(binary), "plugins") }

func (c *Config) readers(source Source, resolve func(string) string) map[string]reader {
	// This is the shim's business, and is only checked here.
	var timeoutMS int
	readers := map[string]reader{
		keyBinary:                      path(&c.OptimizerBinary, resolve),
		keyPluginDir:                   path(&c.PluginDir, resolve),
		"stormvane.optimizer.address":  address(&c.OptimizerAddress),
		"stormvane.data.dir":           path(&c.DataDir, resolve),
		"stormvane.http.address":       address(&c.HTTPAddress),
		"stormvane.tls.cert.file":      path(&c.TLSCertFile, resolve),
		"stormvane.tls.key.file":       path(&c.TLSKeyFile, resolve),
		"stormvane.timeout.ms":         whole(&timeoutMS, 100, 3_600_000),
		"stormvane.pinning.enabled":    boolean(&c.OwnersMayPin),
		"stormvane.record.enabled":     boolean(&c.InNimbus),
		KeyReports:                     address(&c.ReportsAddress),
		KeyShadowOf:                    text(&c.ShadowOf),
		KeyPlacementBy:                 text(&c.PlacementBy),
		KeyPacking:                     oneOf(&c.Round.Packing, scheduler.PackWorkers, scheduler.PackResources),
		KeyValidatorOf:                 text(&c.ValidatorOf),
		"stormvane.worker.min.heap.mb": amount(&c.Round.MinWorkerHeapMB, 1),
		"stormvane.strategy":           oneOf(&c.Round.Strategy, source.Strategies...),
		"stormvane.evaluations":        whole(&c.Round.Evaluations, 1, 1_000_000_000),
		"stormvane.seed":               whole(&c.Round.Seed, 0, 1<<53),
	}
	maps.Copy(readers, c.Control.readers())
	return readers
}

// Limit takes from an owner's settings what the admin does not allow, and says so among their problems.
func (c *Config) Limit(s *scheduler.TopologySettings) {
	if s.Pinned && !c.OwnersMayPin {
		s.Pinned, s.Problems = false, append(slices.Clip(s.Problems), "Ignored topology.stormvane.pinned: stormvane.pinning.enabled is false.")
	}
	limitMode(s, &s.Relocate, "relocate", c.Relocate, c.RelocateCeiling)
	limitMode(s, &s.Tune, "tune", c.Tune, c.TuneCeiling)
	limitMode(s, &s.Scaling.Mode, "autoscale", c.Scaling.Mode, c.Scaling.Ceiling)
}

// NeedsValidator says whether submissions must pass Stormvane's.
func (c *Config) NeedsValidator() bool {
	return c.Round.Packing == scheduler.PackResources || c.TunesWhereAsked(scheduler.Act) == scheduler.Act ||
		c.ScalesWhereAsked(scheduler.Act) == scheduler.Act || c.ReportsAddress != ""
}

func nimbusSeeds(values map[string]string) (seeds []string) {
	// Nimbus has checked both.
	_ = json.Unmarshal([]byte(values["nimbus.seeds"]), &seeds)
	for i, host := range seeds {
		seeds[i] = net.JoinHostPort(host, cmp.Or(values["nimbus.thrift.port"], "6627"))
	}
	return seeds
}

// Keys lists every key that Nimbus's settings may hold.
func Keys() []string {
	return slices.Sorted(maps.Keys(new(Config).readers(Source{}, nil)))
}
