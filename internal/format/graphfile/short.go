package graphfile

import (
	"cmp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/scheduler"
)

// shortGraph reads Stormvane's own format, in which every key is checked.
type shortGraph struct {
	*source
	loader *loader
	// senders are checked at the end, since an input may name a component further down.
	senders []*yaml.Node
}

func (l *loader) short(root value) {
	d, g := &shortGraph{source: root.source, loader: l}, &l.graph
	// A later version's keys would bury this fault.
	version := d.Scalar("1, which is all that this release reads", func(text string) bool { return text == "1" })
	if v := root.get("version"); v.present() {
		version(v.key, v.node)
	}
	walk(root.node, func(n *yaml.Node) {
		if why := l.unfilled(n.Value); why != "" {
			d.Fault(n, "%s", why)
		}
	})
	if d.Err() != nil {
		return
	}
	d.Object(yamldoc.Fields{
		"version": version, "name": d.Text(&g.Name), "workers": d.Whole(&g.Workers, 1, mostCount),
		"components": d.ListUpTo(mostComponents, d.component),
		"ackers": func(key string, n *yaml.Node) {
			g.Ackers = new(int)
			d.Whole(g.Ackers, 0, mostCount)(key, n)
		},
	})("the graph", root.node)
	for _, sender := range d.senders {
		if d.Full() {
			break
		} else if g.component(sender.Value) == nil {
			d.Fault(sender, "the input %.60q is not defined. The graph has %s", sender.Value, g.ids())
		}
	}
	if d.Err() == nil && !g.hasSpout() {
		root.get("components").fault("the graph needs a spout: a first component without inputs, or one with `kind: spout`")
	}
}

func (d *shortGraph) component(_ string, n *yaml.Node) {
	c, cost, kind := Component{Executors: 1}, Cost{OutPerIn: 1}, ""
	d.Object(yamldoc.Fields{
		"id": d.Text(&c.ID), "kind": d.OneOf(&kind, string(scheduler.Spout), string(scheduler.Bolt)),
		"class": d.Text(&c.Class), "profile": d.Text(&c.Profile), "inputs": d.inputs(&c),
		"executors": d.Whole(&c.Executors, 1, mostCount), "tasks": d.Whole(&c.Tasks, 1, mostCount),
		"cpu": d.Duration(&cost.CPU, 0, time.Hour), "blocked": d.Duration(&cost.Blocked, 0, time.Hour),
		"out_per_in": d.Number(&cost.OutPerIn, 0, 1e6), "bytes": d.Number(&cost.Bytes, 0, 1e9),
	}, "id")("a component", n)
	c.Script = c.Profile == "" && IsShellClass(c.Class)
	v, above := value{source: d.source, node: n}, d.loader.graph.Components
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return v.get(key).present() })
	}
	if has("cpu", "blocked") {
		c.Cost = &cost
	} else if has("out_per_in", "bytes") {
		v.fault("%.60q needs cpu or blocked too: costs given here take the place of its whole profile", c.ID)
	}
	if c.Tasks > 0 && c.Executors > c.Tasks {
		v.fault("%.60q has %d executors, and so needs at least as many tasks", c.ID, c.Executors)
	}
	c.Kind = cmp.Or(scheduler.Kind(kind), scheduler.Bolt)
	switch {
	case has("inputs") && c.Kind == scheduler.Spout:
		v.fault("%.60q is a spout, but only bolts take inputs", c.ID)
	case has("inputs") || c.Kind == scheduler.Spout:
	case len(above) > 0:
		c.Inputs = []scheduler.Input{{From: above[len(above)-1].ID, Stream: defaultStream, Grouping: scheduler.Shuffle}}
	case kind == string(scheduler.Bolt):
		v.fault("%.60q needs inputs, since it is a bolt with no component above it", c.ID)
	default:
		c.Kind = scheduler.Spout
	}
	d.loader.add(c, v)
}

// inputs takes a list, or a single entry without one.
func (d *shortGraph) inputs(c *Component) yamldoc.Reader {
	one := func(what string, n *yaml.Node) {
		in, grouping := scheduler.Input{Stream: defaultStream}, string(scheduler.Shuffle)
		from := func(key string, n *yaml.Node) {
			if d.Text(&in.From)(key, n); in.From != "" {
				d.senders = append(d.senders, &yaml.Node{Line: n.Line, Value: in.From})
			}
		}
		if n.Kind == yaml.ScalarNode {
			from(what, n)
		} else {
			d.Object(yamldoc.Fields{"from": from, "stream": d.Text(&in.Stream), "grouping": d.OneOf(&grouping, groupings...)}, "from")(what, n)
		}
		if in.Grouping = scheduler.Grouping(grouping); c.subscription(in) >= 0 {
			d.Fault(n, "inputs has the stream %.60q of %.60q twice", in.Stream, in.From)
		}
		c.Inputs = append(c.Inputs, in)
	}
	return func(key string, n *yaml.Node) {
		if n.Kind == yaml.SequenceNode {
			d.ListUpTo(mostComponents, one)(key, n)
		} else {
			one(key, n)
		}
	}
}
