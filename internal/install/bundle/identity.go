// Package bundle makes what lets workers report: an optimizer's identity, and the archive that supervisors get.
package bundle

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

// The files in the data folder.
const (
	// KeyFile holds the certificate and its key, as PEM.
	KeyFile     = "reports.pem"
	TokenFile   = "reports.token"
	ArchiveFile = "supervisor-bundle.tar.gz"
)

// Identity is what the report listener proves itself with, and what it asks of workers.
type Identity struct {
	PEM   []byte
	Pair  tls.Certificate
	Token string
}

// NewIdentity has a certificate that never expires: workers compare it byte for byte, and ask nothing else of it.
func NewIdentity() (Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Identity{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "stormvane-reports"}, NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Identity{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Identity{}, err
	}
	i := Identity{Token: rand.Text(), PEM: append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)}
	i.Pair, err = tls.X509KeyPair(i.PEM, i.PEM)
	return i, err
}

// LoadIdentity reads the one in the data folder.
func LoadIdentity(dir datadir.Dir) (i Identity, err error) {
	path := filepath.Join(string(dir), KeyFile)
	if i.PEM, err = os.ReadFile(path); err != nil {
		return i, err
	}
	if i.Pair, err = tls.X509KeyPair(i.PEM, i.PEM); err != nil {
		return i, fmt.Errorf("%s is damaged (%w): delete it, run `stormvane install`, and unpack the new bundle on every supervisor", path, err)
	}
	i.Token, err = dir.Token(TokenFile)
	return i, err
}

// EnsureIdentity makes one where no install has, as in a container.
func EnsureIdentity(dir datadir.Dir) (Identity, error) {
	i, err := LoadIdentity(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return i, err
	}
	if i.PEM == nil {
		if i, err = NewIdentity(); err == nil {
			err = dir.Write(KeyFile, i.PEM)
		}
		if err != nil {
			return i, err
		}
	}
	i.Token, err = dir.EnsureToken(TokenFile)
	return i, err
}

// TLS is the report listener's configuration.
func (i Identity) TLS() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{i.Pair}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true}
}
