package kafkaconf

import (
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/input"
)

const (
	byPlain = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n"
	jaas    = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required "
	overTLS = "security.protocol=SSL\n"
)

func written(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, content string) Client {
	c, err := Read(written(t, content))
	require.NoError(t, err)
	return c
}

func TestThePasswordIsSentAsJavaWouldReadIt(t *testing.T) {
	for content, want := range map[string]string{
		jaas + `username="ann" password="a b;c=${d}";`:                  "a b;c=${d}",
		jaas + "\\\r\n  username='ann' \\\r\n  password='a\"b' ;  \r\n": `a"b`,
		jaas + `username=ann /* hers */ password = "a\\"b\\\\c\\101";`:  `a"b\cA`,
		jaas + `username="ann" password="gr\u00fcn";`:                   "grün",
		"sasl.username: ann\nsasl.password = gr\xfcn  ":                 "grün",
		"sasl.username=ann\nsasl.password=grün#1":                       "grün#1",
	} {
		_, sent, err := read(t, byPlain+content).signIn.Authenticate(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, "\x00ann\x00"+want, string(sent))
	}
}

func TestTheProtocolAloneDecidesOnTLSAndTheSignIn(t *testing.T) {
	for protocol, want := range map[string][2]bool{"plaintext": {}, "Ssl": {true}, "sasl_plaintext": {false, true}, "SASL_SSL": {true, true}} {
		c := read(t, "\ufeffsecurity.protocol="+protocol+"\nsasl.mechanisms=scram-sha-256\nsasl.username=a\nsasl.password=b\n"+
			"bootstrap.servers=SSL://a:1, [::1]:2,\ngroup.id=g\nschema.registry.ssl.provider=x\nsasl.login.refresh.buffer.seconds=1")
		assert.Equal(t, want, [2]bool{c.tls != nil, c.signIn != nil}, protocol)
		assert.Equal(t, []string{"a:1", "[::1]:2"}, c.Brokers)
	}
}

