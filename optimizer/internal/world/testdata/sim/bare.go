package sim

import (
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

// Round has a quick strategy as its default, and one that searches.
var Round = scheduler.Round{
	Strategies: map[string]scheduler.Strategy{idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}}, Default: idp.Name,
}

// Bare is an optimizer without a cluster, for tests that write each request themselves.
type Bare struct {
	*optimizer.Optimizer
	Client
	now time.Time
}

// NewBare has a data folder, and a clock that advances a millisecond with each look.
func NewBare(t *testing.T) *Bare {
	b := &Bare{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	look := func() time.Time {
		b.now = b.now.Add(time.Millisecond)
		return b.now
	}
	b.Optimizer = optimizer.New(optimizer.Options{
		Round: Round, Now: look, Log: slog.New(slog.DiscardHandler), DataDir: t.TempDir(),
	})
	b.Client = Client{T: t, handler: func() http.Handler { return b.Handler(world.Token) }}
	return b
}

// Ask runs a round on the cluster, with the rest of the request, and a deadline that is 20 looks away.
func (b *Bare) Ask(cluster *scheduler.Snapshot, request exchange.Request) exchange.Reply {
	request.Supervisors, request.Topologies = slices.Clone(cluster.Supervisors), slices.Clone(cluster.Topologies)
	request.Deadline = b.now.Add(20 * time.Millisecond)
	reply, err := b.Plan(&request)
	require.NoError(b.T, err)
	return reply
}

// Unplaced is a cluster of three supervisors with t, which has no workers yet.
func Unplaced() *scheduler.Snapshot {
	cluster := ct.Cluster(3, 2)
	cluster.Topologies = []scheduler.Topology{ct.Chain("t", 3, 4, 20)}
	return cluster
}
