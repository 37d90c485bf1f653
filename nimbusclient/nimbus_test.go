package nimbusclient

import (
	"context"
	"crypto/tls"
	"fmt"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/testkit/testcert"
	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// listen serves each connection until the test ends.
func listen(t *testing.T, serve func(net.Conn)) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer func() { _ = conn.Close() }()
				serve(conn)
			}()
		}
	}()
	return listener
}

type fakeNimbus struct {
	net.Listener
	leader    atomic.Pointer[wire.NimbusSummary]
	peers     int
	executors []*wire.ExecutorSummary
}

func newFake(t *testing.T, peers int, executors ...*wire.ExecutorSummary) *fakeNimbus {
	n := &fakeNimbus{peers: peers, executors: executors}
	n.Listener = listen(t, func(conn net.Conn) {
		limits := &thrift.TConfiguration{MaxFrameSize: maxReplyBytes}
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), limits), limits)
		for more := true; more; {
			more, _ = wire.NewNimbusProcessor(n).Process(context.Background(), protocol, protocol)
		}
	})
	n.follow(n)
	return n
}

func (n *fakeNimbus) follow(leader *fakeNimbus) {
	n.leader.Store(&wire.NimbusSummary{Host: "127.0.0.1", Port: int32(leader.Addr().(*net.TCPAddr).Port), IsLeader: true})
}

func (n *fakeNimbus) GetLeader(context.Context) (*wire.NimbusSummary, error) {
	return n.leader.Load(), nil
}

func (n *fakeNimbus) GetNimbusConf(context.Context) (string, error) { return `{"of":"nimbus"}`, nil }

func (n *fakeNimbus) GetTopologyConf(_ context.Context, id string) (string, error) {
	if id != "t" {
		return "", &wire.NotAliveException{}
	}
	return `{"of":["t"]}`, nil
}

func (n *fakeNimbus) GetClusterInfo(context.Context) (*wire.ClusterSummary, error) {
	summary := &wire.ClusterSummary{Nimbuses: []*wire.NimbusSummary{n.leader.Load()}, Topologies: []*wire.TopologySummary{{Name: n.Addr().String()}}}
	for range n.peers {
		summary.Nimbuses = append(summary.Nimbuses, &wire.NimbusSummary{})
	}
	return summary, nil
}

func (n *fakeNimbus) GetTopologyInfoWithOpts(_ context.Context, id string, _ *wire.GetInfoOptions) (*wire.TopologyInfo, error) {
	switch id {
	case "gone":
		return nil, &wire.NotAliveException{}
	case "secret":
		return nil, &wire.AuthorizationException{Msg: "ask the owner"}
	default:
		return &wire.TopologyInfo{Executors: n.executors}, nil
	}
}

func connect(t *testing.T, seeds ...net.Listener) *Nimbus {
	var options NimbusOptions
	for _, seed := range seeds {
		options.Seeds = append(options.Seeds, seed.Addr().String())
	}
	n, err := NewNimbus(options)
	require.NoError(t, err)
	return n
}

func answeredBy(t *testing.T, n *Nimbus) string {
	cluster, err := n.Cluster(t.Context())
	require.NoError(t, err)
	return cluster.Topologies[0].Name
}

func TestCallsFollowTheLeaderThroughAFailover(t *testing.T) {
	dead, first, second := newFake(t, 1), newFake(t, 1), newFake(t, 1)
	second.follow(first)
	n := connect(t, dead, second)
	require.NoError(t, dead.Close())
	assert.Equal(t, first.Addr().String(), answeredBy(t, n))

	require.NoError(t, first.Close())
	_, err := n.Cluster(t.Context())
	require.ErrorContains(t, err, "names another as the leader, but cannot connect")
	second.follow(second)
	assert.Equal(t, second.Addr().String(), answeredBy(t, n))
}

func TestLoneNimbusIsReadWhateverItCallsItself(t *testing.T) {
	tunnelled, elsewhere := newFake(t, 0), newFake(t, 0)
	tunnelled.follow(elsewhere)
	assert.Equal(t, tunnelled.Addr().String(), answeredBy(t, connect(t, tunnelled)))
}

