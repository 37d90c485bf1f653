package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
)

// SignIn is one of Storm's transports for Thrift.
type SignIn string

// The transports.
const (
	Kerberos SignIn = "org.apache.storm.security.auth.kerberos.KerberosSaslTransportPlugin"
	Digest   SignIn = "org.apache.storm.security.auth.digest.DigestSaslTransportPlugin"
)

// The users. The daemons and the lab's own client are Admin. Nimbus may act as Trusted, whose group every Linux has.
const (
	Admin   = "storm"
	Trusted = "daemon"
)

// Stranger is whoever runs the lab, since a supervisor can stop only the workers that run as their owner.
func Stranger() string {
	current, err := user.Current()
	if err != nil {
		return "?"
	}
	return current.Username
}

func users() []string { return []string{Admin, Trusted, Stranger()} }

const securedConf = `nimbus.seeds: ["localhost"]
storm.thrift.transport: %s
supervisor.thrift.transport: org.apache.storm.security.auth.SimpleTransportPlugin
storm.principal.tolocal: org.apache.storm.security.auth.KerberosPrincipalToLocal
nimbus.authorizer: org.apache.storm.security.auth.authorizer.SimpleACLAuthorizer
supervisor.authorizer: org.apache.storm.security.auth.authorizer.NoopAuthorizer
nimbus.admins: [storm]
nimbus.impersonation.authorizer: org.apache.storm.security.auth.authorizer.ImpersonationAuthorizer
nimbus.impersonation.acl: {storm: {hosts: ["*"], groups: [daemon]}}
`

const realmConf = `[libdefaults]
default_realm = LAB
udp_preference_limit = 1
[realms]
LAB = {
  kdc = 127.0.0.1:%[1]d
  kdc_listen = 127.0.0.1:%[1]d
  kdc_tcp_listen = 127.0.0.1:%[1]d
  database_name = %[2]s/principals
  key_stash_file = %[2]s/stash
}
`

func (l *Lab) signInConf() string {
	return fmt.Sprintf(securedConf, l.options.SignIn) + l.loginConf(Admin)
}

func (l *Lab) loginConf(name string) string {
	return fmt.Sprintf("java.security.auth.login.config: %q\n", l.Path(name+".jaas"))
}

func principalOf(user string) string {
	if user == Admin {
		return Admin + "/localhost@LAB"
	}
	return user + "@LAB"
}

// WriteLogin writes the JAAS file of that name, whose client is the user. Under digest, Nimbus reads its own at each call.
func (l *Lab) WriteLogin(name, user string) error {
	const byPassword = "org.apache.storm.shade.org.apache.zookeeper.server.auth.DigestLoginModule required"
	server, client := byPassword, fmt.Sprintf(`%s username="%s" password="of-%[2]s"`, byPassword, user)
	for _, known := range users() {
		server += fmt.Sprintf(` user_%s="of-%[1]s"`, known)
	}
	if l.options.SignIn == Kerberos {
		const byKeytab = `com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab=%q principal=%q`
		server = fmt.Sprintf(byKeytab, l.Path("keytab"), principalOf(Admin))
		client = fmt.Sprintf(byKeytab+` serviceName="storm"`, l.Path("keytab"), principalOf(user))
	}
	return os.WriteFile(l.Path(name+".jaas"), fmt.Appendf(nil, "StormServer { %s; };\nStormClient { %s; };\n", server, client), 0o600)
}

func (l *Lab) writeLogins() error {
	if l.options.SignIn == "" {
		return nil
	}
	err := l.WriteLogin("nimbus", Admin)
	for _, user := range users() {
		err = errors.Join(err, l.WriteLogin(user, user))
	}
	return err
}

// SubmitAs submits with a client that signs in as the user.
func (l *Lab) SubmitAs(user string, s Submission) error {
	client := &Client{lab: l, overrides: []string{"java.security.auth.login.config=" + l.Path(user+".jaas")}}
	defer client.stopClient()
	return client.Submit(s)
}

// HasKDC says whether MIT Kerberos is installed.
func HasKDC() bool {
	_, err := exec.LookPath("kadmin.local")
	return err == nil
}

func (l *Lab) startKDC(ctx context.Context) error {
	if l.options.SignIn != Kerberos {
		return nil
	}
	port, conf := FreePort(), l.Path("krb5.conf")
	err := os.WriteFile(conf, fmt.Appendf(nil, realmConf, port, l.dir), 0o600)
	if err != nil {
		return err
	}
	inRealm := func(words ...string) *exec.Cmd {
		command := l.command(words...)
		command.Env = append(os.Environ(), "KRB5_CONFIG="+conf, "KRB5_KDC_PROFILE="+conf)
		return command
	}
	steps := [][]string{{"kdb5_util", "create", "-s", "-P", "master"}}
	for _, user := range users() {
		steps = append(steps, []string{"kadmin.local", "-p", Admin, "addprinc", "-randkey", principalOf(user)},
			[]string{"kadmin.local", "-p", Admin, "ktadd", "-k", l.Path("keytab"), principalOf(user)})
	}
	for _, step := range steps {
		if output, err := inRealm(step...).CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", step, err, output)
		}
	}
	return l.newServer("kdc", port, func() *exec.Cmd { return inRealm("krb5kdc", "-n") }).Start(ctx)
}
