package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The secrets of the secured broker. Trusted may read every topic, and Guest none.
const (
	Guest         = "guest"
	KafkaPassword = "hush-sesame"
	StorePassword = "hush-store"
	KeyPassword   = "hush-key"
)

const securedKafkaConf = `listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SIGNED:SASL_SSL,MUTUAL:SSL,BARE:SASL_PLAINTEXT
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:daemon;User:CN=daemon
ssl.keystore.location=broker.p12
ssl.keystore.password=%[1]s
ssl.truststore.location=trust.p12
ssl.truststore.password=%[1]s
listener.name.mutual.ssl.client.auth=required
sasl.kerberos.service.name=storm
listener.name.signed.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER%[3]s
listener.name.signed.plain.sasl.jaas.config=%[4]s.plain.PlainLoginModule required user_daemon="%[2]s" user_guest="%[2]s";
listener.name.signed.scram-sha-256.sasl.jaas.config=%[4]s.scram.ScramLoginModule required;
listener.name.signed.scram-sha-512.sasl.jaas.config=%[4]s.scram.ScramLoginModule required;
listener.name.signed.oauthbearer.sasl.jaas.config=%[4]s.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";
listener.name.signed.gssapi.sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required \
  useKeyTab=true storeKey=true isInitiator=false keyTab="keytab" principal="storm/localhost@LAB";
listener.name.bare.sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.bare.scram-sha-512.sasl.jaas.config=%[4]s.scram.ScramLoginModule required;
`

// SecuredKafka has the addresses of one broker, whose certificate is for localhost.
type SecuredKafka struct {
	Plain string
	// SASLOverTLS takes every mechanism, with unsigned tokens for OAUTHBEARER. SASL takes only SCRAM-SHA-512.
	SASLOverTLS, SASL string
	MutualTLS         string
}

// StartSecuredKafka starts a broker with no topic, and the KDC if the lab signs in by Kerberos. It is for a lab that is not started.
// It leaves trust.p12, trust.jks and ca.pem in the lab's folder, and Trusted's key in client.p12 and client.jks.
func (l *Lab) StartSecuredKafka(ctx context.Context) (SecuredKafka, error) {
	if err := l.makeStores(); err != nil {
		return SecuredKafka{}, err
	}
	if err := l.startKDC(ctx); err != nil {
		return SecuredKafka{}, err
	}
	ports, gssapi := freePorts(3), ""
	listeners := fmt.Sprintf(",SIGNED://localhost:%d,BARE://localhost:%d,MUTUAL://localhost:%d", ports[0], ports[1], ports[2])
	extras := brokerExtras{listeners: strings.ReplaceAll(listeners, "localhost", "127.0.0.1"), advertised: listeners}
	if l.options.SignIn == Kerberos {
		gssapi, extras.javaOptions = ",GSSAPI", []string{"-Djava.security.krb5.conf=" + l.Path("krb5.conf")}
	}
	extras.conf = fmt.Sprintf(securedKafkaConf, StorePassword, KafkaPassword, gssapi, "org.apache.kafka.common.security")
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		extras.formatArgs = append(extras.formatArgs, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, Trusted, KafkaPassword))
	}
	broker, err := l.startBroker(ctx, extras)
	for _, port := range ports {
		if err == nil {
			err = broker.running.awaitPort(ctx, port)
		}
	}
	if err != nil {
		return SecuredKafka{}, err
	}
	at := func(port int) string { return fmt.Sprint("localhost:", port) }
	return SecuredKafka{Plain: broker.Address, SASLOverTLS: at(ports[0]), SASL: at(ports[1]), MutualTLS: at(ports[2])}, nil
}

// makeStores has an authority sign the client's request, as Kafka's manual does. To save steps, the broker is that authority.
func (l *Lab) makeStores() error {
	const newKey = "-genkeypair -keyalg EC -storetype PKCS12 "
	for _, step := range []string{
		newKey + "-keystore broker.p12 -alias ca -dname CN=broker -ext bc:c -ext san=dns:localhost",
		"-exportcert -keystore broker.p12 -alias ca -rfc -file ca.pem",
		"-importcert -keystore trust.p12 -storetype PKCS12 -alias ca -file ca.pem",
		"-importcert -keystore trust.jks -storetype JKS -alias ca -file ca.pem",
		"-importcert -keystore client.p12 -storetype PKCS12 -alias ca -file ca.pem",
		newKey + "-keystore client.p12 -alias client -dname CN=" + Trusted,
		"-certreq -keystore client.p12 -alias client -file client.csr",
		"-gencert -keystore broker.p12 -alias ca -infile client.csr -outfile client.pem -rfc",
		"-importcert -keystore client.p12 -alias client -file client.pem",
		"-importkeystore -srckeystore client.p12 -srcalias client -destkeystore client.jks -deststoretype JKS " +
			"-srcstorepass " + StorePassword + " -destkeypass " + KeyPassword,
	} {
		args := append(strings.Fields(quickStart), "sun.security.tools.keytool.Main", "-noprompt", "-storepass", StorePassword)
		if output, err := l.plainJava(append(args, strings.Fields(step)...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("keytool %s: %w\n%s", step, err, output)
		}
	}
	return nil
}

// Kinit signs the user in at the lab's KDC, and returns the ticket cache's path.
func (l *Lab) Kinit(ctx context.Context, user string) (string, error) {
	cache := filepath.Join(l.dir, user+".tickets")
	command := exec.CommandContext(ctx, "kinit", "-k", "-t", l.Path("keytab"), "-c", cache, principalOf(user))
	command.Env = append(os.Environ(), "KRB5_CONFIG="+l.Path("krb5.conf"))
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("kinit: %w\n%s", err, output)
	}
	return cache, nil
}
