package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/clusterfile"
	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// result is what one scheduler did.
type result struct {
	Millis          map[string][]float64 `json:"millis"`
	Plan            [][]worker           `json:"plan"`
	Restarts        int                  `json:"restarts"`
	Fallbacks       int                  `json:"fallbacks"`
	OptimizerPeakKB int                  `json:"optimizer_peak_kb"`
	quality
}

func (r *result) median(round string) float64 { return report.Median(r.Millis[round]) }

type job struct {
	Scheduler string               `json:"scheduler"`
	Runs      int                  `json:"runs"`
	Conf      lab.Conf             `json:"conf"`
	Cluster   *clusterfile.Cluster `json:"cluster"`
}

// errorsOnly keeps the time of writing a log out of every scheduler's figures.
const errorsOnly = `<configuration><appenders><Console name="out"/></appenders>
<loggers><root level="error"><appender-ref ref="out"/></root></loggers></configuration>`

func mustTime(cluster *clusterfile.Cluster, contender string, runs int, noDeadline bool) *result {
	r, err := timeRounds(cluster, contender, runs, noDeadline)
	if err != nil {
		log.Fatalf("%s: %v", contender, err)
	}
	r.quality = assess(cluster, r.Plan)
	return r
}

// timeRounds gives the contender a JVM of its own.
func timeRounds(cluster *clusterfile.Cluster, contender string, runs int, noDeadline bool) (*result, error) {
	artifacts, err := lab.FindArtifacts()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "stormvane-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	j := job{Scheduler: lab.SchedulerClass(contender), Runs: runs, Cluster: cluster, Conf: lab.Set(nil, "stormvane.record.enabled", false)}
	for key, value := range map[string]string{"packing": "resources", "strategy": contender, "data.dir": dir, "http.address": "127.0.0.1:0"} {
		lab.Set(j.Conf, "stormvane."+key, value)
	}
	if noDeadline {
		lab.Set(j.Conf, "stormvane.timeout.ms", 3_600_000)
	}
	content, err := json.Marshal(j)
	in, out, logConf := filepath.Join(dir, "job.json"), filepath.Join(dir, "result.json"), filepath.Join(dir, "log4j2.xml")
	if err = errors.Join(err, os.WriteFile(in, content, 0o600), os.WriteFile(logConf, []byte(errorsOnly), 0o600)); err != nil {
		return nil, err
	}
	classpath := strings.Join([]string{filepath.Join(artifacts.Lib, "*"), artifacts.Jar, artifacts.Shim}, ":")
	output, err := exec.CommandContext(context.Background(), lab.Java(), "-Xms2g", "-Xmx6g", "-cp", classpath,
		"-Dlog4j.configurationFile="+logConf, "io.stormvane.internal.lab.RoundTimer", in, out).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	if content, err = os.ReadFile(out); err != nil {
		return nil, err
	}
	r := &result{}
	return r, json.Unmarshal(content, r)
}
