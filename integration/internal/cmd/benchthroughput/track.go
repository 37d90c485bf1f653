package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// patientConf makes Storm leave stopped workers alone. Every worker gets the same JVM, whatever its node's cap.
const patientConf = `nimbus.task.timeout.secs: 7200
nimbus.task.launch.secs: 7200
supervisor.worker.timeout.secs: 7200
supervisor.worker.start.timeout.secs: 7200
storm.zookeeper.session.timeout: 3600000
topology.enable.message.timeouts: false
executor.metrics.frequency.secs: 60
worker.childopts: "-Xmx%HEAP-MEM%m -XX:+UseSerialGC -XX:ActiveProcessorCount=2 -XX:-UsePerfData"
`

// track is a lab in which each contender places a topology of its own.
type track struct {
	*lab.Lab
	layout layout
	dir    string
}

func raceOn(ctx context.Context, l layout, chosen []workload, laps int) (races []race, err error) {
	t := &track{layout: l}
	if t.dir, err = os.MkdirTemp("", "stormvane-bench-"); err != nil {
		return nil, err
	}
	options := lab.Options{StockWorkers: true, Conf: patientConf}
	for _, cpu := range l.cpuPercent {
		options.Nodes = append(options.Nodes, lab.Node{Slots: 3 * len(l.contenders), CPUPercent: cpu})
	}
	if t.Lab, err = lab.New(t.dir, options); err != nil {
		return nil, err
	}
	defer func() {
		if t.Stop(); err == nil {
			err = os.RemoveAll(t.dir)
		} else {
			err = fmt.Errorf("%w\nThe lab's logs are in %s", err, t.LogDir())
		}
	}()
	if err := t.install(ctx); err != nil {
		return nil, err
	}
	if err := t.Start(ctx); err != nil {
		return nil, err
	}
	for _, w := range chosen {
		r, err := t.race(ctx, w, laps)
		if err != nil {
			return nil, fmt.Errorf("%s on %s nodes: %w", w.name, l.name, err)
		}
		r.print(l, w)
		races = append(races, r)
	}
	return races, nil
}

// install puts Stormvane in place, and then the scheduler that hands each topology to its contender.
func (t *track) install(ctx context.Context) error {
	artifacts, err := lab.FindArtifacts()
	if err != nil {
		return err
	}
	if _, err := t.Stormvane(ctx, "install", "--apply"); err != nil {
		return err
	}
	conf, err := os.ReadFile(t.ConfFile())
	return errors.Join(err, os.Symlink(artifacts.Jar, filepath.Join(t.Home, "extlib-daemon", "lab.jar")),
		os.WriteFile(t.ConfFile(), append(conf, "\nstorm.scheduler: io.stormvane.internal.lab.Contest\n"...), 0o644))
}

func (t *track) capNodes(capped bool) (err error) {
	for node, cpu := range t.layout.cpuPercent {
		if !capped {
			cpu = 0
		}
		err = errors.Join(err, t.CapCPU(node, float64(cpu)/100))
	}
	return err
}

func (t *track) race(ctx context.Context, w workload, laps int) (race, error) {
	if err := t.capNodes(false); err != nil {
		return nil, err
	}
	r, byPlacement := race{}, map[string]*entry{}
	var entries []*entry
	for i, contender := range t.layout.contenders {
		e, err := t.enter(ctx, fmt.Sprint(w.name, "-", i), w, contender)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", contender, err)
		}
		if r[contender] = byPlacement[e.placement]; r[contender] != nil {
			err = t.retire(ctx, e)
		} else {
			r[contender], byPlacement[e.placement], entries = e, e, append(entries, e)
			err = e.warmUp()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", contender, err)
		}
	}
	if err := t.capNodes(true); err != nil {
		return nil, err
	}
	// The first lap does not count: under a cap, workers take code paths that the warm-up did not.
	for lap := range laps + 1 {
		for _, e := range entries {
			rate, err := e.takeTurn()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.contender, err)
			}
			if lap > 0 {
				e.rates = append(e.rates, rate)
			}
		}
	}
	err := t.capNodes(false)
	for _, e := range entries {
		err = errors.Join(err, t.retire(ctx, e))
	}
	return r, err
}
