package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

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
	// entered has the entries that are not retired yet.
	entered []*entry
	named   int
}

// onTrack starts a lab, does the work, and ends the lab.
func onTrack(ctx context.Context, l layout, work func(*track) error) error {
	options := lab.Options{StockWorkers: true, Conf: patientConf + l.conf}
	for _, cpu := range l.cpuPercent {
		if l.undeclared {
			cpu = 0
		}
		options.Nodes = append(options.Nodes, lab.Node{Slots: slotsPerNode, CPUPercent: cpu})
	}
	return lab.Use("bench", options, func(laidOut *lab.Lab) error {
		t := &track{Lab: laidOut, layout: l}
		err := t.install(ctx)
		if err == nil {
			err = t.Start(ctx)
		}
		if err != nil {
			return err
		}
		return work(t)
	})
}

// slotsPerNode is room for all contenders at once.
const slotsPerNode = 18

// newName is one that no topology on the track has had, so that no counts are left over.
func (t *track) newName(stem string) string {
	t.named++
	return fmt.Sprint(stem, "-", t.named)
}

// install puts Stormvane in place, and then the scheduler that hands each topology to its contender.
func (t *track) install(ctx context.Context) error {
	artifacts, err := lab.FindArtifacts()
	if err != nil {
		return err
	}
	if t.layout.live {
		return t.InstallPlugin(ctx)
	}
	contest := "\nstorm.scheduler: io.stormvane.internal.lab.Contest\n"
	if t.layout.watched {
		contest, err = contest+"lab.watcher: "+lab.SchedulerClass("flow")+"\n", t.InstallPlugin(ctx)
	} else {
		_, err = t.Stormvane(ctx, "install", "--apply")
	}
	if err != nil {
		return err
	}
	conf, err := os.ReadFile(t.ConfFile())
	return errors.Join(err, os.Symlink(artifacts.Jar, filepath.Join(t.Home, "extlib-daemon", "lab.jar")),
		os.WriteFile(t.ConfFile(), append(conf, contest...), 0o644))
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

// run lets the entries take turns on capped nodes.
func (t *track) run(entries []*entry, laps int) error {
	if err := t.capNodes(true); err != nil {
		return err
	}
	// The first lap does not count: under a cap, workers take code paths that the warm-up did not.
	for lap := range laps + 1 {
		for _, e := range entries {
			rate, err := e.takeTurn(1500*time.Millisecond, 2500*time.Millisecond)
			if err != nil {
				return fmt.Errorf("%s: %w", e.contender, err)
			}
			if lap > 0 {
				e.rates = append(e.rates, rate)
			}
		}
	}
	return nil
}

func (t *track) clear(ctx context.Context, entries []*entry) error {
	err := t.capNodes(false)
	for _, e := range slices.Clone(entries) {
		err = errors.Join(err, t.retire(ctx, e))
	}
	return err
}
