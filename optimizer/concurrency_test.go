package optimizer_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

// slowStrategy places the topology named late only once it is let go.
type slowStrategy struct{ entered, letGo chan struct{} }

func (s slowStrategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	if p.Topology.Name == "late" {
		close(s.entered)
		<-s.letGo
	}
	return idp.Strategy{}.Place(p)
}

func optionsWith(strategy scheduler.Strategy) optimizer.Options {
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{"only": strategy}, Default: "only"}
	return optimizer.Options{Round: round, Now: time.Now, Log: slog.New(slog.DiscardHandler)}
}

func requestFor(topologies ...scheduler.Topology) *exchange.Request {
	return &exchange.Request{
		Nimbus: "nimbus:6627", Supervisors: ct.Cluster(2, 2).Supervisors, Topologies: slices.Clone(topologies),
		Deadline: time.Now().Add(time.Minute),
	}
}

func TestRoundThatEndsLateDoesNotReplaceANewerOne(t *testing.T) {
	strategy := slowStrategy{entered: make(chan struct{}), letGo: make(chan struct{})}
	o := optimizer.New(optionsWith(strategy))
	var late sync.WaitGroup
	late.Go(func() { _, _ = o.Plan(requestFor(ct.Chain("late", 1, 1))) })
	<-strategy.entered
	_, err := o.Plan(requestFor(ct.Chain("newer", 1, 1)))
	require.NoError(t, err)
	close(strategy.letGo)
	late.Wait()

	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/topologies/newer", nil)
	request.Header.Set("Authorization", "Bearer secret")
	response := httptest.NewRecorder()
	o.Handler("secret").ServeHTTP(response, request)
	assert.Equal(t, http.StatusOK, response.Code, response.Body.String())
}

// hangingNimbus never answers about the topology named stuck.
type hangingNimbus struct {
	optimizer.Nimbus
	rebalanced chan string
}

func (n hangingNimbus) Status(ctx context.Context, id string) (string, error) {
	if id == "stuck" {
		<-ctx.Done()
	}
	return nimbusclient.Active, ctx.Err()
}

func (n hangingNimbus) Rebalance(_ context.Context, name string, _ nimbusclient.Resize) error {
	n.rebalanced <- name
	return nil
}

func TestCallThatHangsHoldsUpNoOtherAction(t *testing.T) {
	nimbus, options := hangingNimbus{rebalanced: make(chan string, 1)}, optionsWith(idp.Strategy{})
	options.Connect = func(string) (optimizer.Nimbus, error) { return nimbus, nil }
	request, resizes := requestFor(), []any{}
	for i, name := range []string{"stuck", "free"} {
		topology := ct.Chain(name, 1, 1)
		ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 1)
		topology.Workers = []scheduler.Worker{ct.Worker("n0", i, 1, 2)}
		request.Topologies = append(request.Topologies, topology)
		resizes = append(resizes, fmt.Sprintf(`{"action_id": "scale-%d", "topology": %q, "name": %[2]q, "approved": true,
			"resize": {"from": {"workers": 1, "executors": {"c0": 1}}, "to": {"workers": 2, "executors": {"c0": 1}}},
			"steps": [{"stage": "ordered", "time": %q}]}`, i, name, time.Now().Format(time.RFC3339)))
	}
	request.Record = fmt.Sprintf(`{"version": 4, "actions": 2, "changes": [%s, %s]}`, resizes...)
	o := optimizer.New(options)
	_, err := o.Plan(request)
	require.NoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { o.Run(ctx) })
	defer running.Wait()
	defer stop()
	select {
	case name := <-nimbus.rebalanced:
		assert.Equal(t, "free", name)
	case <-time.After(20 * time.Second):
		assert.Fail(t, "the second action waits for the first")
	}
}
