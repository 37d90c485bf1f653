package kafkaconf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"
)

// Those from storeKey on change nothing for a client that signs in once and never prompts.
const kerberosOptions = `useKeyTab keyTab principal useTicketCache ticketCache serviceName
	storeKey doNotPrompt renewTGT renewTicket refreshKrb5Config isInitiator client debug`

var plainName = regexp.MustCompile(`^[\w.-]+$`)

func kerberosSignIn(_ string, s, options settings) (sasl.Mechanism, error) {
	if err := refuseOptions(options, among(kerberosOptions)); err != nil {
		return nil, err
	}
	realms, err := readRealms()
	if err != nil {
		return nil, err
	}
	principal, path := cmp.Or(options["principal"], s["sasl.kerberos.principal"]), s["sasl.kerberos.keytab"]
	if strings.EqualFold(options["useKeyTab"], "true") {
		path = cmp.Or(options["keyTab"], os.Getenv("KRB5_KTNAME"), realms.LibDefaults.DefaultKeytabName)
	}
	var user *client.Client
	err = errors.New("sasl.jaas.config needs useKeyTab=true or useTicketCache=true")
	if options == nil && path == "" || strings.EqualFold(options["useTicketCache"], "true") {
		user, err = fromTicketCache(options["ticketCache"], principal, realms)
	}
	// With both, Java too turns to the keytab only where the cache has no ticket.
	if err != nil && path != "" {
		user, err = fromKeytab(path, principal, realms)
	}
	if err != nil {
		return nil, err
	}
	service := cmp.Or(options["serviceName"], s["sasl.kerberos.service.name"], "kafka")
	if !plainName.MatchString(service) {
		return nil, errors.New("sasl.kerberos.service.name is one word, such as kafka")
	}
	return kerberos.Auth{Client: user, Service: service}.AsMechanismWithClose(), nil
}

func readRealms() (*config.Config, error) {
	content, err := readNamed("Kerberos's realms (KRB5_CONFIG, or /etc/krb5.conf)", cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	realms, err := config.NewFromString(string(content))
	if err != nil && !errors.As(err, new(config.UnsupportedDirective)) {
		return nil, fmt.Errorf("cannot read krb5.conf: %w", err)
	}
	return realms, nil
}

func fromKeytab(path, principal string, realms *config.Config) (*client.Client, error) {
	content, err := readNamed("the keytab", strings.TrimPrefix(path, "FILE:"))
	if err != nil {
		return nil, err
	}
	table := keytab.New()
	if !decodes(func() error { return table.Unmarshal(content) }) {
		return nil, errors.New("the keytab is damaged, or no keytab")
	}
	name, realm := split(principal, realms)
	for _, entry := range table.Entries {
		if entry.Principal.Realm == realm && strings.Join(entry.Principal.Components, "/") == name {
			// Active Directory does not negotiate FAST.
			return client.NewWithKeytab(name, realm, table, realms, client.DisablePAFXFAST(true)), nil
		}
	}
	return nil, errors.New("the principal is missing, or has no key in the keytab: `klist -k` lists those that have")
}

func split(principal string, realms *config.Config) (name, realm string) {
	name, realm, _ = strings.Cut(principal, "@")
	return name, cmp.Or(realm, realms.LibDefaults.DefaultRealm)
}

func fromTicketCache(path, principal string, realms *config.Config) (user *client.Client, err error) {
	path = cmp.Or(path, os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid()))
	content, err := readNamed("the ticket cache", strings.TrimPrefix(path, "FILE:"))
	if err != nil {
		return nil, fmt.Errorf("%w. Run kinit with KRB5CCNAME=FILE:PATH, since KEYRING, KCM and DIR are not supported", err)
	}
	if !decodes(func() error {
		var cache credentials.CCache
		if err = cache.Unmarshal(content); err == nil {
			user, err = client.NewFromCCache(&cache, realms, client.DisablePAFXFAST(true))
		}
		if err == nil {
			// With a cache this calls no server: it fails where the ticket has expired.
			err = user.Login()
		}
		return err
	}) {
		return nil, errors.New("the ticket cache has no valid ticket to sign in with: run kinit")
	}
	name, realm := split(principal, realms)
	if principal != "" && (name != user.Credentials.CName().PrincipalNameString() || realm != user.Credentials.Domain()) {
		return nil, errors.New("the ticket cache is that of another principal: run kinit")
	}
	return user, nil
}
