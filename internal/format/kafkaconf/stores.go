package kafkaconf

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"
)

// store is what a key store or a trust store holds.
type store struct {
	certificates []*x509.Certificate
	key          crypto.PrivateKey
}

// passwords open a store. Without wantsKey, a private key in it stays closed where the format allows that.
type passwords struct {
	store, storeSetting, key string
	wantsKey                 bool
}

var errKeyPassword = errors.New("ssl.key.password is missing or wrong")

func decodeStore(content []byte, p passwords) (store, error) {
	switch {
	case bytes.HasPrefix(content, []byte{0xfe, 0xed, 0xfe, 0xed}):
		return decodeJKS(content, p)
	case bytes.Contains(content, []byte("-----BEGIN ")):
		return decodePEM(content, p)
	}
	return decodePKCS12(content, p)
}

func (s *store) add(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return fmt.Errorf("a certificate in it cannot be read: %w", err)
	}
	s.certificates = append(s.certificates, certificate)
	return nil
}

func decodeJKS(content []byte, p passwords) (s store, err error) {
	jks := keystore.New(keystore.WithOrderedAliases())
	// The password only checks the entries once they are read, and Java skips that check where there is none.
	if !decodes(func() error { return jks.Load(bytes.NewReader(content), []byte(p.store)) }) && p.store != "" {
		return s, fmt.Errorf("%s is wrong, or the store is damaged", p.storeSetting)
	}
	for _, alias := range jks.Aliases() {
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			// Company stores carry old authorities that Go cannot parse. Leaving one out only trusts less.
			_ = s.add(trusted.Certificate.Content)
			continue
		}
		chain, _ := jks.GetPrivateKeyEntryCertificateChain(alias)
		for _, certificate := range chain {
			if err := s.add(certificate.Content); err != nil {
				return s, err
			}
		}
		if p.wantsKey && s.key == nil && !decodes(func() error {
			entry, err := jks.GetPrivateKeyEntry(alias, []byte(p.key))
			if err == nil {
				s.key, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
			}
			return err
		}) {
			return s, errKeyPassword
		}
	}
	return s, nil
}

func decodePKCS12(content []byte, p passwords) (store, error) {
	if trusted, err := pkcs12.DecodeTrustStore(content, p.store); err == nil {
		return store{certificates: trusted}, nil
	}
	key, first, others, err := pkcs12.DecodeChain(content, p.store)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return store{}, fmt.Errorf("%s is missing or wrong", p.storeSetting)
	} else if err != nil {
		return store{}, errors.New("it is not PEM, JKS, or PKCS12 as keytool writes it, with one password and at most one key")
	}
	return store{certificates: append(others, first), key: key}, nil
}

// pemBlock does without line ends, which a value loses where it is continued. encoding/pem needs them.
var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END `)

func decodePEM(content []byte, p passwords) (s store, err error) {
	for _, block := range pemBlock.FindAllStringSubmatch(string(content), -1) {
		kind, isKey := block[1], strings.HasSuffix(block[1], "PRIVATE KEY")
		if kind != "CERTIFICATE" && (!isKey || !p.wantsKey) {
			continue
		}
		der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(block[2]), ""))
		switch {
		case strings.Contains(block[2], "DEK-Info"):
			err = errors.New("its key is encrypted in OpenSSL's old way: convert it with `openssl pkcs8 -topk8`")
		case err != nil:
			err = errors.New("a PEM block in it is damaged")
		case isKey:
			s.key, err = decodeKey(kind, der, p.key)
		default:
			err = s.add(der)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func decodeKey(kind string, der []byte, password string) (key crypto.PrivateKey, err error) {
	switch kind {
	case "ENCRYPTED PRIVATE KEY":
		if !decodes(func() error { key, err = pkcs8.ParsePKCS8PrivateKey(der, []byte(password)); return err }) {
			return nil, fmt.Errorf("%w, or the key is not encrypted with PBES2, as by `openssl pkcs8 -topk8 -v2 aes256`", errKeyPassword)
		}
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(der)
	default:
		key, err = x509.ParsePKCS8PrivateKey(der)
	}
	if err != nil {
		return nil, errors.New("its private key is damaged, or not one of RSA, ECDSA and Ed25519")
	}
	return key, nil
}
