package kafkaconf

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Explain words a failure to read from the brokers: its cause, and the setting to look at.
// What a broker says about a sign-in is left out, since it may repeat what it was sent.
func (c Client) Explain(err error) error {
	network, _ := errors.AsType[*net.OpError](err)
	hungUp := errors.As(err, new(*kgo.ErrFirstReadEOF)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	switch {
	case errors.Is(err, errNoToken), errors.Is(err, errCipherSuite):
		return err
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return errors.New("this user is not authorized for the topic: it needs Describe and Read")
	case errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("the broker's certificate is for another host name (%w). Use that name, or empty ssl.endpoint.identification.algorithm", err)
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return errors.New("the broker's certificate is not trusted: name its authority in ssl.truststore.location or ssl.ca.location")
	case errors.As(err, new(x509.CertificateInvalidError)):
		return fmt.Errorf("the broker's certificate is not valid: %w", err)
	case network != nil && network.Op == "remote error":
		return fmt.Errorf("the broker refused the TLS handshake (%w). It may want a client certificate that it trusts, in ssl.keystore.location", err)
	case c.signIn != nil && errors.Is(err, kerr.SaslAuthenticationFailed):
		return fmt.Errorf("the broker refused the sign-in by %s: the user, or its password, key or token, is wrong", c.signIn.Name())
	case c.signIn != nil && errors.Is(err, kerr.UnsupportedSaslMechanism):
		return fmt.Errorf("the broker does not offer %s on this port: check sasl.mechanism", c.signIn.Name())
	case errors.Is(err, kerr.IllegalSaslState):
		return errors.New("the broker expects no sign-in on this port: check security.protocol")
	case errors.As(err, new(krberror.Krberror)):
		return fmt.Errorf("no ticket from Kerberos: %w. Check the keytab or run kinit, and check sasl.kerberos.service.name", err)
	case c.tls == nil && strings.Contains(err.Error(), "tls"):
		// The client library has no type for a reply that is a TLS alert.
		return errors.New("the broker expects TLS on this port: set security.protocol to SSL or SASL_SSL in the file of --command-config")
	case errors.As(err, new(tls.RecordHeaderError)), hungUp:
		return fmt.Errorf("the broker hung up. %s: check security.protocol in the file of --command-config", c.suspicion())
	}
	return fmt.Errorf("%w. Check the address and the broker's advertised listeners, and give --command-config if it needs TLS or a sign-in", err)
}

// suspicion is for a broker that closes the connection, as it does for any protocol but that of the port.
func (c Client) suspicion() string {
	switch {
	case c.tls != nil && c.signIn != nil:
		return "This port may have no TLS, or want a client certificate"
	case c.tls != nil:
		return "This port may have no TLS, or want a sign-in or a client certificate"
	case c.signIn != nil:
		return "This port may want TLS"
	}
	return "This port may want TLS or a sign-in"
}
