package main

import (
	"slices"

	"github.com/stormvane/stormvane/plugins/sdk"
	"github.com/stormvane/stormvane/scheduler"
)

// executorOrder names a component for each missing executor. It takes one of each component in turn,
// breadth first from the spouts, so that executors which follow each other also talk to each other.
func executorOrder(p *sdk.Problem) (order []int) {
	components, left := breadthFirst(p.Topology.Components), slices.Clone(p.Missing)
	for total := p.MissingCount(); len(order) < total; {
		for _, c := range components {
			if left[c] > 0 {
				order = append(order, c)
				left[c]--
			}
		}
	}
	return order
}

func breadthFirst(components []scheduler.Component) (order []int) {
	seen := make([]bool, len(components))
	visit := func(wanted func(*scheduler.Component) bool) {
		for c := range components {
			if !seen[c] && wanted(&components[c]) {
				seen[c], order = true, append(order, c)
			}
		}
	}
	visit(func(c *scheduler.Component) bool { return c.Kind == scheduler.Spout })
	for i := 0; i < len(order); i++ {
		sender := components[order[i]].ID
		visit(func(c *scheduler.Component) bool {
			return slices.ContainsFunc(c.Inputs, func(in scheduler.Input) bool { return in.From == sender })
		})
	}
	visit(func(*scheduler.Component) bool { return true })
	return order
}
