package kafkaconf

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var tlsKeys = strings.Fields(`ssl.protocol ssl.enabled.protocols ssl.cipher.suites ssl.endpoint.identification.algorithm
	ssl.truststore.location ssl.truststore.password ssl.truststore.certificates ssl.ca.location ssl.ca.pem
	ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain ssl.key.password
	ssl.certificate.location ssl.certificate.pem ssl.key.location ssl.key.pem`)

var signInKeys = strings.Fields(`security.protocol sasl.mechanism sasl.mechanisms sasl.jaas.config sasl.username sasl.password
	sasl.kerberos.service.name sasl.kerberos.keytab sasl.kerberos.principal
	sasl.oauthbearer.token.endpoint.url sasl.oauthbearer.scope sasl.oauthbearer.client.id sasl.oauthbearer.client.secret
	sasl.oauthbearer.client.credentials.client.id sasl.oauthbearer.client.credentials.client.secret`)

// onlyWith has the values, in lower case, that ask for what is done anyway. A store's type is told from its content.
var onlyWith = map[string][]string{
	"ssl.truststore.type":                  {"jks", "pkcs12", "pem"},
	"ssl.keystore.type":                    {"jks", "pkcs12", "pem"},
	"ssl.keymanager.algorithm":             {"sunx509", "pkix"},
	"ssl.trustmanager.algorithm":           {"sunx509", "pkix"},
	"enable.ssl.certificate.verification":  {"true"},
	"sasl.oauthbearer.method":              {"oidc"},
	"sasl.oauthbearer.jwt.retriever.class": {oauthPackage + "clientcredentialsjwtretriever", oauthPackage + "defaultjwtretriever"},
	"sasl.login.callback.handler.class":    {oauthPackage + loginHandler, oauthPackage + "secured." + loginHandler},
}

const (
	oauthPackage = "org.apache.kafka.common.security.oauthbearer."
	loginHandler = "oauthbearerlogincallbackhandler"
)

var (
	securityKey = regexp.MustCompile(`(?i)^(enable\.)?(ssl|sasl|security)[._-]|^config\.providers$`)
	// timingKey is about retries and renewals, which a run of seconds does not need.
	timingKey = regexp.MustCompile(`^sasl\.(login\.(refresh|retry|connect|read)\.|kerberos\.(ticket\.renew\.|min\.time\.|kinit\.cmd$))`)
	// showable ends where a secret would start if the equals sign was left out.
	showable = regexp.MustCompile(`(?i)^[a-z._-]*?(password|passphrase|secret|jaas.config)|^[a-z._-]*`)
)

func (s settings) refuseUnsupported() error {
	return s.refuse(func(key string) bool {
		return !securityKey.MatchString(key) || timingKey.MatchString(key) || slices.Contains(tlsKeys, key) || slices.Contains(signInKeys, key)
	})
}

// refuse names all the other settings that have a value.
func (s settings) refuse(fine func(key string) bool) error {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		values, limited := onlyWith[key]
		if s[key] == "" || slices.Contains(values, strings.ToLower(s[key])) || !limited && fine(key) {
			continue
		}
		name := showable.FindString(key)
		if limited {
			name = "this value of " + key
		} else if name != key {
			name += "…"
		}
		names = append(names, name)
	}
	if len(names) > 0 {
		return fmt.Errorf("not supported: %s. Do without, or pipe in a console consumer's output", strings.Join(names, ", "))
	}
	return nil
}
