// Package graphfile reads a topology's graph from a Flux file, or from a short YAML graph.
package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Graph is a topology as it would be submitted. It has a spout, and every input names one of its components.
type Graph struct {
	// Name is empty if the file gives none.
	Name string
	Flux bool
	// Workers is topology.workers, and zero if unset.
	Workers int
	// Ackers is topology.acker.executors, if set.
	Ackers *int
	// UniformShuffle is topology.disable.loadaware.messaging.
	UniformShuffle bool
	// MaxTaskParallelism, unless zero, caps the tasks of every component. Components do not have it applied.
	MaxTaskParallelism int
	// Scaling has the owner's bounds and latency limit.
	Scaling scheduler.ScalingSettings
	// Components may form cycles. They are in the file's order, which for Flux puts the spouts first.
	Components []Component
	// Notes are things that the user should know.
	Notes []string
}

// Component is a spout or a bolt.
type Component struct {
	ID    string
	Kind  scheduler.Kind
	Class string
	// Profile is its key in the profile library: the one given, else its class, else its id.
	Profile string
	// Construction is equal for Flux components that are given the same arguments, and empty without any.
	Construction string
	// Script means that its class only starts one, so that the profile of another component says nothing of it.
	Script bool
	// Tasks is zero if unset, and else at least Executors.
	Executors, Tasks int
	Inputs           []scheduler.Input
	// Cost is set where a short graph gives one.
	Cost *Cost
	// File and Line are where it is defined.
	File string
	Line int
}

// Cost is what one tuple takes.
type Cost struct {
	CPU, Blocked time.Duration
	OutPerIn     float64
	// Bytes is the size of a tuple that the component emits.
	Bytes float64
}

// Options say how placeholders are filled.
type Options struct {
	// Properties is a path, as for Flux's --filter.
	Properties string
	// Env looks up ${ENV-X}. Nil is as without --env-filter.
	Env func(string) (string, bool)
}

const defaultStream = "default"

// Read tells the two formats apart by their keys. It reports faults together, each with its file and line.
func Read(path string, options Options) (*Graph, error) {
	return (&loader{Options: options, readFile: readFile}).read(path)
}

// loader is the state of one Read.
type loader struct {
	Options
	readFile   func(path string) ([]byte, error)
	properties map[string]string
	sources    []*source
	// readBytes is the size of the graph's files, and filledBytes what placeholders have brought in.
	readBytes, filledBytes int
	graph                  Graph
}

func (l *loader) read(path string) (*Graph, error) {
	if l.Properties != "" {
		content, err := l.readFile(l.Properties)
		if err != nil {
			return nil, fmt.Errorf("--filter: %w", err)
		}
		if l.properties, err = parseProperties(l.Properties, content); err != nil {
			return nil, err
		}
	}
	content, err := l.readFile(path)
	if err != nil {
		return nil, err
	}
	root, err := l.parse(path, content)
	switch {
	case err != nil:
		return nil, err
	case isFlux(root):
		l.flux(root)
	case root.get("components").present():
		l.short(root)
	case root.get("topology").present():
		return nil, fmt.Errorf("%s looks like a scenario: put its topology's name, workers and components at the top level of a file", path)
	default:
		return nil, fmt.Errorf("%s holds no topology: a Flux file has `spouts`, and a short graph has `components`", path)
	}
	if err := l.faults(); err != nil {
		return nil, err
	}
	if err := l.graph.checkSize(path); err != nil {
		return nil, err
	}
	return &l.graph, nil
}

func (l *loader) faults() error {
	var faults []error
	for _, s := range l.sources {
		faults = append(faults, s.Err())
	}
	return errors.Join(faults...)
}

func (l *loader) note(at value, format string, args ...any) {
	const mostNotes = 100
	if len(l.graph.Notes) == mostNotes {
		l.graph.Notes = append(l.graph.Notes, "Further notes on the graph are left out.")
	}
	if len(l.graph.Notes) > mostNotes {
		return
	}
	l.graph.Notes = append(l.graph.Notes, fmt.Sprintf("%s:%d: %s", at.Name, at.node.Line, fmt.Sprintf(format, args...)))
}

func (l *loader) add(c Component, at value) {
	if strings.HasPrefix(c.ID, "__") || c.ID != "" && l.graph.component(c.ID) != nil {
		at.fault("the id %.60q is taken: each spout and bolt needs its own, and those that start with __ are Storm's", c.ID)
	}
	c.Profile, c.File, c.Line = cmp.Or(c.Profile, c.Class, c.ID), at.Name, at.node.Line
	l.graph.Components = append(l.graph.Components, c)
}

func (g *Graph) component(id string) *Component {
	if i := slices.IndexFunc(g.Components, func(c Component) bool { return c.ID == id }); i >= 0 {
		return &g.Components[i]
	}
	return nil
}

func (g *Graph) hasSpout() bool {
	return slices.ContainsFunc(g.Components, func(c Component) bool { return c.Kind == scheduler.Spout })
}

// ids is for messages about a name that is none of them.
func (g *Graph) ids() string {
	var ids []string
	for _, c := range g.Components {
		ids = append(ids, c.ID)
	}
	return fmt.Sprintf("%.300s", strings.Join(ids, ", "))
}

// subscription finds the input that is the same stream, or returns -1.
func (c *Component) subscription(in scheduler.Input) int {
	return slices.IndexFunc(c.Inputs, func(other scheduler.Input) bool { return other.From == in.From && other.Stream == in.Stream })
}

var groupings = []string{
	string(scheduler.Shuffle), string(scheduler.LocalOrShuffle), string(scheduler.Fields), string(scheduler.Global),
	string(scheduler.All), string(scheduler.None), string(scheduler.Direct), string(scheduler.Custom),
}
