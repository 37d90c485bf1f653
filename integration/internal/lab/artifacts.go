package lab

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Artifacts are the built files that a lab is made of.
type Artifacts struct {
	// Root is the checkout.
	Root string
	// Stormvane is the binary in dist/.
	Stormvane string
	// Shim is the scheduler's jar in dist/.
	Shim string
	// Jar holds the workloads and the client.
	Jar string
	// Lib holds Storm's jars, as Maven resolved them.
	Lib string
	// Kafka holds the broker's jars, and KafkaClient those that topologies need: its client and spout, the runtime and H2.
	Kafka, KafkaClient string
	// Perf is the jar of storm-perf.
	Perf string
	// Distribution is an unpacked Storm to run on instead of Lib, or empty.
	Distribution string
}

// FindArtifacts looks in the checkout around the working folder. STORM_VERSION and LAB_STORM_HOME choose the Storm.
func FindArtifacts() (Artifacts, error) {
	root, err := os.Getwd()
	for err == nil && !exists(filepath.Join(root, "go.mod")) {
		if root == filepath.Dir(root) {
			err = errors.New("the lab runs from inside a checkout of Stormvane")
		}
		root = filepath.Dir(root)
	}
	if err != nil {
		return Artifacts{}, err
	}
	built := filepath.Join(root, "integration", "jvm", "target", "storm-"+cmp.Or(os.Getenv("STORM_VERSION"), "2.8.3"))
	a := Artifacts{
		Root: root, Stormvane: filepath.Join(root, "dist", "stormvane", "bin", "stormvane"),
		Shim: filepath.Join(root, "dist", "stormvane", "lib", "stormvane-scheduler.jar"),
		Jar:  filepath.Join(built, "stormvane-lab.jar"), Lib: filepath.Join(built, "lib"),
		Kafka: filepath.Join(filepath.Dir(built), "kafka"), KafkaClient: filepath.Join(built, "kafka-client"),
		Perf: filepath.Join(filepath.Dir(built), "perf", "storm-perf.jar"),
	}
	for _, path := range []string{a.Stormvane, a.Jar, a.Lib, a.Kafka, a.KafkaClient, a.Perf} {
		if !exists(path) {
			return a, fmt.Errorf("%s is missing: run `make lab`", path)
		}
	}
	if home := os.Getenv("LAB_STORM_HOME"); home != "" {
		if !exists(filepath.Join(home, "lib")) || !exists(filepath.Join(home, "lib-worker")) {
			return a, fmt.Errorf("LAB_STORM_HOME is %s, which lacks lib/ or lib-worker/: give the full path of an unpacked Storm", home)
		}
		a.Distribution, err = filepath.Abs(home)
	}
	return a, err
}

// SchedulerClass is the class behind "default", "RAS", or any of Stormvane's strategies.
func SchedulerClass(contender string) string {
	switch contender {
	case "default":
		return "org.apache.storm.scheduler.DefaultScheduler"
	case "RAS":
		return "org.apache.storm.scheduler.resource.ResourceAwareScheduler"
	default:
		return "io.stormvane.StormvaneScheduler"
	}
}

func (a Artifacts) hasUI() bool {
	return a.Distribution != "" && exists(filepath.Join(a.Distribution, "lib-webapp"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
