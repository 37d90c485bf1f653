//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

func (h *harness) awaitRuntime(name, what string, holds func(of func(component string) scheduler.RuntimeLoad) bool) api.Explanation {
	h.t.Helper()
	var e api.Explanation
	h.await(name+": "+what, func() (err error) {
		if e, err = h.Explain(h.t.Context(), name); err != nil || e.Observation == nil {
			return errors.Join(errors.New("it is not measured"), err)
		}
		seen := map[string]scheduler.RuntimeLoad{}
		for _, c := range e.Observation.Components {
			if c.Runtime != nil {
				seen[c.ID] = *c.Runtime
			}
		}
		if !holds(func(component string) scheduler.RuntimeLoad { return seen[component] }) {
			return fmt.Errorf("at %.0f tuples a second, its wrappers have %+v", e.Observation.Rate, seen)
		}
		return nil
	})
	return e
}

func (h *harness) signalWorkerOf(r running, component string, signal syscall.Signal) {
	h.t.Helper()
	for slot, executors := range r.Workers {
		for _, id := range executors {
			if _, port, _ := strings.Cut(slot, ":"); id == component {
				require.NoError(h.t, syscall.Kill(h.WorkerPIDs(r.ID)[port], signal))
				return
			}
		}
	}
	require.FailNow(h.t, "no worker has "+component)
}

func TestFullSignalsClimbAcrossWorkersAndEndWithTheirWorker(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(1, 2), Conf: quickScaling + "stormvane.packing: resources\n"})
	require.NoError(t, h.LinkLibraries())
	conf := lab.Set(lab.Set(lab.Set(nil, "lab.wrapped", "yes"), "topology.workers", 2), "topology.acker.executors", 1)
	conf["topology.ras.constraints"] = []byte(`[["slow", "fork"], ["slow", "numbers"]]`)
	h.submitWorkload(lab.Submission{Name: "fork", Workload: "RuntimeFork", Rate: 1000, BlockMillis: map[string]int{"slow": 5}, Conf: conf})
	placed := h.awaitRunning("fork")
	require.Len(t, placed.Workers, 2)

	e := h.awaitRuntime("fork", "the signal to reach the spout", func(of func(string) scheduler.RuntimeLoad) bool {
		return of("slow").Loaded > 0.2 && of("fork").Throttled > 0.5 && of("fork").Loaded > 0.2 && of("numbers").Throttled > 0.5
	})
	assert.Zero(t, e.Observation.Component("fast").Runtime.Throttled)
	h.awaitMeasured("fork", scheduler.FromPlugin, func(e api.Explanation) error {
		if latency := e.Observation.LatencyMillis(); latency == nil || *latency > 1000 || e.Observation.Component("slow").MaxCapacity < 0.8 {
			return fmt.Errorf("it has %+v", e.Observation.Components)
		}
		return nil
	})
	assert.Contains(t, h.awaitOutput("fork is throttled", "explain", "fork"), "for the sake of slow")

	t.Log("a worker that dies while it holds the other back does not hold it for good")
	before := h.WorkerPIDs(placed.ID)
	h.signalWorkerOf(placed, "slow", syscall.SIGKILL)
	h.await("the worker to come back", func() error {
		if now := h.WorkerPIDs(placed.ID); len(now) < 2 || maps.Equal(now, before) {
			return fmt.Errorf("its workers are %v", now)
		}
		return nil
	})
	back := time.Now()
	h.awaitMeasured("fork", scheduler.FromPlugin, func(e api.Explanation) error {
		slow := e.Observation.Component("slow")
		if slow == nil || slow.AgeSecs > time.Since(back).Seconds() || slow.ExecuteRate < 100 {
			return fmt.Errorf("it has %+v", e.Observation.Components)
		}
		return nil
	})
}

func TestFullNoOrderIsLostThroughFaults(t *testing.T) {
	for _, queue := range []string{"in-process", "memcached"} {
		t.Run(queue, func(t *testing.T) { ordersThroughFaults(t, queue == "memcached") })
	}
}

