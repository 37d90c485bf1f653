package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer"
)

// Call is a way to change a topology.
type Call string

// The calls of Nimbus that change something.
const (
	Rebalance  Call = "rebalance"
	Copy       Call = "copy"
	Activate   Call = "activate"
	Deactivate Call = "deactivate"
	Kill       Call = "kill"
)

// Write is a change that the optimizer asked of Nimbus.
type Write struct {
	At   time.Duration
	Call Call
	// Topology is a name: for a copy, the original's.
	Topology string
	// Resize, Copy and Drain are set for their calls.
	Resize nimbusclient.Resize
	Copy   nimbusclient.Copy
	Drain  bool
}

// Faults are what goes wrong.
type Faults struct {
	Power PowerFaults
	// BrokenCopies makes the spouts of new copies crash their workers from the first activation on.
	BrokenCopies bool
	// IgnoreRebalances accepts the optimizer's and changes nothing.
	IgnoreRebalances bool
	// Obstacles are what Inspect finds.
	Obstacles []string
	// Refuse, if set, sees each of the optimizer's writes first. Its error is the call's, which then has no effect.
	Refuse func(Write) error
	// Unanswered fails every call of the optimizer, though its writes take effect.
	Unanswered bool
	// LoseWrites keeps the record as it is. StaleRecord gives rounds the last reading, and an EarlierShim does not say so.
	LoseWrites, StaleRecord, EarlierShim bool
	// Unconfirmed leaves it to the next round to show that the record is stored.
	Unconfirmed bool
}

// errRebalancing is all that Storm says then.
var errRebalancing = errors.New("internal error")

// Writes lists those of the optimizer that Nimbus accepted, oldest first.
func (w *World) Writes() []Write { return slices.Clip(w.writes) }

// Admin is Nimbus as somebody else uses it: its calls are not among the Writes, and are never refused or ignored.
func (w *World) Admin() optimizer.Nimbus { return nimbus{World: w} }

type nimbus struct {
	*World
	// host is nil for the admin.
	host *host
}

func (n nimbus) answer() error {
	if n.host != nil && n.Faults.Unanswered {
		return context.DeadlineExceeded
	}
	return nil
}

func (w *World) named(name string) *topology {
	for _, t := range w.topologies {
		if t.Name == name {
			return t
		}
	}
	return nil
}

func (w *World) withID(id string) (*topology, error) {
	for _, t := range w.topologies {
		if t.view.ID == id {
			return t, nil
		}
	}
	return nil, fmt.Errorf("%w: %s", nimbusclient.ErrNoTopology, id)
}

func (n nimbus) Status(_ context.Context, id string) (string, error) {
	t, err := n.withID(id)
	if err != nil {
		return "", err
	}
	return t.shownStatus(), n.answer()
}

func (n nimbus) Counters(_ context.Context, id string) ([]nimbusclient.Counters, error) {
	t, err := n.withID(id)
	if err != nil {
		return nil, err
	}
	return n.countersOf(t), n.answer()
}

func (n nimbus) Inspect(_ context.Context, id string) (nimbusclient.Blueprint, error) {
	t, err := n.withID(id)
	if err != nil {
		return nimbusclient.Blueprint{}, err
	}
	return nimbusclient.Blueprint{Obstacles: slices.Clone(n.Faults.Obstacles), MessageTimeout: t.MessageTimeout}, nil
}

// write makes the change if Storm would accept it.
func (n nimbus) write(w Write, change func(*topology)) error {
	t := n.named(w.Topology)
	switch {
	case t == nil:
		return fmt.Errorf("%w: %s", nimbusclient.ErrNoTopology, w.Topology)
	case w.Call == Kill || w.Call == Copy:
	case t.resize != nil:
		return errRebalancing
	case t.status == nimbusclient.Killed:
		return fmt.Errorf("%s was killed", t.Name)
	}
	if n.host != nil {
		w.At = n.Elapsed()
		err := n.leads(n.host)
		if err == nil && n.Faults.Refuse != nil {
			err = n.Faults.Refuse(w)
		}
		if err != nil {
			return err
		}
		n.writes = append(n.writes, w)
	}
	change(t)
	return n.answer()
}

func (n nimbus) Rebalance(_ context.Context, name string, r nimbusclient.Resize) error {
	for id, executors := range r.Executors {
		if t := n.named(name); t != nil && (t.position(id) < 0 || executors < 1) {
			return fmt.Errorf("%s cannot have %d executors of %q", name, executors, id)
		}
	}
	r.Executors = maps.Clone(r.Executors)
	return n.write(Write{Call: Rebalance, Topology: name, Resize: r}, func(t *topology) {
		if n.host == nil || !n.Faults.IgnoreRebalances {
			t.resize = &r
		}
	})
}

func (n nimbus) Copy(_ context.Context, id string, c nimbusclient.Copy) error {
	if n.named(c.Name) != nil {
		return nil
	}
	original, err := n.withID(id)
	if err != nil {
		return err
	}
	spec := original.Topology
	spec.Name, spec.Workers, spec.Pending = c.Name, cmp.Or(c.Workers, spec.Workers), cmp.Or(c.MaxSpoutPending, spec.Pending)
	spec.Conf, spec.Components = merged(spec.Conf, c.Conf), slices.Clone(original.own())
	for i := range spec.Components {
		component := &spec.Components[i]
		if component.Executors = c.Executors[component.ID]; component.Executors < 1 {
			return fmt.Errorf("the copy names no executors for %s", component.ID)
		}
		component.Tasks = cmp.Or(c.Tasks[component.ID], component.Tasks)
	}
	return n.write(Write{Call: Copy, Topology: original.Name, Copy: c}, func(*topology) { n.launch(original.job, spec).broken = n.Faults.BrokenCopies })
}

func (n nimbus) Activate(_ context.Context, name string) error {
	return n.write(Write{Call: Activate, Topology: name}, func(t *topology) {
		if t.status != nimbusclient.Active {
			t.status, t.opened, t.offset = nimbusclient.Active, true, t.job.committed
		}
	})
}

func (n nimbus) Deactivate(_ context.Context, name string) error {
	return n.write(Write{Call: Deactivate, Topology: name}, func(t *topology) { t.status = nimbusclient.Inactive })
}

func (n nimbus) Kill(_ context.Context, name string, drain bool) error {
	return n.write(Write{Call: Kill, Topology: name, Drain: drain}, func(t *topology) {
		if t.status, t.resize, t.removal = nimbusclient.Killed, nil, n.now; drain {
			t.removal = n.now.Add(t.MessageTimeout)
		}
	})
}
