package kafkaconf

import (
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
)

// authorities is nil for the system's own.
func (s settings) authorities() (*x509.CertPool, error) {
	key := s.spelling("ssl.truststore.certificates", "ssl.truststore.location", "ssl.ca.pem", "ssl.ca.location")
	if s[key] == "" || key == "ssl.ca.location" && s[key] == "probe" {
		return nil, nil
	}
	trusted, err := s.open(key, passwords{store: s["ssl.truststore.password"], storeSetting: "ssl.truststore.password"})
	if err == nil && len(trusted.certificates) == 0 {
		err = fmt.Errorf("%s has no certificate", key)
	}
	return poolOf(trusted.certificates), err
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

// ownCertificate is empty unless the file asks for mutual TLS.
func (s settings) ownCertificate() ([]tls.Certificate, error) {
	keyFrom := s.spelling("ssl.keystore.key", "ssl.keystore.location", "ssl.key.pem", "ssl.key.location")
	chainFrom := s.spelling("ssl.keystore.certificate.chain", "ssl.certificate.pem", "ssl.certificate.location")
	if s[keyFrom] == "" {
		keyFrom = chainFrom
	}
	if s[keyFrom] == "" {
		return nil, nil
	}
	p := passwords{store: s["ssl.keystore.password"], storeSetting: "ssl.keystore.password", wantsKey: true}
	p.key = cmp.Or(s["ssl.key.password"], p.store)
	own, err := s.open(keyFrom, p)
	if err == nil && s[chainFrom] != "" {
		var chain store
		chain, err = s.open(chainFrom, passwords{store: p.store, storeSetting: p.storeSetting})
		own.certificates = chain.certificates
	}
	if err != nil {
		return nil, err
	}
	signer, signs := own.key.(crypto.Signer)
	if !signs {
		return nil, fmt.Errorf("%s has no private key", keyFrom)
	}
	chain := chainOf(signer, own.certificates)
	if chain == nil {
		return nil, fmt.Errorf("no certificate belongs to the private key of %s", keyFrom)
	}
	return []tls.Certificate{{Certificate: chain, PrivateKey: signer}}, nil
}

// chainOf goes from the key's certificate up through its issuers. A store may have them in any order, twice, and among others.
func chainOf(key crypto.Signer, certificates []*x509.Certificate) (chain [][]byte) {
	public, canCompare := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	at := slices.IndexFunc(certificates, func(c *x509.Certificate) bool { return canCompare && public.Equal(c.PublicKey) })
	for at >= 0 {
		last := certificates[at]
		chain, certificates = append(chain, last.Raw), slices.DeleteFunc(certificates, last.Equal)
		at = slices.IndexFunc(certificates, func(c *x509.Certificate) bool { return slices.Equal(c.RawSubject, last.RawIssuer) })
	}
	return chain
}

// open reads a store from the setting's value, or from the file that it names.
func (s settings) open(key string, p passwords) (opened store, err error) {
	content := []byte(s[key])
	if strings.HasSuffix(key, ".location") {
		if content, err = readNamed(key, s[key]); err != nil {
			return opened, err
		}
	}
	if opened, err = decodeStore(content, p); err != nil {
		return opened, fmt.Errorf("cannot open %s: %w", key, err)
	}
	return opened, nil
}