func ordersThroughFaults(t *testing.T, withMemcached bool) {
	const perSecond, capacity = 200, 2 * (1000 + 500)
	ctx := t.Context()
	h := newHarness(t, lab.Options{Nodes: nodes(1, 4), Conf: quickScaling + "stormvane.autoscale: \"off\"\nsupervisor.worker.timeout.secs: 10\n"})
	database, table := h.Database(), "CREATE TABLE prices (id BIGINT PRIMARY KEY, cents BIGINT"
	conf := lab.Set(lab.Set(lab.Set(nil, "lab.name", "shop"), "lab.jdbc", database.URL("shop")), "topology.workers", 2)
	if lab.Set(conf, "topology.message.timeout.secs", 5); withMemcached {
		cache := h.Memcached()
		if cache == nil {
			t.Skip("memcached is not installed")
		}
		require.NoError(t, cache.Start(ctx))
		lab.Set(conf, "lab.memcached", cache.Address)
	} else {
		table += " CHECK (cents <> 1300)"
	}
	require.NoError(t, errors.Join(h.InstallPlugin(ctx), database.Start(ctx), h.StartKafka(ctx, "orders", 2), h.Start(ctx)))
	_, err := h.SQL(database.URL("shop"), table+")")
	require.NoError(t, err)
	h.submitWorkload(lab.Submission{Name: "shop", Workload: "RuntimeOrders", Conf: conf})
	h.Produce(perSecond)
	first := h.awaitRunning("shop")

	t.Log("the store is down, and the source is slowed")
	database.Kill()
	e := h.awaitRuntime("shop", "its queues to wait for the store", func(of func(string) scheduler.RuntimeLoad) bool {
		return of("price").StoreWait > 0.5 && of("orders").Throttled > 0.5
	})
	assert.LessOrEqual(t, e.Observation.Component("price").Runtime.Unstored, int64(capacity))
	for _, w := range e.Observation.Workers {
		assert.True(t, w.LiveHeapMB == nil || *w.LiveHeapMB < 150, "%+v", w)
	}
	h.awaitOutput("wait for the store", "status")

	t.Log("Kafka restarts, and a worker dies")
	h.Broker().Kill()
	h.signalWorkerOf(first, "price", syscall.SIGKILL)
	require.NoError(t, h.Broker().Start(ctx))
	h.await("tuples to time out into the replay topic", func() error {
		if letters, err := h.Letters("shop.orders.replay"); len(letters) == 0 {
			return errors.Join(errors.New("it is empty"), err)
		}
		return nil
	})

	t.Log("another topology takes its place")
	h.Produce(0)
	require.NoError(t, h.Kill("shop"))
	h.submitWorkload(lab.Submission{Name: "shop-sv1", Workload: "RuntimeOrders", Conf: conf})
	h.await("the first's workers to end", func() error {
		if pids := h.WorkerPIDs(first.ID); len(pids) > 0 {
			return fmt.Errorf("%v run", pids)
		}
		return nil
	})
	require.NoError(t, database.Start(ctx))
	if !withMemcached {
		// Its attempts count only while other orders succeed.
		h.Produce(perSecond / 10)
		h.await("the order whose price the table refuses to be given up", func() error {
			dead, err := h.Letters("shop.orders.dead")
			if !slices.Contains(dead, 13) {
				return errors.Join(fmt.Errorf("the dead letters are %v", dead), err)
			}
			return nil
		})
		h.Produce(0)
	}
	sound := func(order int64) bool { return withMemcached || order%100 != 13 }
	h.await("every order to be stored or dead", func() error {
		produced, errProduced := h.Produced()
		stored, errStored := h.SQL(database.URL("shop"), "SELECT id FROM prices")
		dead, errDead := h.Letters("shop.orders.dead")
		// With no input left, the last of the refused orders are still being tried.
		tried, errTried := h.Letters("shop.orders.replay")
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(stored, dead, slices.DeleteFunc(tried, sound)))))
		if err := errors.Join(errProduced, errStored, errDead, errTried); err != nil || int64(len(all)) != produced {
			return errors.Join(fmt.Errorf("of %d, %d are stored and %d dead", produced, len(stored), len(dead)), err)
		}
		t.Logf("of %d orders, %d are stored and %d in the dead-letter topic", produced, len(stored), len(dead))
		assert.Equal(t, !withMemcached, slices.Contains(dead, 13), "the table refuses that order's price")
		assert.False(t, slices.ContainsFunc(dead, sound), "an outage is no fault of a tuple")
		return nil
	})
	h.awaitRuntime("shop-sv1", "nothing to be lost", func(of func(string) scheduler.RuntimeLoad) bool {
		return of("price").Lost+of("price").LossAlarms+of("price").Unstored == 0 && of("orders").Replayed > 0
	})
}
