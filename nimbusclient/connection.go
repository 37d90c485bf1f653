package nimbusclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// connection is to one Nimbus. It ends with its timeout, or with the context that made it.
type connection struct {
	*wire.ControlClient
	address string
	options NimbusOptions
	socket  *sniffer
	unwatch func() bool
}

// sniffer keeps the first byte that arrives, which tells what else than Nimbus's Thrift may be at the other end.
type sniffer struct {
	net.Conn
	first    byte
	answered bool
}

func (s *sniffer) Read(into []byte) (int, error) {
	n, err := s.Conn.Read(into)
	if n > 0 && !s.answered {
		s.first, s.answered = into[0], true
	}
	return n, err
}

func dial(ctx context.Context, address string, options NimbusOptions) (*connection, error) {
	deadline := time.Now().Add(options.Timeout)
	conn, err := open(ctx, address, options)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to Nimbus at %s: %w", address, err)
	}
	c := &connection{address: address, options: options, socket: &sniffer{Conn: conn}, unwatch: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	_ = conn.SetDeadline(deadline)
	limits := &thrift.TConfiguration{MaxMessageSize: maxReplyBytes, MaxFrameSize: maxReplyBytes, TBinaryStrictRead: new(true)}
	var transport thrift.TTransport = thrift.NewStreamTransportRW(c.socket)
	// Storm frames its messages on the plain port only.
	if options.TLS == nil {
		transport = thrift.NewTFramedTransportConf(transport, limits)
	}
	protocol := thrift.NewTBinaryProtocolConf(transport, limits)
	c.ControlClient = wire.NewControlClient(thrift.NewTStandardClient(protocol, protocol))
	return c, nil
}

func open(ctx context.Context, address string, options NimbusOptions) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	switch {
	case options.relay != nil:
		return options.relay.Dial(ctx, address, options.user)
	case options.TLS != nil:
		return (&tls.Dialer{Config: options.TLS}).DialContext(ctx, "tcp", address)
	default:
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
}

// allow starts the timeout anew, for work that takes many calls.
func (c *connection) allow(timeout time.Duration) {
	c.options.Timeout = timeout
	_ = c.socket.SetDeadline(time.Now().Add(timeout))
}

func (c *connection) close() {
	c.unwatch()
	_ = c.socket.Close()
}

// executors asks for no errors, which saves Nimbus its reads from ZooKeeper.
func (c *connection) executors(ctx context.Context, topologyID string) ([]*wire.ExecutorSummary, error) {
	info, err := c.GetTopologyInfoWithOpts(ctx, topologyID, &wire.GetInfoOptions{NumErrChoice: wire.NumErrorsChoice_NONE})
	if err != nil {
		return nil, err
	}
	return info.Executors, nil
}

// explain says what a failed call means to an admin.
func (c *connection) explain(ctx context.Context, err error) error {
	// What a server sends first when it is given something else than it expects.
	const tlsAlert, httpStatus = 21, 'H'
	var refusal *wire.AuthorizationException
	var failure thrift.TApplicationException
	switch first := c.socket.first; {
	case err == nil || errors.As(err, new(*wire.NotAliveException)):
		return err
	case errors.As(err, &refusal):
		return c.notAllowed(refusal)
	case errors.As(err, &failure) && failure.TypeId() == notRelayed:
		return errors.New(failure.Error())
	case errors.As(err, &failure) && failure.TypeId() == notAsUser:
		return refusedError{errors.New(failure.Error())}
	case first == tlsAlert:
		return fmt.Errorf("%s expects TLS", c.address)
	case first == httpStatus:
		return fmt.Errorf("%s speaks HTTP, as Storm's UI does, and not Nimbus's Thrift", c.address)
	case errors.As(err, &failure):
		return fmt.Errorf("the Nimbus at %s failed, as it does while no Nimbus leads: %w", c.address, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the Nimbus at %s did not answer within %v", c.address, c.options.Timeout)
	case c.options.TLS != nil && !c.socket.answered:
		return fmt.Errorf("the Nimbus at %s hung up (%w). It does so without a client certificate that it trusts, "+
			"and Storm 2.8.3 on Java 17 does so on every TLS call: see Nimbus's log", c.address, err)
	case c.options.relay == nil && !c.socket.answered && c.speaksSASL(ctx):
		return fmt.Errorf("the Nimbus at %s uses SASL or Kerberos, and only a Nimbus that has started with this release "+
			"signs Stormvane in. From outside, use its TLS port or its UI", c.address)
	default:
		return fmt.Errorf("the call to Nimbus at %s failed: %w", c.address, err)
	}
}

// speaksSASL asks for a mechanism that does not exist. A SASL server hangs up on a plain call without a word, but it answers that.
func (c *connection) speaksSASL(ctx context.Context) bool {
	const start, refused = "\x01\x00\x00\x00\x04NONE", 3
	probe, err := dial(ctx, c.address, c.options)
	if err != nil {
		return false
	}
	defer probe.close()
	_, _ = probe.socket.Write([]byte(start))
	_, _ = probe.socket.Read(make([]byte, 1))
	return probe.socket.first == refused
}
