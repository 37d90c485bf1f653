package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/relay"
	"github.com/stormvane/stormvane/nimbusclient"
)

// ErrNotFound means that the optimizer knows no such topology, round or host.
var ErrNotFound = errors.New("not found")

// Client talks to the optimizer that owns a data folder.
type Client struct {
	dir   datadir.Dir
	base  string
	token string
	http  *http.Client
}

// Connect finds the optimizer's address and token in its data folder.
func Connect(dir datadir.Dir) (*Client, error) {
	endpoint, err := dir.Endpoint()
	var token string
	if err == nil {
		token, err = dir.Token(datadir.APIToken)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no optimizer is running with its data in %s: start Nimbus, or run `stormvane doctor`", dir)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w: run this as the user that runs Nimbus", err)
	case err != nil:
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true}
	c := &Client{dir: dir, base: "http://" + endpoint.Address, token: token, http: &http.Client{Transport: transport, Timeout: 10 * time.Second}}
	if endpoint.CertFile != "" {
		c.base = "https://" + endpoint.Address
		transport.TLSClientConfig, err = trustOnly(endpoint.CertFile)
	}
	return c, err
}

// trustOnly accepts exactly the optimizer's certificate, under whatever address it was reached.
func trustOnly(certFile string) (*tls.Config, error) {
	content, err := os.ReadFile(certFile)
	if err != nil {
		return nil, err
	}
	block, rest := pem.Decode(content)
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil, fmt.Errorf("%s holds no PEM certificate", certFile)
	}
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection makes a stricter check.
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, block.Bytes) {
				return fmt.Errorf("the server's certificate is not the one in %s", certFile)
			}
			return nil
		},
	}, nil
}

// DashboardURL signs in whoever opens it.
func (c *Client) DashboardURL() string { return c.base + "/#token=" + c.token }

// Nimbus calls the one that a status names as leading.
func (c *Client) Nimbus(status *Status) (*nimbusclient.Controller, error) {
	nimbus, err := nimbusclient.NewController(status.Nimbus, 0)
	if err != nil || !status.Relayed {
		return nimbus, err
	}
	return nimbus.Through(relay.SocketIn(c.dir)), nil
}

// Cluster reads the nodes' conditions.
func (c *Client) Cluster(ctx context.Context) (Cluster, error) {
	return callJSON[Cluster](ctx, c, http.MethodGet, "/api/v1/cluster", nil)
}

// Status reads the optimizer's and the cluster's state.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return callJSON[Status](ctx, c, http.MethodGet, "/api/v1/status", nil)
}

// Explain reads why a topology, given by name or id, runs where it does.
func (c *Client) Explain(ctx context.Context, topology string) (Explanation, error) {
	return callJSON[Explanation](ctx, c, http.MethodGet, "/api/v1/topologies/"+url.PathEscape(topology), nil)
}

// ExplainAll does so for each topology.
func (c *Client) ExplainAll(ctx context.Context) ([]Explanation, error) {
	status, err := c.Status(ctx)
	all := make([]Explanation, len(status.Topologies))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = c.Explain(ctx, status.Topologies[i].ID)
	}
	return all, err
}

// Snapshot reads a round as a snapshot file. Round 0 is the latest.
func (c *Client) Snapshot(ctx context.Context, round int) ([]byte, error) {
	return c.call(ctx, http.MethodGet, fmt.Sprint("/api/v1/snapshot?round=", round), nil)
}

// View is any reply of the API that is JSON.
type View interface {
	Status | Explanation | Drain | Pause | Plugins | Choice | Scale | Replacement | Measurement | Consolidation | Energy | History | Failure |
		Cluster | Graph | Front | Shadow | Proposals | Proposal | Action | Tuning | KeyedInputs
}

func callJSON[Reply View](ctx context.Context, c *Client, method, path string, content []byte) (view Reply, err error) {
	body, err := c.call(ctx, method, path, content)
	if err == nil {
		err = json.Unmarshal(body, &view)
	}
	return view, err
}

func (c *Client) call(ctx context.Context, method, path string, content []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the optimizer at %s does not answer (%w): see Nimbus's log, or run `stormvane doctor`", c.base, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusOK {
		return body, err
	}
	failure := Failure{Error: response.Status}
	_ = json.Unmarshal(body, &failure)
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, failure.Error)
	}
	return nil, fmt.Errorf("the optimizer at %s refused: %s", c.base, failure.Error)
}
