package kafkaconf

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strings"
)

var errCipherSuite = errors.New("the broker chose a cipher suite that is not in ssl.cipher.suites")

func (s settings) tls() (*tls.Config, error) {
	config := &tls.Config{}
	checksHost, errHost := s.checksHost()
	roots, errRoots := s.authorities()
	own, errOwn := s.ownCertificate()
	if err := errors.Join(errHost, errRoots, errOwn, s.limitVersions(config), s.limitSuites(config)); err != nil {
		return nil, err
	}
	// Go cannot skip the host name alone, so the chain is then checked here.
	config.RootCAs, config.Certificates, config.InsecureSkipVerify = roots, own, !checksHost
	config.VerifyConnection = func(state tls.ConnectionState) error {
		// Go's suites for TLS 1.3 cannot be chosen beforehand.
		if config.CipherSuites != nil && !slices.Contains(config.CipherSuites, state.CipherSuite) {
			return errCipherSuite
		} else if checksHost {
			return nil
		}
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: poolOf(state.PeerCertificates[1:])})
		return err
	}
	return config, nil
}

func (s settings) checksHost() (bool, error) {
	switch algorithm, set := s["ssl.endpoint.identification.algorithm"]; {
	case !set || strings.EqualFold(algorithm, "https"):
		return true, nil
	case algorithm == "" || strings.EqualFold(algorithm, "none"):
		return false, nil
	}
	return true, errors.New("ssl.endpoint.identification.algorithm is https, or empty to skip the check of the host name")
}

func (s settings) limitVersions(config *tls.Config) error {
	enabled, protocol := s.list("ssl.enabled.protocols"), s["ssl.protocol"]
	if !slices.Contains([]string{"", "TLS", "TLSv1.2", "TLSv1.3"}, protocol) {
		return errors.New("ssl.protocol is not one of TLS, TLSv1.2 and TLSv1.3")
	}
	config.MinVersion, config.MaxVersion = tls.VersionTLS12, tls.VersionTLS13
	if enabled != nil && !slices.Contains(enabled, "TLSv1.2") {
		config.MinVersion = tls.VersionTLS13
	}
	if enabled != nil && !slices.Contains(enabled, "TLSv1.3") || enabled == nil && protocol == "TLSv1.2" {
		config.MaxVersion = tls.VersionTLS12
	}
	if config.MinVersion > config.MaxVersion {
		return errors.New("ssl.enabled.protocols has neither TLSv1.2 nor TLSv1.3")
	}
	return nil
}

// limitSuites leaves out a version of TLS for which no suite is named.
func (s settings) limitSuites(config *tls.Config) error {
	names := s.list("ssl.cipher.suites")
	if names == nil {
		return nil
	}
	var versions []uint16
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(names, suite.Name) {
			config.CipherSuites, versions = append(config.CipherSuites, suite.ID), append(versions, suite.SupportedVersions...)
		}
	}
	versions = slices.DeleteFunc(versions, func(v uint16) bool { return v < config.MinVersion || v > config.MaxVersion })
	if len(versions) == 0 {
		return errors.New("ssl.cipher.suites has no supported suite, by Java's names, for the enabled versions of TLS")
	}
	config.MinVersion, config.MaxVersion = slices.Min(versions), slices.Max(versions)
	return nil
}
