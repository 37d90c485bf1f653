package flow

import (
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// change is a trial on a layout, which can be taken back.
type change struct {
	layout *scheduler.Layout
	steps  []step
}

// step adds executors to a worker or, if component is relocation, says that the worker was on node n.
type step struct{ worker, component, n int }

const relocation = -1

func (c *change) take(worker, component, n int) {
	c.layout.Add(worker, component, -n)
	c.steps = append(c.steps, step{worker, component, -n})
}

func (c *change) put(worker, component, n int) bool {
	if n > 0 && c.layout.Room(worker, component) < n {
		return false
	}
	c.take(worker, component, -n)
	return true
}

// trade moves n executors of one component from a to b, and m of another back.
func (c *change) trade(a, b, there, n, back, m int) bool {
	c.take(a, there, n)
	c.take(b, back, m)
	return c.put(b, there, n) && c.put(a, back, m)
}

// relocate moves the worker to the node with all that it has.
func (c *change) relocate(worker, node int) bool {
	counts := slices.Clone(c.layout.Workers()[worker].Counts)
	for component, n := range counts {
		c.take(worker, component, n)
	}
	c.steps = append(c.steps, step{worker, relocation, c.layout.Workers()[worker].Node})
	c.layout.Relocate(worker, node)
	for component, n := range counts {
		if !c.put(worker, component, n) {
			return false
		}
	}
	return true
}

func (c *change) keep() { c.steps = c.steps[:0] }

func (c *change) undo() {
	for _, s := range slices.Backward(c.steps) {
		if s.component == relocation {
			c.layout.Relocate(s.worker, s.n)
		} else {
			c.layout.Add(s.worker, s.component, -s.n)
		}
	}
	c.keep()
}

// starves says whether the change took executors from a worker and left it with some, but fewer than it should have.
func (c *change) starves(fewest int) bool {
	for _, s := range c.steps {
		if has := c.layout.Executors(s.worker); has > 0 && has < fewest && c.gained(s.worker) < 0 {
			return true
		}
	}
	return false
}

// gained is the executors that the change added to the worker.
func (c *change) gained(worker int) (n int) {
	for _, s := range c.steps {
		if s.worker == worker && s.component != relocation {
			n += s.n
		}
	}
	return n
}

// anyComponent picks one that the counts have, or returns -1.
func anyComponent(counts []int, random *rand.Rand) int {
	present := 0
	for _, n := range counts {
		present += min(1, n)
	}
	if present == 0 {
		return -1
	}
	skip := random.IntN(present)
	return slices.IndexFunc(counts, func(n int) bool { skip -= min(1, n); return skip < 0 })
}
