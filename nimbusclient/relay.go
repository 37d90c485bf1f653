package nimbusclient

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// Relay carries framed calls to a Nimbus that demands a sign-in, and signs in for the caller.
type Relay interface {
	// Dial has Nimbus take the caller for the user or, given none, for whoever Nimbus itself signs in as.
	Dial(ctx context.Context, address, user string) (net.Conn, error)
}

// These are the types of the exceptions with which a relay answers for itself. They are in bridge.thrift.
const notRelayed, notAsUser = 1000, 1001

// Through returns one that calls by way of the relay, unless that is nil.
func (n *Controller) Through(relay Relay) *Controller {
	relayed := *n
	relayed.options.relay = relay
	return &relayed
}

// asOwner is for a submission, which belongs to its caller. It also keeps the copy from blobs that its owner may not read.
func (n *Controller) asOwner(o *original) *Controller {
	owners := *n
	owners.options.user = o.owner
	return &owners
}

// ownerObstacle says why a second submission would not belong to the same owner, or is empty.
func (n *Controller) ownerObstacle(ctx context.Context, id string, o *original) (string, error) {
	switch {
	case n.options.relay == nil && read[string](o.conf, keyPrincipal) != "":
		return "it was submitted by an authenticated user, so a copy would have another owner", nil
	case n.options.relay == nil || id == "":
		return "", nil
	case o.owner == "":
		return "Nimbus names no owner for it", nil
	}
	err := n.asOwner(o).call(ctx, func(c *connection) error {
		_, err := c.GetTopologyConf(ctx, id)
		return err
	})
	if errors.As(err, new(refusedError)) {
		return fmt.Sprintf("it belongs to %s, and %v", o.owner, err), nil
	}
	return "", namingTopology(err, id)
}

// refusedError is an answer that trying again would not change.
type refusedError struct{ error }

// notAllowed names the setting that would allow it.
func (c *connection) notAllowed(refusal *wire.AuthorizationException) error {
	err := fmt.Errorf("the Nimbus at %s does not allow this: %s", c.address, refusal.Msg)
	switch {
	case c.options.relay == nil:
	case c.options.user == "":
		err = fmt.Errorf("%w. Add the principal that Nimbus signs in with, as StormClient in its JAAS file or with its "+
			"client certificate, to nimbus.admins", err)
	default:
		err = fmt.Errorf("nimbus.impersonation.acl does not let Nimbus's own principal act as %s from this host", c.options.user)
	}
	return refusedError{err}
}

// Access tries what actions need: to read the topology with the id, and to submit as its owner.
// The obstacle is to the latter. Given no id, it only signs in.
func (n *Controller) Access(ctx context.Context, id string) (obstacle string, err error) {
	if id == "" {
		return "", n.call(ctx, func(c *connection) error {
			_, err := c.GetLeader(ctx)
			return err
		})
	}
	o, err := n.original(ctx, id)
	if err != nil {
		return "", err
	}
	return n.ownerObstacle(ctx, id, o)
}
