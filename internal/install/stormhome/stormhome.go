// Package stormhome knows where things are in an unpacked Storm, and where Stormvane's files go in it.
package stormhome

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Names that storm.yaml and the classpath use.
const (
	KeyScheduler   = "storm.scheduler"
	SchedulerClass = "io.stormvane.StormvaneScheduler"
	KeyValidator   = "nimbus.topology.validator"
	ValidatorClass = "io.stormvane.StormvaneValidator"
	JarName        = "stormvane-scheduler.jar"
	KeyHooks       = "topology.auto.task.hooks"
	HookClass      = "io.stormvane.MetricsHook"
)

// commonLib is where Storm 3 has the jars that daemons and workers share.
const commonLib = "lib-common"

// Home is an unpacked Storm. Its paths are absolute.
type Home struct {
	Dir      string
	ConfFile string
}

// Open finds storm.yaml as the storm script does, unless confFile names it.
func Open(dir, confFile string) (Home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Home{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Home{}, fmt.Errorf("the Storm home %s is not a folder", dir)
	}
	if confFile != "" {
		if confFile, err = filepath.Abs(confFile); err == nil {
			_, err = os.Stat(confFile)
		}
		return Home{Dir: dir, ConfFile: confFile}, err
	}
	confDir, err := filepath.Abs(cmp.Or(os.Getenv("STORM_CONF_DIR"), filepath.Join(dir, "conf")))
	if info, statErr := os.Stat(confDir); statErr != nil || !info.IsDir() {
		return Home{}, fmt.Errorf("%s does not look like a Storm home: there is no folder %s", dir, confDir)
	}
	return Home{Dir: dir, ConfFile: filepath.Join(confDir, "storm.yaml")}, err
}

// Around is the Storm home that has the program in its bin/, by whatever link that was found. It is empty if none does.
func Around(program string) string {
	target, err := filepath.EvalSymlinks(program)
	dir := filepath.Dir(filepath.Dir(target))
	if err != nil || (Home{Dir: dir}).Version().Text == "" {
		return ""
	}
	return dir
}

// WorkerClasspath has the entries that a supervisor gives each worker.
func (h Home) WorkerClasspath() (entries []string) {
	for _, dir := range []string{commonLib, "lib-worker", "extlib"} {
		entries = append(entries, filepath.Join(h.Dir, dir, "*"))
	}
	return entries
}

// Jar is where install puts the shim: on the daemons' classpath, but not the workers'.
func (h Home) Jar() string { return filepath.Join(h.Dir, "extlib-daemon", JarName) }

// BinaryFor is where the shim in a jar looks for the optimizer.
func BinaryFor(jar string) string {
	if target, err := filepath.EvalSymlinks(jar); err == nil {
		jar = target
	}
	return filepath.Join(filepath.Dir(jar), "..", "bin", "stormvane")
}

// JarsWith lists the jars on Nimbus's classpath that hold a class.
func (h Home) JarsWith(class string) []string {
	var found []string
	for _, jar := range h.classpath() {
		archive, err := zip.OpenReader(jar)
		if err != nil {
			continue
		}
		if entry, err := archive.Open(strings.ReplaceAll(class, ".", "/") + ".class"); err == nil {
			found = append(found, jar)
			_ = entry.Close()
		}
		_ = archive.Close()
	}
	return found
}

func (h Home) classpath() []string {
	var jars []string
	for _, dir := range []string{".", commonLib, "lib", "extlib", "extlib-daemon"} {
		jars = append(jars, jarsIn(filepath.Join(h.Dir, dir))...)
	}
	for _, entry := range filepath.SplitList(os.Getenv("STORM_EXT_CLASSPATH") + ":" + os.Getenv("STORM_EXT_CLASSPATH_DAEMON")) {
		if filepath.Base(entry) == "*" {
			jars = append(jars, jarsIn(filepath.Dir(entry))...)
		} else if entry != "" {
			jars = append(jars, entry)
		}
	}
	return jars
}

func jarsIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var jars []string
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".jar") {
			jars = append(jars, filepath.Join(dir, entry.Name()))
		}
	}
	return jars
}

var serverJar = regexp.MustCompile(`^storm-(?:server|core)-((\d+)\.(\d+).*)\.jar$`)

// StormVersion is a Storm release. Text is empty if it is unknown.
type StormVersion struct {
	Text         string
	major, minor int
}

// Version reads Storm's version from the names of its jars.
func (h Home) Version() StormVersion {
	for _, jar := range append(jarsIn(filepath.Join(h.Dir, "lib")), jarsIn(filepath.Join(h.Dir, commonLib))...) {
		if match := serverJar.FindStringSubmatch(filepath.Base(jar)); match != nil {
			major, _ := strconv.Atoi(match[2])
			minor, _ := strconv.Atoi(match[3])
			return StormVersion{Text: match[1], major: major, minor: minor}
		}
	}
	return StormVersion{}
}

// TooOld means that the shim's classes may not load.
func (v StormVersion) TooOld() bool {
	return v.Text != "" && (v.major < 2 || v.major == 2 && v.minor < 6)
}

// Doubt says why the version is not known to work, or is empty.
func (v StormVersion) Doubt() string {
	switch {
	case v.Text == "":
		return "Storm's version is unknown, as lib/ holds no storm-server jar. Stormvane supports 2.6 to 2.8, and 3.0 to 3.2."
	case v.TooOld() || v.major == 2 && v.minor > 8 || v.major == 3 && v.minor > 2 || v.major > 3:
		return "This is Storm " + v.Text + ". Stormvane supports 2.6 to 2.8, and 3.0 to 3.2."
	case v.major == 3:
		return "This is Storm " + v.Text + ". Stormvane follows its source and its release notes, but was not run on a release of Storm 3."
	}
	return ""
}

// OtherNimbuses is a reminder for a cluster with several Nimbus hosts, or is empty.
func OtherNimbuses(values map[string]string) string {
	var seeds []string
	if json.Unmarshal([]byte(values["nimbus.seeds"]), &seeds) != nil || len(seeds) < 2 {
		return ""
	}
	return fmt.Sprintf("Run install and doctor on every Nimbus host (%s): one that names the scheduler but lacks its jar exits at start.",
		strings.Join(seeds, ", "))
}
