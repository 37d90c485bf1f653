// Package kafkaconf reads how to reach Kafka from a client's properties file, as Java's client or librdkafka spells it.
//
// No error quotes a value, not even a path: after a stray backslash or quote, any value may hold the next line's password.
package kafkaconf

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/stormvane/stormvane/internal/format/input"
)

// Client is what a file says about connections. The zero value has neither TLS nor a sign-in.
type Client struct {
	Brokers []string
	tls     *tls.Config
	signIn  sasl.Mechanism
}

// Read also opens the stores and the keytab that the file names, and calls no server. Its errors are [input.Bad].
func Read(path string) (Client, error) {
	s, err := readSettings(path)
	if err != nil {
		return Client{}, input.Bad(err)
	}
	client, err := s.client()
	if err != nil {
		return Client{}, input.Badf("%s: %w", path, err)
	}
	return client, nil
}

// Options are those for TLS and the sign-in.
func (c Client) Options() (options []kgo.Opt) {
	if c.tls != nil {
		options = append(options, kgo.DialTLSConfig(c.tls))
	}
	if c.signIn != nil {
		options = append(options, kgo.SASL(c.signIn))
	}
	return options
}

func (s settings) client() (c Client, err error) {
	protocol, errProtocol := s.protocol()
	if c.Brokers, err = s.brokers(); err != nil || errProtocol != nil {
		return c, cmp.Or(err, errProtocol)
	}
	if err = s.refuseUnsupported(); err == nil && strings.HasSuffix(protocol, "SSL") {
		c.tls, err = s.tls()
	}
	if err == nil && strings.HasPrefix(protocol, "SASL") {
		c.signIn, err = s.mechanism()
	}
	return c, err
}

// aboutSecurity also finds other tools' spellings, such as consumer.security.protocol and KAFKA_SECURITY_PROTOCOL.
var aboutSecurity = regexp.MustCompile(`(?i)^\W*(ssl|sasl)[._-]|security[._-]protocol`)

func (s settings) protocol() (string, error) {
	switch protocol := strings.ToUpper(s["security.protocol"]); protocol {
	case "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL":
		return protocol, nil
	case "":
		for key := range s {
			if aboutSecurity.MatchString(key) {
				return "", errors.New("it has security settings, but none called security.protocol: set that to SSL, SASL_SSL or SASL_PLAINTEXT")
			}
		}
		return "PLAINTEXT", nil
	}
	return "", errors.New("security.protocol is not one of PLAINTEXT, SSL, SASL_PLAINTEXT and SASL_SSL")
}

// address may start with a listener's name, which Kafka's clients drop.
var address = regexp.MustCompile(`^(?:[\w-]+://)?((?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?)$`)

func (s settings) brokers() (brokers []string, err error) {
	key := s.spelling("bootstrap.servers", "metadata.broker.list")
	for _, item := range s.list(key) {
		match := address.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("%s is not a list of HOST:PORT, with commas between", key)
		}
		brokers = append(brokers, match[1])
	}
	return brokers, nil
}
