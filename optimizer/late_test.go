package optimizer_test

import (
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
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

func TestRoundThatEndsLateDoesNotReplaceANewerOne(t *testing.T) {
	strategy := slowStrategy{entered: make(chan struct{}), letGo: make(chan struct{})}
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{"only": strategy}, Default: "only"}
	o := optimizer.New(optimizer.Options{Round: round, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	var late sync.WaitGroup
	late.Go(func() { _, _ = o.Plan(requestFor(ct.Chain("late", 1, 1))) })
	<-strategy.entered
	_, err := o.Plan(requestFor(ct.Chain("newer", 1, 1)))
	require.NoError(t, err)
	close(strategy.letGo)
	late.Wait()

	response := sim.Send(t, o.Handler(world.Token), http.MethodGet, "/api/v1/topologies/newer", nil)
	assert.Equal(t, http.StatusOK, response.Code, response.Body.String())
}

func requestFor(topologies ...scheduler.Topology) *exchange.Request {
	return &exchange.Request{
		Nimbus: "nimbus:6627", Supervisors: ct.Cluster(2, 2).Supervisors, Topologies: slices.Clone(topologies),
		Deadline: time.Now().Add(time.Minute),
	}
}
