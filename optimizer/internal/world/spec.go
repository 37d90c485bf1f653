package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Node is a machine with a supervisor.
type Node struct {
	Name  string
	Cores float64
	Slots int
	// Slowdown multiplies the time that tuples take there. Zero means 1.
	Slowdown float64
}

// Nodes returns equal nodes n0, n1, …
func Nodes(count int, cores float64, slots int) []Node {
	nodes := make([]Node, count)
	for i := range nodes {
		nodes[i] = Node{Name: fmt.Sprint("n", i), Cores: cores, Slots: slots}
	}
	return nodes
}

// Topology is what an owner submits, with the truth about its work that the optimizer has to find out.
type Topology struct {
	Name    string
	Workers int
	// Components starts with the one spout, and names each bolt after those that it reads. Storm adds an acker for each worker.
	Components []Component
	Source     Source
	// NoAckers is topology.acker.executors: 0.
	NoAckers bool
	// Pending is topology.max.spout.pending. Zero means no limit.
	Pending int
	// MessageTimeout is 30 s if zero. Delay is what transport and acking add to a tuple's complete latency.
	MessageTimeout, Delay time.Duration
	// LiveHeapMB is what each worker holds: 64 if zero.
	LiveHeapMB float64
	// Conf holds further settings, as text.
	Conf map[string]string
}

// Source is what the spout reads.
type Source struct {
	// Drops means that what is not taken at once is lost, so that there is no lag to report. Otherwise it is a queue.
	Drops bool
	// Partitions are dealt to the spout's tasks in turn, as by Kafka's spout. Without any, executors share the input evenly.
	Partitions int
}

// Component is a spout or a bolt.
type Component struct {
	ID string
	// Executors is 1 if zero, and Tasks is at least Executors.
	Executors, Tasks int
	// CPU and Blocked are what one tuple takes.
	CPU, Blocked time.Duration
	// OutPerIn is the tuples that a bolt emits for each one that it executes. Zero means 1.
	OutPerIn float64
	Inputs   []Input
	// Contention is the share of a tuple's time that each executor beyond the first adds to it.
	Contention float64
	// MaxRate, unless zero, is the tuples a second that a sink shared by all the bolt's executors takes.
	MaxRate float64
}

// Input is a bolt's subscription.
type Input struct {
	From string
	// Keyed is a fields grouping, which is even over tasks. Otherwise it is a shuffle, which is even over executors.
	Keyed bool
	// HotShare is the part of a keyed stream that has one key.
	HotShare float64
}

// Chain has each component that names no input read the one before it by shuffle.
func Chain(components ...Component) []Component {
	components = slices.Clone(components)
	for i := 1; i < len(components); i++ {
		if len(components[i].Inputs) == 0 {
			components[i].Inputs = []Input{{From: components[i-1].ID}}
		}
	}
	return components
}

// ackerCPU is low enough for ackers never to be the limit below a million messages a second.
const ackerCPU = time.Microsecond

func (t *Topology) position(id string) int {
	return slices.IndexFunc(t.Components, func(c Component) bool { return c.ID == id })
}

func (t *Topology) check() error {
	if t.Name == "" || len(t.Components) == 0 {
		return errors.New("a topology needs a name and a spout")
	}
	for i, c := range t.Components {
		if c.ID == "" || strings.HasPrefix(c.ID, "__") || t.position(c.ID) != i {
			return fmt.Errorf("component %q needs an id of its own that does not start with __", c.ID)
		}
		if (i == 0) != (len(c.Inputs) == 0) {
			return fmt.Errorf("component %s: the first is the spout and has no inputs, and every other needs one", c.ID)
		}
		for _, in := range c.Inputs {
			if from := t.position(in.From); from < 0 || from >= i {
				return fmt.Errorf("component %s reads %q, which is not listed before it", c.ID, in.From)
			}
		}
	}
	return nil
}

// withDefaults returns a copy whose components may be changed.
func (t Topology) withDefaults() Topology {
	t.Workers, t.MessageTimeout, t.Components = max(1, t.Workers), cmp.Or(t.MessageTimeout, 30*time.Second), slices.Clone(t.Components)
	for i := range t.Components {
		c := &t.Components[i]
		c.Executors, c.Tasks = max(1, c.Executors), max(1, c.Executors, c.Tasks)
		if c.OutPerIn == 0 || i == 0 {
			c.OutPerIn = 1
		}
	}
	return t
}

// split gives each executor a contiguous range of tasks, larger ones first.
func split(firstTask, tasks, executors int) []scheduler.Executor {
	ranges := make([]scheduler.Executor, executors)
	for i := range ranges {
		size := tasks / executors
		if i < tasks%executors {
			size++
		}
		ranges[i] = scheduler.Executor{FirstTask: firstTask, LastTask: firstTask + size - 1}
		firstTask += size
	}
	return ranges
}
