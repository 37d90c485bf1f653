package assess

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
)

// Access is how to reach a cluster through Storm's own interfaces.
type Access struct {
	Seeds                     []string
	UI, PasswordFile          string
	UseTLS                    bool
	CAFile, CertFile, KeyFile string
	Timeout                   time.Duration
}

// Reader asks Nimbus or the UI, and is nil if neither is wanted.
func (a *Access) Reader(nimbus, ui bool) (Reader, error) {
	security, err := a.tlsConfig()
	switch {
	case err != nil:
		return nil, err
	case nimbus && ui:
		return nil, errors.New("give --nimbus or --ui, not both")
	case a.Timeout <= 0:
		return nil, errors.New("--timeout must be above zero")
	case nimbus:
		return nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: a.Seeds, TLS: security, Timeout: a.Timeout})
	case ui:
		return a.uiReader(security)
	case security != nil:
		return nil, errors.New("the --tls flags are for --nimbus and --ui")
	default:
		return nil, nil
	}
}

// UIPassword is the variable that holds the password where no file does.
const UIPassword = "STORMVANE_UI_PASSWORD" //nolint:gosec // It is a variable's name.

func (a *Access) uiReader(security *tls.Config) (Reader, error) {
	options := nimbusclient.UIOptions{URL: a.UI, Password: os.Getenv(UIPassword), TLS: security, Timeout: a.Timeout}
	if a.PasswordFile != "" {
		content, err := os.ReadFile(a.PasswordFile)
		if err != nil {
			return nil, fmt.Errorf("--ui-password-file: %w", err)
		}
		options.Password = strings.TrimRight(string(content), "\r\n")
	}
	return nimbusclient.NewUI(options)
}

func (a *Access) tlsConfig() (*tls.Config, error) {
	if !a.UseTLS && a.CAFile+a.CertFile+a.KeyFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		content, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(content) {
			return nil, fmt.Errorf("%s holds no PEM certificate: "+
				"`keytool -exportcert -rfc` takes one out of a key store", a.CAFile)
		}
	}
	if a.CertFile+a.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
