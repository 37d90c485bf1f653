// Package listen opens listeners that are closed by default: loopback, or else TLS.
package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
)

// AnyLoopbackPort lets the system choose.
const AnyLoopbackPort = "127.0.0.1:0"

// ErrNeedsTLS is for an address beyond loopback.
var ErrNeedsTLS = errors.New("it needs stormvane.tls.cert.file and stormvane.tls.key.file")

// Certificate names a PEM certificate and its key. The zero value is none.
type Certificate struct {
	CertFile string
	KeyFile  string
}

// TCP listens with TLS if there is a certificate. Without one it refuses any address but loopback.
func TCP(ctx context.Context, address string, certificate Certificate) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if certificate == (Certificate{}) {
		if !resolved.IP.IsLoopback() {
			return nil, fmt.Errorf("%s is not a loopback address, so %w", address, ErrNeedsTLS)
		}
		return new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	}
	pair, err := tls.LoadX509KeyPair(certificate.CertFile, certificate.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load stormvane.tls.cert.file and stormvane.tls.key.file: %w", err)
	}
	return tls.Listen("tcp", resolved.String(), &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12})
}
