package nimbusclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// DefaultPort is that of nimbus.thrift.port.
const DefaultPort = 6627

// NimbusOptions say how to reach Nimbus.
type NimbusOptions struct {
	// Seeds are HOST or HOST:PORT. Any Nimbus that answers names the leader.
	Seeds []string
	// TLS, if set, is for Nimbus's TLS port, which the seeds must then name. It asks for a client certificate by default.
	TLS *tls.Config
	// Timeout limits each attempt at a Nimbus. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Nimbus reads from whichever Nimbus leads at the time of each call. It holds no connection, and is safe for several goroutines.
type Nimbus struct {
	options NimbusOptions
	// lastLeader is asked first, so that a dead seed costs only one call its timeout.
	lastLeader atomic.Pointer[string]
}

// NewNimbus checks the options, and does not connect yet.
func NewNimbus(options NimbusOptions) (*Nimbus, error) {
	if len(options.Seeds) == 0 {
		return nil, errors.New("no Nimbus host was named")
	}
	options.Seeds, options.Timeout = slices.Clone(options.Seeds), cmp.Or(options.Timeout, DefaultTimeout)
	for i, seed := range options.Seeds {
		host, port, err := net.SplitHostPort(strings.TrimSpace(seed))
		if err != nil {
			host, port = strings.Trim(seed, " []"), strconv.Itoa(DefaultPort)
		}
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "/ ") {
			return nil, fmt.Errorf("%q is not HOST or HOST:PORT", seed)
		}
		options.Seeds[i] = net.JoinHostPort(host, port)
	}
	return &Nimbus{options: options}, nil
}

// Cluster reads the summary.
func (n *Nimbus) Cluster(ctx context.Context) (cluster Cluster, err error) {
	err = n.atLeader(ctx, func(c *connection) error {
		summary, err := c.GetClusterInfo(ctx)
		if err == nil {
			cluster = clusterFrom(summary)
		}
		return err
	})
	return cluster, err
}

// Components reads a topology's spouts and bolts, in the order of their ids. One that has no worker yet is absent.
func (n *Nimbus) Components(ctx context.Context, topologyID string) (components []Component, err error) {
	err = n.atLeader(ctx, func(c *connection) error {
		info, err := c.GetTopologyInfoWithOpts(ctx, topologyID, &wire.GetInfoOptions{NumErrChoice: wire.NumErrorsChoice_NONE})
		if err == nil {
			components = componentsFrom(info.Executors)
		}
		return err
	})
	if errors.As(err, new(*wire.NotAliveException)) {
		return nil, fmt.Errorf("%w: %s", ErrNoTopology, topologyID)
	}
	return components, err
}

// atLeader makes the call at the leader, because only that has workers' statistics. If that fails, it starts over from the next seed.
func (n *Nimbus) atLeader(ctx context.Context, call func(*connection) error) error {
	seeds := n.options.Seeds
	if last := n.lastLeader.Load(); last != nil {
		seeds = append([]string{*last}, slices.DeleteFunc(slices.Clone(seeds), func(seed string) bool { return seed == *last })...)
	}
	var failures []string
	for _, seed := range seeds {
		c, err := n.leaderFrom(ctx, seed)
		if err == nil {
			n.lastLeader.Store(&c.address)
			err = c.explain(ctx, call(c))
			c.close()
		}
		if err == nil || errors.As(err, new(*wire.NotAliveException)) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		failures = append(failures, err.Error())
	}
	return errors.New(strings.Join(slices.Compact(failures), "; "))
}

func (n *Nimbus) leaderFrom(ctx context.Context, seed string) (*connection, error) {
	c, err := dial(ctx, seed, n.options)
	if err != nil {
		return nil, err
	}
	leader, err := c.GetLeader(ctx)
	if err != nil {
		c.close()
		return nil, c.explain(ctx, err)
	}
	port := leader.Port
	if n.options.TLS != nil {
		port = leader.TlsPort
	}
	address := net.JoinHostPort(leader.Host, strconv.Itoa(int(port)))
	if address == seed {
		return c, nil
	}
	// A lone Nimbus is the leader, whatever it calls itself. Behind a tunnel, its own name leads nowhere.
	if summary, err := c.GetClusterInfo(ctx); err == nil && len(summary.Nimbuses) == 1 {
		return c, nil
	}
	c.close()
	if c, err = dial(ctx, address, n.options); err != nil {
		return nil, fmt.Errorf("%s names another as the leader, but %w", seed, err)
	}
	return c, nil
}
