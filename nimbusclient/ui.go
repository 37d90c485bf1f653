package nimbusclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
)

// UIOptions say how to reach Storm's UI.
type UIOptions struct {
	// URL is that of its front page. It may hold a user and password for basic authentication.
	URL string
	// Password is for a user whom the URL names without one.
	Password string
	// TLS, if set, replaces the system's trusted certificates or adds one of the client's.
	TLS *tls.Config
	// Timeout limits each request. Zero means DefaultTimeout.
	Timeout time.Duration
}

// UI reads from the REST API of Storm's UI. It is safe for several goroutines.
type UI struct {
	rest *resty.Client
	// name is the URL without its user and password.
	name string
}

// NewUI checks the options, and does not connect yet.
func NewUI(options UIOptions) (*UI, error) {
	if !strings.Contains(options.URL, "://") {
		options.URL = "http://" + options.URL
	}
	base, err := url.Parse(options.URL)
	// A password with a slash in it would pass for a port and a path.
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" ||
		base.User == nil && strings.Contains(options.URL, "@") {
		// It is not repeated, because it may hold a password.
		return nil, errors.New("the UI's address is not a URL such as http://host:8080")
	}
	rest := resty.New().SetTimeout(cmp.Or(options.Timeout, DefaultTimeout)).SetResponseBodyLimit(maxReplyBytes).
		SetCloseConnection(true).SetDisableWarn(true).SetHeader("Accept", "application/json")
	if options.TLS != nil {
		rest.SetTLSClientConfig(options.TLS)
	}
	if password, _ := base.User.Password(); base.User != nil {
		rest.SetBasicAuth(base.User.Username(), cmp.Or(password, options.Password))
	}
	// People paste what their browser shows.
	path := strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/api/v1")
	if strings.HasSuffix(path, ".html") {
		path = path[:strings.LastIndex(path, "/")]
	}
	name := (&url.URL{Scheme: base.Scheme, Host: base.Host, Path: path}).String()
	return &UI{rest: rest.SetBaseURL(name + "/api/v1"), name: name}, nil
}

// Cluster reads the summary.
func (u *UI) Cluster(ctx context.Context) (Cluster, error) {
	var all summaries
	for _, part := range []string{"nimbus", "supervisor", "topology"} {
		if err := get(ctx, u, "/"+part+"/summary", &all); err != nil {
			return Cluster{}, err
		}
	}
	if all.Nimbuses == nil || all.Supervisors == nil || all.Topologies == nil {
		return Cluster{}, u.notStorm()
	}
	return all.cluster(), nil
}

// Components reads a topology's spouts and bolts, in the order of their ids.
func (u *UI) Components(ctx context.Context, topologyID string) ([]Component, error) {
	var page topologyPage
	path, window := "/topology/"+url.PathEscape(topologyID), "?window="+recent
	if err := get(ctx, u, path+window, &page); err != nil {
		return nil, err
	}
	if page.Spouts == nil {
		return nil, u.notStorm()
	}
	components := page.components()
	if busiest := Busiest(components); busiest != nil {
		// A page for each component would take minutes on a large topology. Without this one, only the host is unknown.
		var details componentPage
		if get(ctx, u, path+"/component/"+url.PathEscape(busiest.ID)+window, &details) == nil {
			busiest.Activity.BusiestHost = details.busiestHost()
		}
	}
	return components, nil
}

func get[Page summaries | topologyPage | componentPage](ctx context.Context, u *UI, path string, into *Page) error {
	response, err := u.rest.R().SetContext(ctx).Get(path)
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		err = failure.Err
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot read from the UI at %s: %w", u.name, err)
	case response.StatusCode() != http.StatusOK:
		return u.explain(response)
	case !json.Valid(response.Body()):
		return u.notStorm()
	}
	if err := json.Unmarshal(response.Body(), into); err != nil {
		return fmt.Errorf("cannot understand the reply of the UI at %s to %s: %w", u.name, path, err)
	}
	return nil
}

func (u *UI) notStorm() error {
	return fmt.Errorf("%s does not answer as Storm's UI does: it may be another program, or a login page", u.name)
}

// explain says what a failed request means. The UI answers nearly everything with status 500 and a stack trace.
func (u *UI) explain(response *resty.Response) error {
	var failure struct {
		Message string `json:"errorMessage"`
	}
	_ = json.Unmarshal(response.Body(), &failure)
	cause, _, _ := strings.Cut(failure.Message, "\n")
	switch code := response.StatusCode(); {
	case strings.Contains(failure.Message, "NimbusLeaderNotFoundException"):
		return fmt.Errorf("the UI at %s is up, but finds no leading Nimbus", u.name)
	case strings.Contains(cause, "Unable to fetch topo conf") || strings.Contains(cause, "NotAliveException"):
		return fmt.Errorf("%w, says the UI at %s", ErrNoTopology, u.name)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fmt.Errorf("the UI at %s refused with %s. Name a user, as in http://USER@HOST:8080, and give the password; "+
			"Kerberos is not supported", u.name, response.Status())
	case code == http.StatusNotFound:
		return u.notStorm()
	default:
		return fmt.Errorf("the UI at %s failed with %.200s", u.name, cmp.Or(cause, response.Status()))
	}
}
