package nimbusclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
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

	relay Relay
	// user is whom the relay signs in as.
	user string
}

// Nimbus reads from whichever Nimbus leads at the time of each call. It holds no connection, and is safe for several goroutines.
type Nimbus struct {
	options NimbusOptions
	// lastLeader is asked first, so that a dead seed costs only one call its timeout.
	lastLeader atomic.Pointer[string]
	// alias is a seed that was found to be the leader under another name, and that name.
	alias atomic.Pointer[[2]string]
}

// NewNimbus checks the options, and does not connect yet.
func NewNimbus(options NimbusOptions) (*Nimbus, error) {
	if len(options.Seeds) == 0 {
		return nil, errors.New("no Nimbus host was named")
	}
	options.Seeds, options.Timeout = slices.Clone(options.Seeds), cmp.Or(options.Timeout, DefaultTimeout)
	for i, seed := range options.Seeds {
		var err error
		if options.Seeds[i], err = withPort(seed); err != nil {
			return nil, err
		}
	}
	return &Nimbus{options: options}, nil
}

func withPort(address string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	if err != nil {
		host, port = strings.Trim(address, " []"), strconv.Itoa(DefaultPort)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "/ @") {
		// It is not repeated, because it may hold a password.
		return "", errors.New("an address of Nimbus is not HOST or HOST:PORT")
	}
	return net.JoinHostPort(host, port), nil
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
func (n *Nimbus) Components(ctx context.Context, topologyID string) ([]Component, error) {
	executors, err := n.executors(ctx, topologyID)
	return componentsFrom(executors), err
}

// Counters reads what each executor that has a worker has counted, Storm's own included.
func (n *Nimbus) Counters(ctx context.Context, topologyID string) ([]Counters, error) {
	executors, err := n.executors(ctx, topologyID)
	return countersFrom(executors), err
}

func (n *Nimbus) executors(ctx context.Context, topologyID string) (executors []*wire.ExecutorSummary, err error) {
	err = n.atLeader(ctx, func(c *connection) (err error) {
		executors, err = c.executors(ctx, topologyID)
		return err
	})
	return executors, namingTopology(err, topologyID)
}

// Conf reads a topology's settings or, given no id, those that Nimbus runs with. Each value is JSON.
func (n *Nimbus) Conf(ctx context.Context, topologyID string) (conf map[string]json.RawMessage, err error) {
	var text string
	err = n.atLeader(ctx, func(c *connection) (err error) {
		if topologyID == "" {
			text, err = c.GetNimbusConf(ctx)
		} else {
			text, err = c.GetTopologyConf(ctx, topologyID)
		}
		return err
	})
	if err == nil {
		err = json.Unmarshal([]byte(text), &conf)
	}
	return conf, namingTopology(err, topologyID)
}

func namingTopology(err error, id string) error {
	if errors.As(err, new(*wire.NotAliveException)) {
		return fmt.Errorf("%w: %s", ErrNoTopology, id)
	}
	return err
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
	if known := n.alias.Load(); address == seed || known != nil && *known == [2]string{seed, address} {
		return c, nil
	}
	// A lone Nimbus is the leader, whatever it calls itself. Behind a tunnel, its own name leads nowhere.
	if summary, err := c.GetClusterInfo(ctx); err == nil && len(summary.Nimbuses) == 1 {
		n.alias.Store(&[2]string{seed, address})
		return c, nil
	}
	c.close()
	if c, err = dial(ctx, address, n.options); err != nil {
		return nil, fmt.Errorf("%s names another as the leader, but %w", seed, err)
	}
	return c, nil
}
