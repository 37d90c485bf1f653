package nimbusclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// ErrRebalancing means that Storm refused a change because a rebalance is under way. It may be tried again later.
var ErrRebalancing = errors.New("a rebalance is under way")

// Controller changes topologies at one Nimbus. It never turns to another, so that whoever decided for a Nimbus that has lost
// the lead changes nothing, and it repeats no call. It holds no connection, and is safe for several goroutines.
type Controller struct {
	address string
	options NimbusOptions
}

// NewController takes HOST or HOST:PORT of its Thrift port, and does not connect yet. A timeout of zero means DefaultTimeout.
func NewController(address string, timeout time.Duration) (*Controller, error) {
	address, err := withPort(address)
	if err != nil {
		return nil, err
	}
	return &Controller{address: address, options: NimbusOptions{Timeout: cmp.Or(timeout, DefaultTimeout)}}, nil
}

// Status is one of Storm's words, such as [Active].
func (n *Controller) Status(ctx context.Context, id string) (status string, err error) {
	err = n.call(ctx, func(c *connection) error {
		summary, err := c.GetTopologySummary(ctx, id)
		if err == nil {
			status = summary.Status
		}
		return err
	})
	return status, namingTopology(err, id)
}

// Counters reads what each executor that has a worker has counted, Storm's own included.
func (n *Controller) Counters(ctx context.Context, id string) (counters []Counters, err error) {
	err = n.call(ctx, func(c *connection) error {
		executors, err := c.executors(ctx, id)
		counters = countersFrom(executors)
		return err
	})
	return counters, namingTopology(err, id)
}

// Rebalance returns once Nimbus has accepted it, which is before it takes effect.
func (n *Controller) Rebalance(ctx context.Context, name string, r Resize) error {
	if r.Workers < 0 || r.MaxSpoutPending < 0 {
		return fmt.Errorf("cannot rebalance %s to a negative number of workers or pending tuples", name)
	}
	var options wire.RebalanceOptions
	if r.Workers > 0 {
		options.NumWorkers = new(int32(r.Workers))
	}
	for component, count := range r.Executors {
		if count == 0 {
			continue
		}
		if options.NumExecutors == nil {
			options.NumExecutors = map[string]int32{}
		}
		options.NumExecutors[component] = int32(count)
	}
	overrides, err := r.overrides()
	if err != nil {
		return fmt.Errorf("cannot rebalance %s: %w", name, err)
	}
	options.TopologyConfOverrides, options.TopologyResourcesOverrides = overrides, r.requests()
	return n.change(ctx, "rebalance", name, func(c *connection) error { return c.Rebalance(ctx, name, &options) })
}

// Activate lets the spouts emit. They start within about a second.
func (n *Controller) Activate(ctx context.Context, name string) error {
	return n.change(ctx, "activate", name, func(c *connection) error { return c.Activate(ctx, name) })
}

// Deactivate stops the spouts within about a second. The bolts go on.
func (n *Controller) Deactivate(ctx context.Context, name string) error {
	return n.change(ctx, "deactivate", name, func(c *connection) error { return c.Deactivate(ctx, name) })
}

// Kill lets tuples drain for the topology's message timeout if asked to, and otherwise ends it at once.
func (n *Controller) Kill(ctx context.Context, name string, drain bool) error {
	var options wire.KillOptions
	if !drain {
		options.WaitSecs = new(int32(0))
	}
	return n.change(ctx, "kill", name, func(c *connection) error { return c.KillTopologyWithOpts(ctx, name, &options) })
}

// change asks for the status if the call fails with Storm's bare "Internal error", which is all that it says to a change at the wrong time.
func (n *Controller) change(ctx context.Context, verb, name string, call func(*connection) error) error {
	err := n.call(ctx, call)
	if invalid := (*wire.InvalidTopologyException)(nil); errors.As(err, &invalid) {
		err = errors.New(invalid.Msg)
	} else if errors.As(err, new(thrift.TApplicationException)) {
		switch status, _ := n.statusByName(ctx, name); status {
		case Rebalancing:
			err = ErrRebalancing
		case Killed:
			err = fmt.Errorf("%w: it was killed", ErrNoTopology)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w", verb, name, namingTopology(err, name))
	}
	return nil
}

// statusByName is empty if no topology has the name.
func (n *Controller) statusByName(ctx context.Context, name string) (status string, err error) {
	err = n.call(ctx, func(c *connection) error {
		summary, err := c.GetTopologySummaryByName(ctx, name)
		if err == nil {
			status = summary.Status
		} else if errors.As(err, new(*wire.NotAliveException)) {
			return nil
		}
		return err
	})
	return status, err
}

func (n *Controller) call(ctx context.Context, call func(*connection) error) error {
	c, err := dial(ctx, n.address, n.options)
	if err != nil {
		return err
	}
	defer c.close()
	if err := call(c); err != nil {
		return cmp.Or(ctx.Err(), c.explain(ctx, err))
	}
	return nil
}
