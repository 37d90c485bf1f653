package nimbusclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// submitTimeout is added to the timeout: Nimbus stores the jar, and by default waits up to a minute for others to fetch it.
const submitTimeout = 2 * time.Minute

// Copy submits an inactive copy, unless [Controller.Inspect] finds an obstacle. It does nothing if a topology of the copy's name
// runs already. The timeout is for each chunk of a jar, so only the context limits the whole.
func (n *Controller) Copy(ctx context.Context, id string, c Copy) error {
	if err := n.copy(ctx, id, c); err != nil {
		return fmt.Errorf("cannot copy %s as %s: %w", id, c.Name, err)
	}
	return nil
}

func (n *Controller) copy(ctx context.Context, id string, c Copy) error {
	if c.Name == "" || strings.ContainsAny(c.Name, `/.:\`) {
		return errors.New(`a topology's name must not be empty or hold any of / . : \`)
	}
	switch status, err := n.statusByName(ctx, c.Name); {
	case status == Killed:
		return errors.New("a killed topology still has that name")
	case status != "" || err != nil:
		return err
	}
	o, err := n.original(ctx, id)
	if err != nil {
		return err
	}
	obstacles, err := n.copyObstacles(ctx, id, o)
	if err != nil {
		return err
	}
	if len(obstacles) > 0 {
		return errors.New(strings.Join(obstacles, "; "))
	}
	if err := o.resize(c); err != nil {
		return err
	}
	if err := n.reconfigure(ctx, id, o.conf, c); err != nil {
		return err
	}
	return n.asOwner(o).submit(ctx, c.Name, o, func(t *transfer) (string, error) { return t.codeOf(ctx, id, "", o.graph) })
}

// resize sets the tasks too, because submission wrote them into each component's conf, where they would cap the executors.
func (o *original) resize(c Copy) error {
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(c.Executors)), slices.Sorted(maps.Keys(c.Tasks))) {
		if _, known := o.components[id]; !known && !isSystem(id) {
			return fmt.Errorf("it has no component %s", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(o.components)) {
		component, executors, tasks := o.components[id], c.Executors[id], c.Tasks[id]
		if executors <= 0 {
			// The graph has only the number that was submitted, which a rebalance may have changed.
			return fmt.Errorf("no number of executors was given for %s", id)
		}
		if tasks <= 0 {
			tasks = component.conf.count(keyTasks)
		}
		tasks = max(tasks, executors)
		if most := component.conf.count(keyMostTasks); most > 0 && tasks > most {
			return fmt.Errorf("%s would have %d tasks, but its own %s is %d", id, tasks, keyMostTasks, most)
		}
		if most := o.conf.count(keyMostTasks); most > 0 && tasks > most {
			write(o.conf, keyMostTasks, tasks)
		}
		write(component.conf, keyTasks, tasks)
		if _, own := component.conf[keyPending]; own && c.MaxSpoutPending > 0 {
			write(component.conf, keyPending, c.MaxSpoutPending)
		}
		component.Common.ParallelismHint, component.Common.JSONConf = new(int32(executors)), new(component.conf.String())
	}
	return nil
}

func (n *Controller) reconfigure(ctx context.Context, id string, settings conf, c Copy) error {
	var text string
	err := n.call(ctx, func(conn *connection) (err error) {
		if text, err = conn.GetNimbusConf(ctx); err != nil || c.Workers > 0 {
			return err
		}
		// The conf has the number that was submitted, whatever rebalances came after.
		summary, err := conn.GetTopologySummary(ctx, id)
		if err == nil {
			c.Workers = int(summary.NumWorkers)
		}
		return err
	})
	if err != nil {
		return namingTopology(err, id)
	}
	nimbus, err := parseConf(text)
	if err != nil {
		return fmt.Errorf("cannot read the Nimbus at %s: %w", n.address, err)
	}
	settings.undoSubmission(nimbus)
	for key, value := range c.Conf {
		write(settings, key, value)
	}
	if c.Workers > 0 {
		write(settings, keyWorkers, c.Workers)
	}
	if c.MaxSpoutPending > 0 {
		write(settings, keyPending, c.MaxSpoutPending)
	}
	return nil
}

// submit has upload give Nimbus the code, and say where the jar is.
func (n *Controller) submit(ctx context.Context, name string, o *original, upload func(*transfer) (string, error)) error {
	t := &transfer{timeout: n.options.Timeout}
	// If a submission's answer is lost, the copy may run, and then it needs its blobs.
	mayRun := false
	err := n.call(ctx, func(c *connection) error {
		t.connection = c
		jar, err := upload(t)
		if err != nil {
			return err
		}
		c.allow(n.options.Timeout + submitTimeout)
		err = c.SubmitTopologyWithOpts(ctx, name, jar, o.conf.String(), o.graph, &wire.SubmitOptions{InitialStatus: wire.TopologyInitialStatus_INACTIVE})
		mayRun = !errors.As(err, new(*wire.InvalidTopologyException)) && !errors.As(err, new(*wire.AlreadyAliveException)) &&
			!errors.As(err, new(*wire.AuthorizationException))
		return err
	})
	if !mayRun {
		n.deleteBlobs(context.WithoutCancel(ctx), t.created)
	}
	var invalid *wire.InvalidTopologyException
	switch {
	case errors.As(err, &invalid):
		return fmt.Errorf("the Nimbus at %s refused it: %s", n.address, o.conf.withoutSecrets(invalid.Msg))
	case errors.As(err, new(*wire.AlreadyAliveException)):
		return nil
	default:
		return err
	}
}

// deleteBlobs tidies up after a failure, which is the one to report.
func (n *Controller) deleteBlobs(ctx context.Context, keys []string) {
	if len(keys) > 0 {
		_ = n.call(ctx, func(c *connection) error {
			for _, key := range keys {
				_ = c.DeleteBlob(ctx, key)
			}
			return nil
		})
	}
}
