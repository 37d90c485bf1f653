package nimbusclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

const (
	sinkClass, feedClass = "io.stormvane.internal.profile.Sink", "io.stormvane.internal.profile.Feed"
	keyAckers            = "topology.acker.executors"
	// trialPending keeps a spout that has no limit from filling every queue.
	trialPending = 1000
)

// TrialTopology is a topology that stresses one bolt of a draft. It has that bolt and all that feeds it. Their other receivers only ack.
type TrialTopology struct {
	Name, Bolt string
	// SpoutExecutors is for each component upstream of the bolt.
	Workers, SpoutExecutors, BoltExecutors int
	// Feeds, if it has any, puts a spout in the place of each of these sources of the bolt, with the argument for that spout's class.
	Feeds map[string]string
	// Reads names the user's spouts that may run, and so consume real messages. A trial that needs another is refused.
	Reads []string
	// HelperJar is the file that has the stand-ins' classes.
	HelperJar string
	// Conf is added to the draft's settings, each value as a string.
	Conf map[string]string
}

// Source is a stream that a bolt takes.
type Source struct {
	Component, Stream string
	Fields            []string
}

// Sources lists the bolt's inputs from the user's components, but for direct streams.
func (d *Draft) Sources(bolt string) (sources []Source) {
	if spec := d.whole.graph.Bolts[bolt]; spec != nil {
		for input := range spec.Common.Inputs {
			if from, known := d.whole.components[input.ComponentId]; known {
				if stream := from.Common.Streams[input.StreamId]; stream != nil && !stream.Direct {
					sources = append(sources, Source{Component: input.ComponentId, Stream: input.StreamId, Fields: stream.OutputFields})
				}
			}
		}
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.Component, b.Component), cmp.Compare(a.Stream, b.Stream))
	})
	return sources
}

// Runs lists the components whose own code runs in the trial, and the spouts among them.
// The error says why it cannot run.
func (d *Draft) Runs(t TrialTopology) (own, spouts []string, err error) {
	cut, err := d.cut(t)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(cut.components)) {
		c := cut.components[id]
		if !c.holds(sinkClass) && !c.holds(feedClass) {
			own = append(own, id)
		}
	}
	return own, cut.ownSpouts(t), nil
}

// ownSpouts lists those of a trial that are no feeds.
func (o *original) ownSpouts(t TrialTopology) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.graph.Spouts)), func(id string) bool {
		_, fed := t.Feeds[id]
		return fed
	})
}

func (d *Draft) cut(t TrialTopology) (*original, error) {
	whole := d.whole
	if whole.graph.Bolts[t.Bolt] == nil {
		return nil, fmt.Errorf("it has no bolt %q, but %s", t.Bolt, cmp.Or(strings.Join(d.Bolts(), ", "), "only spouts"))
	}
	graph := *whole.graph
	graph.Spouts, graph.Bolts, graph.ComponentToSharedMemory = map[string]*wire.ComponentSpec{}, map[string]*wire.ComponentSpec{}, nil
	graph.DependencyJars = slices.Clone(graph.DependencyJars)
	cut := &original{graph: &graph, conf: maps.Clone(whole.conf), components: map[string]ownComponent{}}
	cut.keep(whole, t, t.Bolt)
	own := maps.Clone(cut.components)
	for id := range whole.graph.Bolts {
		if _, kept := own[id]; !kept && len(inputsFrom(whole.components[id], own)) > 0 {
			sink := ownComponent{standIn(sinkClass), conf{}}
			sink.Common.Inputs = inputsFrom(whole.components[id], own)
			cut.add(graph.Bolts, id, sink, t.Workers)
		}
	}
	if len(graph.Spouts) == 0 {
		return nil, fmt.Errorf("no spout feeds %s", t.Bolt)
	}
	if obstacles := cut.obstacles(); len(obstacles) > 0 {
		return nil, errors.New(strings.Join(obstacles, "; "))
	}
	return cut, nil
}

