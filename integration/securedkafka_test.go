//go:build e2e

package integration

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// tokenEndpoint gives the trusted user an unsigned token. It repeats a wrong secret, as a careless server might.
func tokenEndpoint(w http.ResponseWriter, r *http.Request) {
	if _, secret, _ := r.BasicAuth(); secret != lab.KafkaPassword {
		http.Error(w, "not "+secret, http.StatusUnauthorized)
		return
	}
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now().Unix()
	claims := fmt.Appendf(nil, `{"sub":%q,"iat":%d,"exp":%d}`, lab.Trusted, now-60, now+600)
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"access_token":"%s.%s."}`, encode([]byte(`{"alg":"none"}`)), encode(claims))
}

// encryptedClientKey is that of client.p12, in PEM.
func (h *harness) encryptedClientKey() string {
	store, err := os.ReadFile(h.Path("client.p12"))
	require.NoError(h.t, err)
	key, _, _, err := pkcs12.DecodeChain(store, lab.StorePassword)
	require.NoError(h.t, err)
	der, err := pkcs8.MarshalPrivateKey(key, []byte(lab.KeyPassword), nil)
	require.NoError(h.t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der}))
}

func TestFullSecuredKafkaIsReadAndNoCredentialShown(t *testing.T) {
	var options lab.Options
	if lab.HasKDC() {
		options.SignIn = lab.Kerberos
	}
	ctx, h := t.Context(), newHarness(t, options)
	broker, err := h.StartSecuredKafka(ctx)
	require.NoError(t, err)
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.Plain), kgo.DefaultProduceTopic("clicks"))
	require.NoError(t, err)
	defer client.Close()
	_, err = kadm.NewClient(client).CreateTopic(ctx, 2, 1, nil, "clicks")
	require.NoError(t, err)
	var records []*kgo.Record
	for i := range 500 {
		records = append(records, kgo.KeyStringRecord(fmt.Sprint("user", i%25), ""))
	}
	require.NoError(t, client.ProduceSync(ctx, records...).FirstErr())
	tokens := httptest.NewServer(http.HandlerFunc(tokenEndpoint))
	defer tokens.Close()
	key := h.encryptedClientKey()
	require.NoError(t, os.WriteFile(h.Path("client.key"), []byte(key), 0o600))
	certificate, err := os.ReadFile(h.Path("client.pem"))
	require.NoError(t, err)

	at := func(protocol, address string) string {
		return "group.id=billing\nsecurity.protocol=" + protocol + "\nbootstrap.servers=" + address + "\n"
	}
	store := func(kind, file string) string {
		return fmt.Sprintf("ssl.%s.location=%s\nssl.%[1]s.password=%[3]s\n", kind, h.Path(file), lab.StorePassword)
	}
	as := func(mechanism, user, password string) string {
		return fmt.Sprintf("sasl.mechanism=%s\nsasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n"+
			"  username=%q \\\n  password=%q;\n", mechanism, user, password)
	}
	byToken := func(secret string) string {
		return "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + tokens.URL +
			"\nsasl.jaas.config=OAuthBearerLoginModule required clientId='advise' clientSecret='" + secret + "';"
	}
	inline := strings.NewReplacer("\r\n", " \\\n  ", "\n", " \\\n  ").Replace
	const read, anyHost, keyPassword = `"distinct_in_sample": 25`, "ssl.endpoint.identification.algorithm=\n", "ssl.key.password=" + lab.KeyPassword
	trust, scram := store("truststore", "trust.jks"), as("SCRAM-SHA-512", lab.Trusted, lab.KafkaPassword)
	signed, mutual := at("SASL_SSL", broker.SASLOverTLS), at("SSL", broker.MutualTLS)
	byNumber := at("SASL_SSL", strings.Replace(broker.SASLOverTLS, "localhost", "127.0.0.1", 1))
	type attempt struct {
		name, file string
		status     int
		says       string
	}
	attempts := []attempt{
		{"PLAIN", signed + trust + as("PLAIN", lab.Trusted, lab.KafkaPassword), 0, read},
		{"SCRAM-SHA-256", signed + store("truststore", "trust.p12") + as("SCRAM-SHA-256", lab.Trusted, lab.KafkaPassword), 0, read},
		{"SCRAM-SHA-512 without TLS", at("SASL_PLAINTEXT", broker.SASL) + scram, 0, read},
		{"OAUTHBEARER", signed + trust + byToken(lab.KafkaPassword), 0, read},
		{"librdkafka's sign-in", at("sasl_ssl", broker.SASLOverTLS) + "ssl.ca.location=" + h.Path("ca.pem") +
			"\nsasl.mechanisms=SCRAM-SHA-512\nsasl.username=daemon\nsasl.password=" + lab.KafkaPassword, 0, read},
		{"a JKS trust store without its password", signed + scram + "ssl.truststore.location=" + h.Path("trust.jks"), 0, read},
		{"a JKS key", mutual + trust + store("keystore", "client.jks") + keyPassword, 0, read},
		{"one PKCS12 for both, called JKS", mutual + store("truststore", "client.p12") + store("keystore", "client.p12") +
			"ssl.keystore.type=JKS", 0, read},
		{"PEM files", mutual + trust + "ssl.key.location=" + h.Path("client.key") + "\nssl.certificate.location=" + h.Path("client.pem") +
			"\n" + keyPassword, 0, read},
		{"inline PEM", mutual + trust + "ssl.keystore.key=" + inline(key) + "\nssl.keystore.certificate.chain=" + inline(string(certificate)) +
			"\n" + keyPassword, 0, read},
		{"any host name", byNumber + trust + scram + anyHost, 0, read},
		{"a wrong host name", byNumber + trust + scram, 1, "for another host name"},
		{"an unknown authority", signed + scram, 1, "not trusted"},
		{"an unknown authority with any host name", signed + scram + anyHost, 1, "not trusted"},
		{"a wrong PLAIN password", signed + trust + as("PLAIN", lab.Trusted, "hush-wrong"), 1, "refused the sign-in by PLAIN"},
		{"a wrong SCRAM password", signed + trust + as("SCRAM-SHA-512", lab.Trusted, "hush-wrong"), 1, "refused the sign-in by SCRAM-SHA-512"},
		{"a wrong client secret", signed + trust + byToken("hush-wrong"), 1, "its status was 401"},
		{"a user without rights", signed + trust + as("PLAIN", lab.Guest, lab.KafkaPassword), 1, "not authorized for the topic"},
		{"another mechanism", at("SASL_PLAINTEXT", broker.SASL) + as("PLAIN", lab.Trusted, lab.KafkaPassword), 1, "does not offer PLAIN"},
		{"no client certificate", mutual + trust, 1, "client certificate"},
		{"TLS to a plain port", at("SSL", broker.Plain) + trust, 1, "may have no TLS"},
		{"no TLS to a port with it", at("SASL_PLAINTEXT", broker.SASLOverTLS) + scram, 1, "expects TLS"},
		{"no sign-in", at("PLAINTEXT", broker.SASL), 1, "may want TLS or a sign-in"},
		{"a sign-in where there is none", at("SASL_PLAINTEXT", broker.Plain) + scram, 1, "expects no sign-in"},
		{"a wrong store password", signed + scram + trust + "ssl.truststore.password=hush-wrong", 2, "ssl.truststore.password is wrong"},
		{"no key password", mutual + trust + store("keystore", "client.jks"), 2, "ssl.key.password is missing or wrong"},
	}
	if lab.HasKDC() {
		cache, err := h.Kinit(ctx, lab.Trusted)
		require.NoError(t, err)
		kerberos := signed + trust + "sasl.kerberos.service.name=storm\nsasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required "
		keytab := kerberos + fmt.Sprintf("useKeyTab=true storeKey=true keyTab=%q principal=\"daemon@LAB\";\n", h.Path("keytab"))
		attempts = append(attempts, attempt{"a keytab", keytab, 0, read},
			attempt{"a ticket cache", kerberos + fmt.Sprintf("useTicketCache=true ticketCache=%q;", cache), 0, read},
			attempt{"a wrong service", keytab + "sasl.kerberos.service.name=absent", 1, "no ticket from Kerberos"})
	}
	for _, a := range attempts {
		t.Run(a.name, func(t *testing.T) {
			file := h.Path("client.properties")
			require.NoError(t, os.WriteFile(file, []byte(a.file), 0o600))
			command := h.Command(ctx, "advise", "--json", "--topic", "clicks", "--command-config", file)
			command.Env = append(command.Environ(), "KRB5_CONFIG="+h.Path("krb5.conf"))
			output, _ := command.CombinedOutput()
			assert.Equal(t, a.status, command.ProcessState.ExitCode())
			assert.Contains(t, string(output), a.says)
			assert.NotContains(t, string(output), "hush")
			if a.status != 0 {
				t.Log(string(output))
			}
		})
	}
	groups, err := kadm.NewClient(client).ListGroups(ctx)
	require.NoError(t, err)
	assert.Empty(t, groups, "the files' group.id is not used")
}
