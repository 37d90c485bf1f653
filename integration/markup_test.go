//go:build e2e

package integration

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// Storm's blob store refuses a topology whose name has markup, so this optimizer gets its rounds from the test.
func TestEveryNameFromTheClusterStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>#?&"/`
	p, s := newPage(t), ct.Cluster(2, 2)
	p.harness = &harness{t: t}
	topology := ct.Chain(markup, 2, 1, 1)
	topology.Components[0].ID, topology.Components[1].Inputs[0].From = "<img src=c>", "<img src=c>"
	s.Supervisors[0].Host, s.Supervisors[0].Rack = "<img src=host>", "<img src=rack>"
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	o := optimizer.New(optimizer.Options{Round: round, Now: time.Now, Log: slog.New(slog.DiscardHandler), DataDir: t.TempDir()})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { o.Run(ctx) })
	for range 2 {
		reply, err := o.Plan(&exchange.Request{
			Supervisors: slices.Clone(s.Supervisors), Topologies: []scheduler.Topology{topology}, Deadline: time.Now().Add(time.Minute),
			Settings: map[string]string{"stormvane.record.enabled": "false", "stormvane." + markup: "a warning names this"},
		})
		require.NoError(t, err)
		topology.Workers = append(topology.Workers, reply.Plan.Decisions[0].Start...)
	}
	server := httptest.NewServer(o.Handler("token"))
	defer server.Close()
	require.NoError(t, p.Open(server.URL+"/#token=token"))

	for _, place := range []string{"overview", "nodes", "topologies", "history", "plugins", "topology?name=" + url.QueryEscape(markup)} {
		p.view(place, regexp.QuoteMeta(markup))
		assert.Equal(t, "0", p.eval(`document.querySelectorAll("main img").length`), place)
	}
	p.awaitText("<img src=c>")
	assert.NotContains(t, p.eval("location.href"), "token")
	assert.Empty(t, p.Complaints())
}