func bolt(host string, uptime int32, executed int64, millis float64) *wire.ExecutorSummary {
	input := func(stream string) *wire.GlobalStreamId {
		return &wire.GlobalStreamId{ComponentId: "spout", StreamId: stream}
	}
	return &wire.ExecutorSummary{ComponentID: "bolt", Host: host, UptimeSecs: uptime, Stats: &wire.ExecutorStats{
		Emitted: map[string]map[string]int64{recent: {"default": 2 * executed, "__ack_ack": 999}, ":all-time": {"default": 1e9}},
		Specific: &wire.ExecutorSpecificStats{Bolt: &wire.BoltStats{
			Executed:     map[string]map[*wire.GlobalStreamId]int64{recent: {input("default"): executed, input("__tick"): 999}},
			ExecuteMsAvg: map[string]map[*wire.GlobalStreamId]float64{recent: {input("default"): millis, input("idle"): math.NaN()}},
		}},
	}}
}

func TestEachExecutorCountsForItsOwnUptimeAndSilenceIsUnknown(t *testing.T) {
	silent := func(component string) *wire.ExecutorSummary { return &wire.ExecutorSummary{ComponentID: component} }
	fake := newFake(t, 0, bolt("old", 7200, 6000, 10), bolt("restarted", 100, 1000, 130), silent("bolt"), silent("spout"), silent("__acker"))
	components, err := connect(t, fake).Components(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, []Component{{ID: "bolt", Executors: 3, Activity: &Activity{
		Partial: true, EmitRate: 40, ExecuteRate: 20, LatencyMillis: 190_000.0 / 7000, MaxCapacity: 1.3, BusiestHost: "restarted",
	}}, {ID: "spout", Executors: 1}}, components)
}

func TestReplyAboveThriftsDefaultLimitIsRead(t *testing.T) {
	var executors []*wire.ExecutorSummary
	for range 2000 {
		executors = append(executors, bolt(strings.Repeat("h", 10_000), 600, 600, 1))
	}
	components, err := connect(t, newFake(t, 0, executors...)).Components(t.Context(), "t")
	require.NoError(t, err)
	assert.InDelta(t, 2000, components[0].Activity.ExecuteRate, 1e-6)
}

func TestTLSPortIsUnframed(t *testing.T) {
	pair, err := tls.LoadX509KeyPair(testcert.Write(t))
	require.NoError(t, err)
	fake := newFake(t, 0)
	n := connect(t, listen(t, func(conn net.Conn) {
		secure := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert})
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(secure), nil)
		for more := true; more; {
			more, _ = wire.NewNimbusProcessor(fake).Process(context.Background(), protocol, protocol)
		}
	}))
	n.options.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, InsecureSkipVerify: true}
	assert.Equal(t, fake.Addr().String(), answeredBy(t, n))
}

func TestRefusalsAreNamed(t *testing.T) {
	n := connect(t, newFake(t, 0))
	_, err := n.Components(t.Context(), "gone")
	require.ErrorIs(t, err, ErrNoTopology)
	_, err = n.Components(t.Context(), "secret")
	require.ErrorContains(t, err, "does not allow this: ask the owner")
}

func TestWhatElseAnswersIsNamed(t *testing.T) {
	for reply, want := range map[string]string{
		"": "failed", "\x15\x03\x03\x00\x02\x02\x0a": "expects TLS", "HTTP/1.1 400 Bad": "speaks HTTP",
		"\x00\x00\x00\x04junk": "failed",
	} {
		_, err := connect(t, listen(t, func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 100))
			_, _ = fmt.Fprint(conn, reply)
		})).Cluster(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestSilentNimbusCostsOnlyTheTimeoutOrTheContext(t *testing.T) {
	silent := listen(t, func(net.Conn) { <-t.Context().Done() })
	n := connect(t, silent)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := n.Cluster(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	n.options.Timeout = 200 * time.Millisecond
	_, err = n.Cluster(t.Context())
	require.ErrorContains(t, err, "did not answer within 200ms")
}

func TestSeedsGetTheDefaultPortAndBadOnesAreNamed(t *testing.T) {
	n, err := NewNimbus(NimbusOptions{Seeds: []string{"a", " b:1", "::1", "[::1]:2"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"a:6627", "b:1", "[::1]:6627", "[::1]:2"}, n.options.Seeds)
	for _, seed := range []string{"", "a:port", "http://a:8080"} {
		_, err = NewNimbus(NimbusOptions{Seeds: []string{seed}})
		assert.ErrorContains(t, err, "is not HOST or HOST:PORT", seed)
	}
}
