package simulation

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func (d *document) topology(t *world.Topology) reader {
	return func(what string, n *yaml.Node) {
		var kind string
		d.object(fields{
			"name":              d.text(&t.Name),
			"workers":           d.whole(&t.Workers, 1, mostSize),
			"max_spout_pending": d.whole(&t.Pending, 1, mostRate),
			"message_timeout":   d.duration(&t.MessageTimeout, time.Second, day),
			"delay":             d.duration(&t.Delay, 0, time.Hour),
			"source":            d.object(fields{"kind": d.oneOf(&kind, "queue", "drop"), "partitions": d.whole(&t.Source.Partitions, 1, mostSize)}),
			"components":        d.list(d.component(t)),
		}, "components")(what, n)
		t.Source.Drops, t.Components = kind == "drop", world.Chain(t.Components...)
	}
}

func (d *document) component(t *world.Topology) reader {
	return func(_ string, n *yaml.Node) {
		var c world.Component
		what, known := "the first component, which is the spout,", fields{
			"id": d.text(&c.ID), "executors": d.whole(&c.Executors, 1, mostSize), "tasks": d.whole(&c.Tasks, 1, mostSize),
			"cpu": d.duration(&c.CPU, 0, time.Hour), "blocked": d.duration(&c.Blocked, 0, time.Hour), "contention": d.number(&c.Contention, 0, 10),
		}
		if len(t.Components) > 0 {
			what, known["inputs"] = "a bolt", d.list(d.input(t, &c))
			known["out_per_in"], known["max_rate"] = d.number(&c.OutPerIn, 1e-6, 1e6), d.number(&c.MaxRate, 0.001, mostRate)
		}
		d.object(known, "id", "cpu")(what, n)
		if c.ID != "" && (declares(t, c.ID) || strings.HasPrefix(c.ID, "__")) {
			d.fault(n, "the id %.60q is taken. Those that start with __ are Storm's", c.ID)
		}
		if c.Tasks > 0 && c.Executors > c.Tasks {
			d.fault(n, "%.60s has %d executors, and so needs at least as many tasks", c.ID, c.Executors)
		}
		t.Components = append(t.Components, c)
	}
}

func (d *document) input(t *world.Topology, c *world.Component) reader {
	return func(what string, n *yaml.Node) {
		var in world.Input
		var grouping string
		d.object(fields{
			"from": d.scalar("the id of a component above", func(id string) bool {
				in.From = id
				return declares(t, id)
			}),
			"grouping": d.oneOf(&grouping, "shuffle", "fields"), "hot_share": d.number(&in.HotShare, 0, 1),
		}, "from")(what, n)
		if in.Keyed = grouping == "fields"; in.HotShare > 0 && !in.Keyed {
			d.fault(n, "hot_share needs `grouping: fields`")
		}
		if slices.ContainsFunc(c.Inputs, func(other world.Input) bool { return other.From == in.From }) {
			d.fault(n, "inputs has %.60q twice", in.From)
		}
		c.Inputs = append(c.Inputs, in)
	}
}

func declares(t *world.Topology, id string) bool {
	return slices.ContainsFunc(t.Components, func(c world.Component) bool { return c.ID == id })
}
