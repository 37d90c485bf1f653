package action

import (
	"context"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
)

// Nimbus is the one that runs the rounds, as actions need it. Storm reads topologies by id, and changes them by name.
type Nimbus interface {
	// Status is one of Storm's words, such as [nimbusclient.Active].
	// The error for a topology that is gone is [nimbusclient.ErrNoTopology].
	Status(ctx context.Context, id string) (string, error)
	Counters(ctx context.Context, id string) ([]nimbusclient.Counters, error)
	Inspect(ctx context.Context, id string) (nimbusclient.Blueprint, error)
	// Copy does nothing if a topology of the copy's name runs already.
	Copy(ctx context.Context, id string, c nimbusclient.Copy) error
	Rebalance(ctx context.Context, name string, r nimbusclient.Resize) error
	Activate(ctx context.Context, name string) error
	Deactivate(ctx context.Context, name string) error
	// Kill lets tuples drain for the topology's message timeout if asked to, and otherwise ends it at once.
	Kill(ctx context.Context, name string, drain bool) error
}

// NimbusTimeout is within the time that the command line waits for the optimizer.
const NimbusTimeout = 8 * time.Second

// connect reaches only the Nimbus that gave the lease.
func (p *Path) connect(v View) (Nimbus, error) {
	if p.options.Connect != nil {
		return p.options.Connect(v.Nimbus)
	}
	return v.Controller()
}

// Controller calls the Nimbus that ran the round.
func (v View) Controller() (*nimbusclient.Controller, error) {
	nimbus, err := nimbusclient.NewController(v.Nimbus, NimbusTimeout)
	if err != nil {
		return nil, err
	}
	return nimbus.Through(v.Relay), nil
}
