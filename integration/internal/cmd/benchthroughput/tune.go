package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/api"
)

// tuneConf has only tuning act. Tuples time out as ever, or those that a restart loses would be pending for good.
// Each worker gets the JVM of a machine with two cores, whatever its node's cap.
const tuneConf = `stormvane.tune.ceiling: act
stormvane.relocate: "off"
stormvane.autoscale: "off"
stormvane.consolidate: "off"
stormvane.metrics.interval.secs: 2
stormvane.action.settle.secs: 10
supervisor.localizer.update.blob.interval.secs: 1
topology.enable.message.timeouts: true
worker.childopts: "-Xmx%HEAP-MEM%m -XX:ActiveProcessorCount=2 -XX:-UsePerfData"
`

// tuneCase is a submission on Storm's defaults.
type tuneCase struct {
	name string
	lab.Submission
	// byAuthors means that storm-perf's main method has settings for it.
	byAuthors bool
}

func tuneCases() (cases []tuneCase) {
	ours := func(load string, w workload, rate int) tuneCase {
		conf := lab.Set(lab.Set(nil, "topology.workers", 2), "topology.max.spout.pending", 1000)
		s := lab.Submission{Workload: w.name, Executors: w.executors, Rate: rate, Conf: conf}
		return tuneCase{name: "tune/" + load + "/" + w.name, Submission: s}
	}
	cases = append(cases, ours("light", workloads[0], 250))
	for _, name := range []string{lab.PerfIDNull, lab.PerfNull, lab.PerfWordCount} {
		cases = append(cases, tuneCase{name: "tune/saturated/" + name, Submission: lab.Submission{Workload: name},
			byAuthors: true})
	}
	for _, w := range workloads {
		cases = append(cases, ours("saturated", w, 0))
	}
	return cases
}

func benchTune(ctx context.Context, targets *report.Targets, o options) error {
	nodes := layout{cpuPercent: []int{90, 90}, watched: true, live: true, conf: tuneConf}
	return onTrack(ctx, nodes, func(t *track) error {
		err := t.showJars(ctx)
		if err != nil {
			return err
		}
		var gains []float64
		for _, c := range tuneCases() {
			if !o.only.has(c.name) {
				continue
			}
			gain, failure := t.tuneAndRace(ctx, targets, c, o.laps)
			if failure != nil {
				fmt.Printf("FAILED %s: %v\n", c.name, failure)
			}
			err = errors.Join(err, failure, t.clear(ctx, t.entered))
			if c.Rate == 0 {
				gains = append(gains, gain)
			}
		}
		if err == nil && gains != nil {
			var logs float64
			for _, gain := range gains {
				logs += math.Log(gain) / float64(len(gains))
			}
			targets.AtLeast(fmt.Sprintf("the geometric mean of %d saturated gains", len(gains)), math.Exp(logs), 2)
		}
		if o.only.has("tune/window") {
			err = errors.Join(err, t.raceWindow(ctx, targets))
		}
		return err
	})
}