// keep adds a component with all that feeds it.
func (o *original) keep(whole *original, t TrialTopology, id string) {
	from, known := whole.components[id]
	if _, kept := o.components[id]; kept || !known {
		return
	}
	if sample, fed := t.Feeds[id]; fed {
		feed := ownComponent{standIn(feedClass, sample), conf{}}
		feed.Common.Streams = from.Common.Streams
		o.add(o.graph.Spouts, id, feed, t.SpoutExecutors)
		return
	}
	c := ownComponent{&wire.ComponentSpec{Code: from.Code, Common: new(*from.Common)}, maps.Clone(from.conf)}
	switch {
	case id == t.Bolt:
		o.add(o.graph.Bolts, id, c, t.BoltExecutors)
	case whole.graph.Spouts[id] != nil:
		o.add(o.graph.Spouts, id, c, t.SpoutExecutors)
	default:
		o.add(o.graph.Bolts, id, c, t.SpoutExecutors)
	}
	c.Common.Inputs = maps.Clone(c.Common.Inputs)
	for input := range c.Common.Inputs {
		if _, fed := t.Feeds[input.ComponentId]; fed || len(t.Feeds) == 0 {
			o.keep(whole, t, input.ComponentId)
		} else {
			delete(c.Common.Inputs, input)
		}
	}
}

func (o *original) add(to map[string]*wire.ComponentSpec, id string, c ownComponent, executors int) {
	executors = max(1, min(executors, cmp.Or(c.conf.count(keyMostTasks), executors)))
	write(c.conf, keyTasks, executors)
	c.Common.ParallelismHint, c.Common.JSONConf = new(int32(executors)), new(c.conf.String())
	to[id], o.components[id] = c.ComponentSpec, c
}

func inputsFrom(c ownComponent, sources map[string]ownComponent) map[*wire.GlobalStreamId]*wire.Grouping {
	inputs := maps.Clone(c.Common.Inputs)
	maps.DeleteFunc(inputs, func(input *wire.GlobalStreamId, _ *wire.Grouping) bool {
		source, kept := sources[input.ComponentId]
		return !kept || source.holds(feedClass)
	})
	return inputs
}

func standIn(class string, arguments ...string) *wire.ComponentSpec {
	object := &wire.JavaObject{FullClassName: class}
	for _, argument := range arguments {
		object.ArgsList = append(object.ArgsList, &wire.JavaObjectArg{StringArg: &argument})
	}
	return &wire.ComponentSpec{Code: &wire.ComponentObject{JavaObject: object}, Common: &wire.ComponentCommon{}}
}

// SubmitTrial submits it inactive. The timeout is for each chunk of a jar, so only the context limits the whole.
func (n *Controller) SubmitTrial(ctx context.Context, d *Draft, t TrialTopology) error {
	cut, err := d.cut(t)
	if err != nil {
		return err
	}
	obstacle, err := n.ownerObstacle(ctx, d.id, d.whole)
	if obstacle != "" {
		err = errors.New(obstacle)
	}
	if err != nil {
		return err
	}
	unnamed := slices.DeleteFunc(cut.ownSpouts(t), func(id string) bool { return slices.Contains(t.Reads, id) })
	if len(unnamed) > 0 {
		return fmt.Errorf("%s would consume real messages", strings.Join(unnamed, " and "))
	}
	// The owner's metrics consumers are meant for the real thing.
	write(cut.conf, "topology.metrics.consumer.register", []json.RawMessage{})
	delete(cut.conf, keyMostTasks)
	if string(cut.conf[keyAckers]) != "0" {
		write(cut.conf, keyAckers, t.Workers)
	}
	settings := Copy{Workers: t.Workers, MaxSpoutPending: cmp.Or(cut.conf.count(keyPending), trialPending), Conf: t.Conf}
	if err := n.reconfigure(ctx, d.id, cut.conf, settings); err != nil {
		return err
	}
	return n.asOwner(d.whole).submit(ctx, t.Name, cut, func(transfer *transfer) (string, error) {
		jar, err := transfer.codeOf(ctx, d.id, d.jarFile, cut.graph)
		if err == nil {
			err = transfer.addDependency(ctx, t.HelperJar, cut.graph)
		}
		return jar, err
	})
}
