package host

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// timeout is never waited out by a test that passes.
const timeout = time.Minute

// rig is a running host whose plugins are not restarted, unless the test gives it a policy.
type rig struct {
	*Host
	t   *testing.T
	dir string

	logMutex sync.Mutex
	logged   bytes.Buffer
}

func newRig(t *testing.T, policies ...policy) *rig {
	r := &rig{t: t, dir: plugintest.Dir(t)}
	r.Host = New(Folder{Path: r.dir, Reserved: []string{flow.Name}, Log: slog.New(slog.NewTextHandler(r, nil))})
	r.policy = append(policies, policy{firstDelay: time.Hour, strikes: 5, benchTime: time.Hour})[0]
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	return r
}

func (r *rig) Write(content []byte) (int, error) {
	r.logMutex.Lock()
	defer r.logMutex.Unlock()
	return r.logged.Write(content)
}

func (r *rig) log() string {
	r.logMutex.Lock()
	defer r.logMutex.Unlock()
	return r.logged.String()
}

func (r *rig) install(name string) string {
	return plugintest.Install(r.t, plugintest.Misbehaving, r.dir, name)
}

func (r *rig) await(name string, done func(Status) bool) (status Status) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		r.Refresh(timeout)
		p := r.plugin(name)
		if p != nil {
			status = p.status()
		}
		return p != nil && done(status)
	}, timeout, 5*time.Millisecond)
	return status
}

func (r *rig) awaitState(name string, state State) Status {
	r.t.Helper()
	return r.await(name, func(s Status) bool { return s.State == state })
}

func (r *rig) awaitGone(pids []int) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return !slices.ContainsFunc(pids, plugintest.Alive) }, timeout, 5*time.Millisecond)
}

func cluster(strategy string, topologies ...string) *scheduler.Snapshot {
	s := ct.Cluster(3*len(topologies), 2)
	s.Settings = scheduler.Settings{Strategy: strategy, Evaluations: 100}
	for _, name := range topologies {
		s.Topologies = append(s.Topologies, ct.Chain(name, 3, 4, 5))
	}
	return s
}

// round gives a round so much time, and requires a valid plan that places everything.
func (r *rig) round(s *scheduler.Snapshot, whole time.Duration) *scheduler.Plan {
	r.t.Helper()
	began := time.Now()
	strategies := r.Strategies(began, began.Add(whole))
	strategies[flow.Name] = flow.Strategy{}
	plan, err := scheduler.Round{Strategies: strategies, Default: flow.Name}.Run(s)
	require.NoError(r.t, err)
	require.NoError(r.t, scheduler.Check(s, plan))
	for _, d := range plan.Decisions {
		require.Zero(r.t, d.Waiting)
	}
	return plan
}

// place returns who placed a topology that asked for the strategy, and why.
func (r *rig) place(strategy string) (by, reasons string) {
	r.t.Helper()
	d := r.round(cluster(strategy, "t"), 4*timeout).Decisions[0]
	return d.Strategy, strings.Join(d.Reasons, "\n")
}
