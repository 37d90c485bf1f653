package kafkaconf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// method is one value of sasl.mechanism.
type method struct {
	// modules may carry its credentials. Java's client takes a password from either of two.
	modules []string
	build   func(name string, s, options settings) (sasl.Mechanism, error)
}

var byPassword = method{[]string{"PlainLoginModule", "ScramLoginModule"}, passwordSignIn}

var methods = map[string]method{
	"PLAIN": byPassword, "SCRAM-SHA-256": byPassword, "SCRAM-SHA-512": byPassword,
	"GSSAPI":      {[]string{"Krb5LoginModule"}, kerberosSignIn},
	"OAUTHBEARER": {[]string{"OAuthBearerLoginModule"}, tokenSignIn},
}

func (s settings) mechanism() (sasl.Mechanism, error) {
	java, rdkafka := strings.ToUpper(s["sasl.mechanism"]), strings.ToUpper(s["sasl.mechanisms"])
	name := cmp.Or(java, rdkafka, "GSSAPI")
	m, known := methods[name]
	switch {
	case rdkafka != "" && rdkafka != name:
		return nil, errors.New("sasl.mechanism and sasl.mechanisms differ: keep one")
	case !known:
		return nil, errors.New("sasl.mechanism is not one of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, GSSAPI and OAUTHBEARER")
	case name == "GSSAPI" && s["sasl.password"] != "":
		return nil, errors.New("sasl.password needs a sasl.mechanism of PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, and the default is GSSAPI")
	case s["sasl.jaas.config"] == "":
		return m.build(name, s, nil)
	}
	l, err := parseLogin(s["sasl.jaas.config"])
	if err != nil {
		return nil, err
	}
	if !slices.Contains(m.modules, l.module) {
		return nil, fmt.Errorf("sasl.mechanism is %s, which needs %s in sasl.jaas.config", name, strings.Join(m.modules, " or "))
	}
	return m.build(name, s, l.options)
}

// refuseOptions names only options that Java knows: after a stray quote, a piece of a password looks like one.
func refuseOptions(options settings, fine func(option string) bool) error {
	for option := range options {
		if fine(option) {
			continue
		} else if among("useFirstPass tryFirstPass storePass clearPass unsecuredLoginStringClaim_sub")(option) {
			return fmt.Errorf("not supported: %s in sasl.jaas.config", option)
		}
		return errors.New("sasl.jaas.config has an option that is not supported with its module: check the names, and the quotes")
	}
	return nil
}

func among(names string) func(string) bool {
	return func(name string) bool { return slices.Contains(strings.Fields(names), name) }
}

func passwordSignIn(name string, s, options settings) (sasl.Mechanism, error) {
	if err := refuseOptions(options, among("username password tokenauth serviceName")); err != nil {
		return nil, err
	}
	auth := scram.Auth{
		User: cmp.Or(options["username"], s["sasl.username"]), Pass: cmp.Or(options["password"], s["sasl.password"]),
		IsToken: strings.EqualFold(options["tokenauth"], "true"),
	}
	switch {
	case auth.User == "" || auth.Pass == "":
		return nil, fmt.Errorf("%s needs a username and a password, in sasl.jaas.config or as sasl.username and sasl.password", name)
	case name == "SCRAM-SHA-256":
		return auth.AsSha256Mechanism(), nil
	case name == "SCRAM-SHA-512":
		return auth.AsSha512Mechanism(), nil
	case auth.IsToken:
		return nil, errors.New("tokenauth in sasl.jaas.config needs SCRAM, and sasl.mechanism is PLAIN")
	}
	return plain.Auth{User: auth.User, Pass: auth.Pass}.AsMechanism(), nil
}
