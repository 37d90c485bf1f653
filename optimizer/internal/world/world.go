// Package world is a simulated Storm on a virtual clock, which drives a real optimizer. The same seed gives the same run.
//
// Its truth is a fluid model of its own. Were it the scheduler's, a simulation could not show that one to be wrong.
package world

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Owner owns every topology, and is Nimbus's user.
	Owner = "storm"
	// Token opens [World.Handler].
	Token = "simulated"

	nimbusAddress, firstPort = "simulated:6627", 6700
	intervalKey              = "stormvane.metrics.interval.secs"
)

// Config is a cluster. Only Nodes is required.
type Config struct {
	Nodes []Node
	// Settings are Nimbus's stormvane.* keys. Workers report after every step, which is therefore the default interval.
	Settings map[string]string
	// Start is the first midnight of 2026, UTC, if zero.
	Start time.Time
	// Step is between rounds: 10 s if zero, and at most 5 min. Restart is how long a worker takes to start.
	Step, Restart time.Duration
	// Wake is how long a node takes from its command until it is listed.
	Wake time.Duration
	Seed uint64
	// LoadNoise and MeasurementNoise are standard deviations, as shares of each step's load and of each time that a thread reports.
	LoadNoise, MeasurementNoise float64
	// Stale holds the periods in which no report arrives.
	Stale []Period
	// Options, if set, adjusts those of each optimizer. They come with the strategy flow.
	Options func(*optimizer.Options)
}

// Period counts from the start.
type Period struct{ From, To time.Duration }

// World is for one goroutine.
type World struct {
	// Faults may be changed between steps.
	Faults Faults
	// OnRequest, OnReply and OnReport, if set, may change each on its way.
	OnRequest func(*exchange.Request)
	OnReply   func(*exchange.Reply)
	OnReport  func(*exchange.Report)

	config Config
	now    time.Time
	// standby is nil until a failover.
	leader, standby *host
	// record is in ZooKeeper, and reading is what the shim last read of it.
	record, reading string
	warnings        []string
	nodes           []*node
	supervisors     []scheduler.Supervisor
	jobs            []*Job
	topologies      []*topology
	writes          []Write
	commands        []string
	// harm is what the optimizer did that it never may.
	harm error
	// submitted and started count topologies and processes, to tell them apart.
	submitted, started int64
	// The load has its own generator, so that it is the same whatever the optimizer does.
	loadRandom, measurementRandom *rand.Rand
}

type node struct {
	Node
	power
	busySecs float64
}

// New returns a cluster without topologies.
func New(config Config) *World {
	config.Step = cmp.Or(config.Step, 10*time.Second)
	settings := map[string]string{intervalKey: strconv.Itoa(max(1, int(config.Step/time.Second)))}
	maps.Copy(settings, config.Settings)
	config.Settings, config.Start = settings, cmp.Or(config.Start, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	w := &World{config: config, now: config.Start, loadRandom: seeded(config.Seed, 1), measurementRandom: seeded(config.Seed, 2)}
	for _, n := range config.Nodes {
		// Memory is never the limit here.
		const memoryMB = 1 << 16
		supervisor := scheduler.Supervisor{ID: n.Name, Host: n.Name, CPUPercent: 100 * n.Cores, MemoryMB: memoryMB}
		for slot := range n.Slots {
			supervisor.Ports = append(supervisor.Ports, firstPort+slot)
		}
		w.nodes, w.supervisors = append(w.nodes, &node{Node: n}), append(w.supervisors, supervisor)
	}
	w.Crash()
	return w
}

func seeded(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, stream)) //nolint:gosec // A run must repeat.
}

// jitter is a factor around 1.
func jitter(random *rand.Rand, deviation float64) float64 {
	if deviation == 0 {
		return 1
	}
	return max(0, 1+deviation*random.NormFloat64())
}

// Step runs a round, lets a step's time pass, and gives the optimizer the reports.
func (w *World) Step(ctx context.Context) error {
	if err := w.round(); err != nil {
		return fmt.Errorf("the round at %v failed: %w", w.Elapsed(), err)
	}
	// The real loop also wakes when a round ends. Without that it would take the next reports for those of strangers.
	for _, h := range w.hosts() {
		h.Step(ctx)
	}
	w.advance()
	w.report()
	for _, h := range w.hosts() {
		h.Step(ctx)
	}
	return cmp.Or(w.harm, ctx.Err())
}

// Run steps until at least that much time has passed.
func (w *World) Run(ctx context.Context, d time.Duration) error {
	for end := w.now.Add(d); w.now.Before(end); {
		if err := w.Step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func pass[T any](hook func(*T), message *T) *T {
	if hook != nil {
		hook(message)
	}
	return message
}

// Skip moves the clock while all else is frozen.
func (w *World) Skip(d time.Duration) { w.now = w.now.Add(d) }

// Now is the virtual time.
func (w *World) Now() time.Time { return w.now }

// Elapsed is the time since the start.
func (w *World) Elapsed() time.Duration { return w.now.Sub(w.config.Start) }

// Record is what Nimbus stores for the optimizer.
func (w *World) Record() string { return w.record }

// Warnings are those of the last round.
func (w *World) Warnings() []string { return w.warnings }

// Set changes one of Nimbus's settings.
func (w *World) Set(key, value string) {
	w.config.Settings = maps.Clone(w.config.Settings)
	w.config.Settings[key] = value
}

// Silence keeps reports from arriving for a while from now on.
func (w *World) Silence(d time.Duration) {
	w.config.Stale = append(slices.Clip(w.config.Stale), Period{From: w.Elapsed(), To: w.Elapsed() + d})
}

// Slow changes the [Node.Slowdown] of the nodes of that name.
func (w *World) Slow(name string, slowdown float64) {
	for _, n := range w.nodes {
		if n.Name == name {
			n.Slowdown = slowdown
		}
	}
	for _, t := range w.topologies {
		t.weigh()
	}
}
