package action_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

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
	nimbus := hangingNimbus{rebalanced: make(chan string, 1)}
	options := optimizer.Options{Round: sim.Round, Now: time.Now, Log: slog.New(slog.DiscardHandler)}
	options.Connect = func(string) (optimizer.Nimbus, error) { return nimbus, nil }
	request := &exchange.Request{
		Nimbus: "nimbus:6627", Supervisors: ct.Cluster(2, 2).Supervisors, Deadline: time.Now().Add(time.Minute),
	}
	var resizes []any
	for i, name := range []string{"stuck", "free"} {
		topology := ct.Chain(name, 1, 1)
		ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 1)
		topology.Workers = []scheduler.Worker{ct.Worker("n0", i, 1, 2)}
		request.Topologies = append(request.Topologies, topology)
		resizes = append(resizes, fmt.Sprintf(`{"action_id": "scale-%d", "topology": %q, "name": %[2]q,
			"approved": true,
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
