package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// Every engine gets the same JVM. It reads as many partitions as it has counting threads:
// on Flink, a reader without one holds the watermark back.
const (
	jvmOptions  = "-Xms3g -Xmx3g -XX:+UseParallelGC"
	parallelism = 2
)

// quietDaemons gives Storm its own timers back, so that its daemons take no more of the cores than they must.
const quietDaemons = "nimbus.monitor.freq.secs: 10\nsupervisor.monitor.frequency.secs: 3\ntask.refresh.poll.secs: 10\n" +
	"executor.metrics.frequency.secs: 60\n"

// contender is an engine with a way to write the query.
type contender struct {
	class string
	// jars names the folder with the engine's. Storm has the lab's.
	jars string
	// firstGuess is where its first search starts, in records a second.
	firstGuess int
	options    []string
	// losesWhenBehind makes a short count fail the rate. With any other engine, it ends the run.
	losesWhenBehind bool
}

// Beam's newer Kafka reader does not run on Spark's streams.
var beamOptions = []string{"--streaming=true", "--experiments=use_deprecated_read"}

var contenders = map[string]contender{
	"flink": {class: "FlinkCount", jars: "flink", firstGuess: 1_700_000},
	"spark": {class: "SparkCount", jars: "spark", firstGuess: 900_000},
	"storm": {class: "StormCount", firstGuess: 100_000},
	// At each step, a watermark waits for the end of a bundle. Under a limit in time, the next bundle begins before it gets out.
	"beam-flink": {class: "BeamCount", jars: "flink", firstGuess: 60_000, options: slices.Concat(beamOptions, []string{
		"--runner=FlinkRunner", "--flinkMaster=[local]", fmt.Sprint("--parallelism=", parallelism), "--objectReuse=true", "--fasterCopy=true",
		"--autoWatermarkInterval=30", "--maxBundleSize=100", "--checkpointingInterval=10000", "--checkpointingMode=AT_LEAST_ONCE",
	})},
	// On two cores, Spark cannot keep up with Beam's default of a batch every 500 ms.
	"beam-spark": {class: "BeamCount", jars: "spark", firstGuess: 4000, losesWhenBehind: true, options: slices.Concat(beamOptions, []string{
		"--runner=SparkRunner", fmt.Sprintf("--sparkMaster=local[%d]", parallelism), "--batchIntervalMillis=1000",
	})},
}

func launch(ctx context.Context, l *lab.Lab, engine string, windowMillis int64, tallyFile string) error {
	artifacts, err := lab.FindArtifacts()
	if err != nil {
		return err
	}
	c, built, checkpoints := contenders[engine], filepath.Join(artifacts.Root, "integration", "engines", "target"), l.Path("checkpoints")
	jar, class := filepath.Join(built, "stormvane-engines.jar"), "io.stormvane.internal.engines."+c.class
	query := []string{l.Broker().Address, topic, strconv.FormatInt(windowMillis, 10), strconv.Itoa(parallelism), checkpoints}
	options := append(strings.Fields(jvmOptions), "-Dengines.tally="+tallyFile)
	if c.jars == "" {
		if err := l.Start(ctx); err != nil {
			return err
		}
		return l.RunJar(jar, class, append(query, strings.Join(options, " "))...)
	}
	for _, name := range []string{"java.lang", "java.lang.invoke", "java.util", "java.nio", "sun.nio.ch", "sun.util.calendar"} {
		options = append(options, fmt.Sprintf("--add-opens=java.base/%s=ALL-UNNAMED", name))
	}
	options = append(options, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dlog4j.configurationFile=spark-log4j2.properties",
		"-Dspark.ui.enabled=false", "-Dspark.driver.host=127.0.0.1", "-Dspark.driver.bindAddress=127.0.0.1",
		"-cp", jar+":"+filepath.Join(built, c.jars, "*"), class)
	switch engine {
	case "beam-spark":
		query = append(query, "--checkpointDir="+checkpoints)
	case "beam-flink":
		// In memory, a checkpoint fails from 5 MB on, and the job restarts.
		query = append(query, "--stateBackend=filesystem", "--stateBackendStoragePath=file://"+checkpoints)
	}
	return l.StartBeside(engine, slices.Concat(options, query, c.options)...)
}