// showJars runs a worker on each node, so that the optimizer knows them to have the wait strategy and the gate.
func (t *track) showJars(ctx context.Context) error {
	first, err := t.enterTwin(ctx, "first", lab.Submission{Rate: 10, Conf: lab.Set(nil, "topology.workers", 2)})
	if err == nil {
		err = lab.Await(ctx, "both nodes to report", func() error {
			status, err := t.Status(ctx)
			if len(status.Nodes) < 2 {
				return errors.Join(errors.New("they have not"), err)
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	return t.retire(ctx, first.entry)
}

// withConf returns the submission with further settings.
func withConf(s lab.Submission, conf lab.Conf) lab.Submission {
	maps.Copy(conf, s.Conf)
	s.Conf = conf
	return s
}

// alone is the submission as Storm runs it without our plugin.
func alone(s lab.Submission) lab.Submission {
	return withConf(s, lab.Conf{"topology.auto.task.hooks": []byte("[]")})
}

func tunable(s lab.Submission) lab.Submission {
	return withConf(s, lab.Set(lab.Set(nil, "topology.stormvane.tune", "act"),
		"topology.stormvane.tune.override", true))
}

func (t *track) tuneAndRace(ctx context.Context, targets *report.Targets, c tuneCase, laps int) (gain float64, err error) {
	fmt.Printf("\n%s\n", c.name)
	defaults := c.Submission
	defaults.StormsDefaults = true
	storm, err := t.warmTwin(ctx, "Storm's defaults", alone(defaults))
	twins := []*twin{storm}
	if err == nil && c.byAuthors {
		var authors *twin
		authors, err = t.warmTwin(ctx, "its authors'", alone(c.Submission))
		twins = append(twins, authors)
	}
	if err != nil {
		return 0, err
	}
	tuned, search, err := t.enterTuned(ctx, tunable(defaults))
	if err != nil {
		return 0, err
	}
	twins = append(twins, tuned)
	err = t.raceTwins(ctx, twins, laps)
	if err != nil {
		return 0, err
	}
	what := strings.TrimPrefix(c.name, "tune/") + ": "
	gain = tuned.over(storm, turn.throughput)
	targets.AtMost(what+"restarts", float64(search.Restarts), 8)
	targets.AtMost(what+"minutes of search", search.Ended.Sub(search.Began).Minutes(), 20)
	targets.AtLeast(what+"throughput ÷ the defaults'", gain, 0.97)
	if c.Rate > 0 {
		targets.AtMost(what+"CPU ÷ the defaults'", tuned.over(storm, turn.cpu), 0.3)
		targets.AtMost(what+"ms added to the 99th percentile", tuned.median(turn.tail)-storm.median(turn.tail), 10)
	} else {
		targets.AtMost(what+"mean latency ÷ the defaults'", tuned.over(storm, turn.latency), 1)
	}
	if c.byAuthors {
		targets.AtLeast(what+"throughput ÷ its authors'", tuned.over(twins[1], turn.throughput), 0.95)
	}
	return gain, nil
}

// enterTuned lets the search run on capped nodes, sees that it then stays still, and stops the workers.
func (t *track) enterTuned(ctx context.Context, s lab.Submission) (*twin, *api.Search, error) {
	const stillFor = 10 * time.Second
	err := t.capNodes(true)
	if err != nil {
		return nil, nil, err
	}
	tuned, err := t.enterTwin(ctx, "tuned", s)
	if err != nil {
		return nil, nil, err
	}
	searching, done := context.WithCancel(ctx)
	go t.hurryCompilers(searching, tuned.id)
	printed, err := t.Stormvane(ctx, "tune", tuned.name, "--wait")
	done()
	fmt.Println(printed)
	ended := t.WorkerPIDs(tuned.id)
	time.Sleep(stillFor)
	var tuning api.Tuning
	if err == nil {
		printed, err = t.Stormvane(ctx, "tune", tuned.name, "--json")
	}
	if err == nil {
		err = errors.Join(json.Unmarshal([]byte(printed), &tuning), t.locate(ctx, tuned.entry))
	}
	if err == nil && (tuning.State != api.Tuned || !maps.Equal(ended, t.WorkerPIDs(tuned.id))) {
		err = errors.New("it did not stay still after its search")
	}
	if err != nil {
		return nil, nil, err
	}
	// To the optimizer, turns look like a topology in trouble.
	_, err = t.Stormvane(ctx, "pause", tuned.name)
	return tuned, tuning.Search, errors.Join(err, tuned.stop())
}

// hurryCompilers gives those of each new worker priority, as the warm-up of the other twins does.
func (t *track) hurryCompilers(ctx context.Context, topologyID string) {
	for ctx.Err() == nil {
		(&entry{pids: t.workerPIDs(topologyID)}).tendCompilers(-20)
		time.Sleep(2 * time.Second)
	}
}
