package simulation

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func (d *document) topology(t *world.Topology) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var kind string
		d.Object(yamldoc.Fields{
			"name":              d.Text(&t.Name),
			"workers":           d.Whole(&t.Workers, 1, mostSize),
			"max_spout_pending": d.Whole(&t.Pending, 1, mostRate),
			"message_timeout":   d.Duration(&t.MessageTimeout, time.Second, yamldoc.Day),
			"delay":             d.Duration(&t.Delay, 0, time.Hour),
			"source":            d.Object(yamldoc.Fields{"kind": d.OneOf(&kind, "queue", "drop"), "partitions": d.Whole(&t.Source.Partitions, 1, mostSize)}),
			"components":        d.ListUpTo(mostComponents, d.component(t)),
		}, "components")(what, n)
		t.Source.Drops, t.Components = kind == "drop", world.Chain(t.Components...)
		if err := checkSize(t); err != nil {
			d.Fault(n, "the topology has %v", err)
		}
	}
}

func (d *document) component(t *world.Topology) yamldoc.Reader {
	return func(_ string, n *yaml.Node) {
		var c world.Component
		what, known := "the first component, which is the spout,", yamldoc.Fields{
			"id": d.Text(&c.ID), "executors": d.Whole(&c.Executors, 1, mostSize), "tasks": d.Whole(&c.Tasks, 1, mostSize),
			"cpu": d.Duration(&c.CPU, 0, time.Hour), "blocked": d.Duration(&c.Blocked, 0, time.Hour), "contention": d.Number(&c.Contention, 0, 10),
		}
		if len(t.Components) > 0 {
			what, known["inputs"] = "a bolt", d.ListUpTo(mostComponents, d.input(t, &c))
			known["out_per_in"], known["max_rate"] = d.Number(&c.OutPerIn, 1e-6, 1e6), d.Number(&c.MaxRate, 0.001, mostRate)
		}
		d.Object(known, "id", "cpu")(what, n)
		if c.ID != "" && (declares(t, c.ID) || strings.HasPrefix(c.ID, "__")) {
			d.Fault(n, "the id %.60q is taken. Those that start with __ are Storm's", c.ID)
		}
		if c.Tasks > 0 && c.Executors > c.Tasks {
			d.Fault(n, "%.60s has %d executors, and so needs at least as many tasks", c.ID, c.Executors)
		}
		t.Components = append(t.Components, c)
	}
}

func (d *document) input(t *world.Topology, c *world.Component) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var in world.Input
		var grouping string
		d.Object(yamldoc.Fields{
			"from": d.Scalar("the id of a component above", func(id string) bool {
				in.From = id
				return declares(t, id)
			}),
			"grouping": d.OneOf(&grouping, "shuffle", "fields"), "hot_share": d.Number(&in.HotShare, 0, 1),
		}, "from")(what, n)
		if in.Keyed = grouping == "fields"; in.HotShare > 0 && !in.Keyed {
			d.Fault(n, "hot_share needs `grouping: fields`")
		}
		if slices.ContainsFunc(c.Inputs, func(other world.Input) bool { return other.From == in.From }) {
			d.Fault(n, "inputs has %.60q twice", in.From)
		}
		c.Inputs = append(c.Inputs, in)
	}
}

func declares(t *world.Topology, id string) bool {
	return slices.ContainsFunc(t.Components, func(c world.Component) bool { return c.ID == id })
}
