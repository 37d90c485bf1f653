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

var runnerOptions = map[string][]string{
	"flink": {"--runner=FlinkRunner", "--flinkMaster=[local]", fmt.Sprint("--parallelism=", parallelism), "--objectReuse=true", "--fasterCopy=true",
		"--autoWatermarkInterval=30"},
	// On two cores, Spark cannot keep up with Beam's default of a batch every 500 ms.
	"spark": {"--runner=SparkRunner", fmt.Sprintf("--sparkMaster=local[%d]", parallelism), "--batchIntervalMillis=1000"},
}

func launch(ctx context.Context, l *lab.Lab, engine string, windowMillis int64, perSecond int, tallyFile string) error {
	artifacts, err := lab.FindArtifacts()
	if err != nil {
		return err
	}
	built := filepath.Join(artifacts.Root, "integration", "engines", "target")
	jar, query := filepath.Join(built, "stormvane-engines.jar"), []string{l.Broker().Address, topic, strconv.FormatInt(windowMillis, 10)}
	options := append(strings.Fields(jvmOptions), "-Dengines.tally="+tallyFile)
	if engine == "storm" {
		if err := l.Start(ctx); err != nil {
			return err
		}
		return l.RunJar(jar, "io.stormvane.internal.engines.StormCount", append(query, strconv.Itoa(parallelism), strings.Join(options, " "))...)
	}
	for _, name := range []string{"java.lang", "java.lang.invoke", "java.util", "java.nio", "sun.nio.ch"} {
		options = append(options, fmt.Sprintf("--add-opens=java.base/%s=ALL-UNNAMED", name))
	}
	options = append(options, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dlog4j.configurationFile=spark-log4j2.properties",
		"-Dspark.ui.enabled=false", "-Dspark.driver.host=127.0.0.1", "-Dspark.driver.bindAddress=127.0.0.1",
		"-cp", jar+":"+filepath.Join(built, engine, "*"), "io.stormvane.internal.engines.BeamCount")
	// Beam's newer Kafka reader does not run on Spark's streams.
	beam := append(slices.Clone(runnerOptions[engine]), "--streaming=true", "--experiments=use_deprecated_read")
	if engine == "spark" {
		beam = append(beam, "--checkpointDir="+tallyFile+".checkpoints")
	} else {
		// At each step, a watermark waits for the end of a bundle, so one holds about 30 ms of records.
		// A limit in time does not serve: the next bundle begins before the watermark gets out.
		beam = append(beam, fmt.Sprint("--maxBundleSize=", perSecond/parallelism/30))
	}
	return l.StartBeside(engine, slices.Concat(options, query, beam)...)
}
