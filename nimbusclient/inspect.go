package nimbusclient

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// mask is what Storm shows in place of a password. From 3.1, it does so in a topology's conf too.
	mask = "*****"
	// defaultTimeoutSecs is Storm's default message timeout.
	defaultTimeoutSecs = 30
)

// original is a running topology as Nimbus stored it.
type original struct {
	graph *wire.StormTopology
	conf  conf
	// owner is empty for one that was never submitted.
	owner string
	// components has the spouts and bolts by id.
	components map[string]ownComponent
}

type ownComponent struct {
	*wire.ComponentSpec
	conf conf
}

// Inspect tells whether a copy of the topology would do the same work.
// Only of Storm's Kafka spout can it tell where it would resume.
func (n *Controller) Inspect(ctx context.Context, id string) (Blueprint, error) {
	o, err := n.original(ctx, id)
	if err != nil {
		return Blueprint{}, err
	}
	obstacles, err := n.copyObstacles(ctx, id, o)
	if err != nil {
		return Blueprint{}, err
	}
	timeoutSecs := cmp.Or(o.conf.count(keyMessageTimeout), defaultTimeoutSecs)
	b := Blueprint{Obstacles: obstacles, MessageTimeout: time.Duration(timeoutSecs) * time.Second}
	for id, component := range o.components {
		if most := component.conf.count(keyMostTasks); most > 0 {
			if b.MostTasks == nil {
				b.MostTasks = map[string]int{}
			}
			b.MostTasks[id] = most
		}
	}
	return b, nil
}

func (n *Controller) original(ctx context.Context, id string) (*original, error) {
	var graph *wire.StormTopology
	var text string
	err := n.call(ctx, func(c *connection) (err error) {
		if text, err = c.GetTopologyConf(ctx, id); err == nil {
			graph, err = c.GetUserTopology(ctx, id)
		}
		return err
	})
	if err != nil {
		return nil, namingTopology(err, id)
	}
	o, err := newOriginal(id, graph, text)
	if err == nil {
		// Nimbus writes this key itself, and lets no rebalance change it.
		o.owner = read[string](o.conf, keyOwner)
		o.conf.unmask()
	}
	return o, err
}

func newOriginal(id string, graph *wire.StormTopology, settings string) (o *original, err error) {
	o = &original{graph: graph, components: map[string]ownComponent{}}
	if o.conf, err = parseConf(settings); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", id, err)
	}
	for _, specs := range []map[string]*wire.ComponentSpec{o.graph.Spouts, o.graph.Bolts} {
		for name, spec := range specs {
			if spec.Code == nil || spec.Common == nil {
				return nil, fmt.Errorf("cannot read the component %s of %s: Nimbus sent only a part of it", name, id)
			}
			own, err := parseConf(spec.Common.GetJSONConf())
			if err != nil {
				return nil, fmt.Errorf("cannot read the component %s of %s: %w", name, id, err)
			}
			o.components[name] = ownComponent{spec, own}
		}
	}
	return o, nil
}

// copyObstacles adds to those of any second submission what keeps one from taking over.
func (n *Controller) copyObstacles(ctx context.Context, id string, o *original) ([]string, error) {
	obstacles := append(o.obstacles(), o.kafkaObstacles()...)
	ofOwner, err := n.ownerObstacle(ctx, id, o)
	if ofOwner != "" {
		obstacles = append(obstacles, ofOwner)
	}
	return obstacles, err
}

func (o *original) obstacles() []string {
	obstacles := o.graphObstacles()
	if len(o.conf[keyCredentials]) > 0 && !slices.Contains([]string{"null", "[]"}, string(o.conf[keyCredentials])) {
		obstacles = append(obstacles, "it uses "+keyCredentials+", and Nimbus does not hand credentials out")
	}
	for _, key := range slices.Sorted(maps.Keys(o.conf)) {
		if read[string](o.conf, key) == mask {
			obstacles = append(obstacles, "Nimbus hides the value of "+key)
		}
	}
	return obstacles
}

func (o *original) graphObstacles() (obstacles []string) {
	var trident, stateful bool
	for _, id := range slices.Sorted(maps.Keys(o.components)) {
		switch component := o.components[id]; {
		case scheduler.IsTridentCoordinator(id):
			trident = true
		case component.holds("org.apache.storm.topology.StatefulBoltExecutor"):
			stateful, obstacles = true, append(obstacles, "the bolt "+id+" keeps state")
		case component.holds("org.apache.storm.drpc.DRPCSpout"):
			obstacles = append(obstacles, "the spout "+id+" serves DRPC requests, which nothing would replay")
		}
	}
	if _, checkpoints := o.components["$checkpointspout"]; checkpoints && !stateful {
		obstacles = append(obstacles, "some of its bolts keep state")
	}
	if trident {
		obstacles = append(obstacles, "it is a Trident topology")
	}
	for _, id := range slices.Sorted(maps.Keys(o.graph.StateSpouts)) {
		obstacles = append(obstacles, id+" is a state spout")
	}
	return obstacles
}

// holds says whether the component is, extends or wraps the class. Java's serialization spells out the name of each.
func (c ownComponent) holds(class string) bool {
	return bytes.Contains(c.serialized(), []byte(class)) ||
		c.Code.JavaObject != nil && c.Code.JavaObject.FullClassName == class
}

// serialized is the owner's Java object, also from behind our gate.
func (c ownComponent) serialized() []byte {
	object := c.Code.JavaObject
	if object != nil && object.FullClassName == "io.stormvane.SpoutGate" && len(object.ArgsList) == 1 {
		return object.ArgsList[0].BinaryArg
	}
	return c.Code.SerializedJava
}
