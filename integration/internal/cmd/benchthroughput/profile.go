package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/scheduler"
)

// graphs has each workload as a user would write it down.
var graphs = map[string]string{
	"WordCount": `
  - {id: sentences, class: .SentenceSpout}
  - {id: split, class: .SplitBolt}
  - {id: count, class: .CountBolt, inputs: [{from: split, grouping: fields}]}`,
	"CyberShake": `
  - {id: numbers, class: .NumberSpout}
  - {id: distribute, class: .ForwardBolt}
  - {id: left, class: .ForwardBolt, inputs: [distribute]}
  - {id: right, class: .ForwardBolt, inputs: [distribute]}`,
	"Montage": `
  - {id: numbers, class: .NumberSpout}
  - {id: forward, class: .ForwardBolt}
  - {id: pair, class: .PairBolt, inputs: [{from: numbers, grouping: fields}, {from: forward, grouping: fields}]}
  - {id: last, class: .ForwardBolt}`,
	"Matrix": `
  - {id: sizes, class: .SizeSpout}
  - {id: matrix, class: .MatrixBolt}
  - {id: inverse, class: .InverseBolt}`,
}

// stressed names the bolt of each workload whose trials run all of it. CyberShake's other forwarder is of the same class.
var stressed = map[string]string{"WordCount": "count", "CyberShake": "left", "Montage": "last", "Matrix": "inverse"}

// profiled is a workload that has a library.
type profiled struct {
	*track
	bolt, library, graphFile string
}

// profile runs trials on one and two workers, with two executors for the bolt, and one and three for each component upstream.
func (t *track) profile(ctx context.Context, w workload, library string) (*profiled, error) {
	p := &profiled{
		track: t, bolt: stressed[w.name], graphFile: t.Path(w.name + ".yaml"),
		library: filepath.Join(cmp.Or(library, t.Path("")), w.name+"-profiles"),
	}
	graph := "name: " + w.name + "\ncomponents:" + strings.ReplaceAll(graphs[w.name], " .", " io.stormvane.internal.lab.") + "\n"
	if err := cmp.Or(os.WriteFile(p.graphFile, []byte(graph), 0o644), t.capNodes(true)); err != nil {
		return nil, err
	}
	if err := lab.Await(ctx, "a leader", func() error {
		status, err := t.Status(ctx)
		if err == nil && status.Nimbus == "" {
			err = errors.New("there has been no round")
		}
		return err
	}); err != nil {
		return nil, err
	}
	tending, stop := context.WithCancel(ctx)
	defer stop()
	go t.tendTrials(tending)
	began := time.Now()
	output, err := t.Stormvane(ctx, append([]string{
		"profile", "run", p.bolt, "--library", p.library, "--workers", "1,2", "--spout-executors", "1,3", "--bolt-executors", "2", "--apply",
		"--read", "sentences,numbers,sizes", // Each workload has one of these.
	}, t.Program(lab.Submission{Name: w.name, Workload: w.name})...)...)
	if _, table, found := strings.Cut(output, "Trials of "); found {
		fmt.Printf("\nIn %s, trials of %s", time.Since(began).Round(time.Second), table)
	}
	return p, err
}

// tendTrials gives their compilers the same priority as those of the entries.
func (t *track) tendTrials(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		folders, _ := filepath.Glob(filepath.Join(t.LogDir(), "workers-artifacts", scheduler.TrialPrefix+"*"))
		for _, folder := range folders {
			(&entry{pids: t.workerPIDs(filepath.Base(folder))}).tendCompilers(-20)
		}
	}
}

// covers says whether a trial may have had the size.
func (p *profiled) covers(size scheduler.Size) bool {
	upstream := maps.Clone(size.Executors)
	delete(upstream, p.bolt)
	// No trial has a second forwarder of its own.
	delete(upstream, "right")
	counts := slices.Compact(slices.Collect(maps.Values(upstream)))
	return size.Executors[p.bolt] == 2 && len(counts) == 1 && counts[0]%2 == 1
}

func (p *profiled) predict(ctx context.Context, flags ...string) (answer prediction.Answer, err error) {
	output, err := p.Stormvane(ctx, append([]string{
		"predict", p.graphFile, "--library", p.library, "--nodes", "2", "--cores", fmt.Sprint(nodeCPUPercent / 100.0), "--json",
	}, flags...)...)
	if err == nil {
		err = json.Unmarshal([]byte(output), &answer)
	}
	return answer, err
}

func (p *profiled) predictSize(
	ctx context.Context, size scheduler.Size, own prediction.Placement,
) (map[prediction.Placement]prediction.Option, error) {
	fixed, options := []string{"--workers", fmt.Sprint(size.Workers)}, map[prediction.Placement]prediction.Option{}
	for id, n := range size.Executors {
		fixed = append(fixed, "--executors", fmt.Sprint(id, "=", n))
	}
	for _, placement := range []prediction.Placement{own, prediction.Ignored, prediction.LeastLoaded} {
		answer, err := p.predict(ctx, append(fixed, "--placement", string(placement))...)
		if err != nil {
			return nil, err
		}
		options[placement] = *answer.Best
	}
	return options, nil
}