func TestABadFileIsRefusedWithItsCauseAndNoSecret(t *testing.T) {
	t.Setenv("KRB5_CONFIG", written(t, "[libdefaults]\ndefault_realm = LAB\n"))
	t.Setenv("KRB5CCNAME", "KEYRING:persistent:1")
	junk, kerberos := written(t, "\x05\x02\x00\x00\x00\x09hush"), "security.protocol=SASL_SSL\nsasl.jaas.config=Krb5LoginModule required "
	block := func(kind, body string) string {
		return overTLS + "ssl.keystore.key=-----BEGIN " + kind + "----- " + body + " -----END " + kind + "-----"
	}
	for _, c := range [][2]string{
		{"sasl.password=hush", "none called security.protocol"},
		{"consumer.security.protocol=SSL", "none called security.protocol"},
		{"security.protocol=SSL\\\nsasl.password=hush", "security.protocol is not one of"},
		{"bootstrap.servers=a:1\\\nsasl.password=hush", "not a list of HOST:PORT"},
		{"bootstrap.servers=ann:hush@a:1", "not a list of HOST:PORT"},
		{`sasl.password=hush\uhush`, "four hexadecimal digits"},
		{"hush\x00", "is not text"},
		{byPlain + jaas + `username="a" password="hush"`, "its last semicolon"},
		{byPlain + jaas + "\npassword=\"hush\";", "a backslash ends each line"},
		{byPlain + jaas + `username="a" password="hush"hush="hush";`, "an option that is not supported"},
		{byPlain + jaas + `password="hush";`, "needs a username and a password"},
		{byPlain + jaas + `username=a password=hush tokenauth=true;`, "needs SCRAM"},
		{byPlain + "sasl.jaas.config=hush required;", "needs PlainLoginModule"},
		{byPlain + "sasl.passwordhush hush", "not supported: sasl.password…"},
		{byPlain + "sasl.mechanisms=SCRAM-SHA-512", "differ"},
		{byPlain + "sasl.mechanism=AWS_MSK_IAM", "sasl.mechanism is not one of"},
		{byPlain + "sasl.client.callback.handler.class=hush\nconfig.providers=file", "config.providers, sasl.client.callback.handler.class"},
		{byPlain + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=file:hush", "needs an HTTP or HTTPS address"},
		{"security.protocol=SASL_SSL\nsasl.password=hush", "the default is GSSAPI"},
		{"security.protocol=SASL_SSL", "KEYRING, KCM and DIR are not supported"},
		{kerberos + ";", "needs useKeyTab=true or useTicketCache=true"},
		{kerberos + "useFirstPass=true;", "not supported: useFirstPass"},
		{kerberos + `useKeyTab=true keyTab="` + junk + `";`, "the keytab is damaged"},
		{kerberos + `useTicketCache=true ticketCache="` + junk + `";`, "run kinit"},
		{overTLS + "ssl.crl.location=x", "not supported: ssl.crl.location"},
		{overTLS + "enable.ssl.certificate.verification=false", "this value of enable.ssl.certificate.verification"},
		{overTLS + "ssl.keystore.type=PKCS11", "this value of ssl.keystore.type"},
		{overTLS + "ssl.enabled.protocols=TLSv1.1", "neither TLSv1.2 nor TLSv1.3"},
		{overTLS + "ssl.cipher.suites=hush", "no supported suite"},
		{overTLS + "ssl.endpoint.identification.algorithm=hush", "is https, or empty"},
		{overTLS + "ssl.keystore.location=absent\\\nssl.keystore.password=hush", "the file of ssl.keystore.location: no such file"},
		{overTLS + "ssl.truststore.location=" + junk, "it is not PEM, JKS, or PKCS12"},
		{overTLS + "ssl.truststore.location=" + written(t, "\xfe\xed\xfe\xedhush"), "has no certificate"},
		{block("PRIVATE KEY", "hush"), "its private key is damaged"},
		{block("PRIVATE KEY", "hush!"), "a PEM block in it is damaged"},
		{block("ENCRYPTED PRIVATE KEY", "hush"), "ssl.key.password is missing or wrong"},
		{block("RSA PRIVATE KEY", "DEK-Info: hush"), "OpenSSL's old way"},
		{block("PUBLIC KEY", "hush"), "has no private key"},
	} {
		_, err := Read(written(t, c[0]))
		require.ErrorContains(t, err, c[1])
		assert.True(t, input.IsBad(err), c[1])
		assert.NotContains(t, err.Error(), "hush")
	}
}

func trusting(t *testing.T, server *httptest.Server) string {
	return written(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}

func TestTLSIsNeverWeakerThanTheFileAsks(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256}}
	server.StartTLS()
	defer server.Close()
	for setting, connects := range map[string]bool{
		"ssl.enabled.protocols=TLSv1.2,TLSv1.1":                   true,
		"ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256": true,
		"ssl.enabled.protocols=TLSv1.3":                           false,
		"ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384": false,
		"ssl.cipher.suites=TLS_AES_128_GCM_SHA256":                false,
	} {
		dialer := tls.Dialer{Config: read(t, overTLS+setting+"\nssl.ca.location="+trusting(t, server)).tls}
		connection, err := dialer.DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		if assert.Equal(t, connects, err == nil, "%s: %v", setting, err); err == nil {
			require.NoError(t, connection.Close())
		}
	}
}

func TestAClientSecretFollowsNoRedirect(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer plain.Close()
	endpoint := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusTemporaryRedirect))
	defer endpoint.Close()
	c := read(t, byPlain+"sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url="+endpoint.URL+
		"\nsasl.jaas.config=OAuthBearerLoginModule required clientId=a clientSecret=hush ssl.truststore.location='"+trusting(t, endpoint)+"';")
	_, _, err := c.signIn.Authenticate(t.Context(), "")
	require.ErrorContains(t, err, "its status was 307")
}

func FuzzLogin(f *testing.F) {
	f.Add(`a.B required c="d\"e" /* f */ g='\101' h=i; // j`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseLogin(text); err != nil {
			require.Same(t, errJAAS, err, "one wording, which cannot quote the text")
		}
		password := strings.ToValidUTF8(text, "")
		l, err := parseLogin(`M required password="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(password) + `";`)
		require.NoError(t, err)
		require.Equal(t, settings{"password": password}, l.options)
	})
}
