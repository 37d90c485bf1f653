package kafkaconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

var errNoToken = errors.New("sasl.oauthbearer.token.endpoint.url gave no token")

func tokenSignIn(_ string, s, options settings) (sasl.Mechanism, error) {
	const prefix = "sasl.oauthbearer."
	grant := clientcredentials.Config{
		TokenURL:     s[prefix+"token.endpoint.url"],
		ClientID:     cmp.Or(s[prefix+"client.credentials.client.id"], options["clientId"], s[prefix+"client.id"]),
		ClientSecret: cmp.Or(s[prefix+"client.credentials.client.secret"], options["clientSecret"], s[prefix+"client.secret"]),
		Scopes:       strings.Fields(cmp.Or(s[prefix+"scope"], options["scope"])),
		AuthStyle:    oauth2.AuthStyleInHeader,
	}
	extensions := map[string]string{}
	for option, value := range options {
		if name, is := strings.CutPrefix(option, "extension_"); is {
			extensions[name] = value
		}
	}
	if err := refuseOptions(options, func(option string) bool {
		return strings.HasPrefix(option, "extension_") || slices.Contains(tlsKeys, option) ||
			among("clientId clientSecret scope ssl.truststore.type ssl.keystore.type")(option)
	}); err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(grant.TokenURL)
	if err != nil || !among("http https")(endpoint.Scheme) || grant.ClientID == "" || grant.ClientSecret == "" {
		return nil, errors.New("OAUTHBEARER needs an HTTP or HTTPS address in sasl.oauthbearer.token.endpoint.url, and a client's id and secret")
	}
	// As in Java, the endpoint has TLS settings of its own, among the module's options.
	secured, err := options.tls()
	if err != nil {
		return nil, fmt.Errorf("in sasl.jaas.config: %w", err)
	}
	web := &http.Client{
		Transport: &http.Transport{TLSClientConfig: secured, Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		// A redirect could take the secret from HTTPS to HTTP.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, web))
		if err != nil {
			return oauth.Auth{}, fmt.Errorf("%w: %s", errNoToken, tokenFailure(err))
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: extensions}, nil
	}), nil
}

// tokenFailure leaves out the address and the reply, which may both repeat the secret.
func tokenFailure(err error) string {
	if refusal, is := errors.AsType[*oauth2.RetrieveError](err); is {
		return fmt.Sprintf("its status was %d. Check the client's id, secret and scope", refusal.Response.StatusCode)
	} else if failure, is := errors.AsType[*url.Error](err); is {
		return failure.Err.Error()
	}
	return "its reply has no access_token"
}
