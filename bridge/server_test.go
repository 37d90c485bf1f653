package bridge

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"math"
	"net"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/daemon/relay"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type plannerFunc func(*exchange.Request) (exchange.Reply, error)

func (f plannerFunc) Plan(r *exchange.Request) (exchange.Reply, error) { return f(r) }

func (plannerFunc) StandBy(string) {}

func (plannerFunc) Stored(string) {}

var quiet = slog.New(slog.DiscardHandler)

func realPlanner() Planner {
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{idp.Name: idp.Strategy{}}, Default: idp.Name}
	return optimizer.New(optimizer.Options{Round: round, Now: time.Now, Log: quiet})
}

// serve returns a function that opens a connection to a new server.
func serve(t *testing.T, planner Planner) func() net.Conn {
	return serveWith(t, (&Server{Token: "secret", Planner: planner, Lines: relay.NewLines(), Log: quiet}).Serve)
}

func serveWith(t *testing.T, serve func(context.Context, net.Listener)) func() net.Conn {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		serve(t.Context(), listener)
	}()
	t.Cleanup(func() { <-ended })
	return func() net.Conn {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		// Far below the server's idle timeout: an answer must not wait for that.
		require.NoError(t, conn.SetDeadline(time.Now().Add(15*time.Second)))
		return conn
	}
}

func client(conn net.Conn) *wire.OptimizerClient {
	p := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), nil), nil)
	return wire.NewOptimizerClient(thrift.NewTStandardClient(p, p))
}

func welcomed(t *testing.T, conn net.Conn) *wire.OptimizerClient {
	c := client(conn)
	_, err := c.Hello(t.Context(), wire.VERSION, "secret", "test")
	require.NoError(t, err)
	return c
}

func smallRound() *wire.Round {
	return &wire.Round{
		WaitMillis:  5000,
		Supervisors: []*wire.Supervisor{{ID: "n0", Ports: []int32{6700}, CpuPercent: 400, MemoryMb: 4096}},
		Topologies: []*wire.Topology{{ID: "t", RequestedWorkers: 1, Components: []*wire.Component{{
			ID: "spout", Kind: wire.Kind_SPOUT, Executors: wire.Executors{0, 0, 0, 1, 0, 0, 0, 2}, Request: &wire.Request{CpuPercent: 10},
		}}}},
	}
}

func requireServing(t *testing.T, dial func() net.Conn) {
	plan, err := welcomed(t, dial()).Schedule(t.Context(), smallRound())
	require.NoError(t, err)
	want := &wire.Worker{Supervisor: "n0", Port: 6700, Executors: wire.Executors{0, 0, 0, 1, 0, 0, 0, 2}}
	require.Equal(t, []*wire.Worker{want}, plan.Decisions[0].Start)
}

func TestRecordIsStaleOnlyIfTheShimSaysSo(t *testing.T) {
	assert.False(t, requestFrom(&wire.Round{}, time.Now()).RecordStale)
	assert.True(t, requestFrom(&wire.Round{RecordStale: new(true)}, time.Now()).RecordStale)
}

func TestStrangersAndUnknownVersionsAreRefused(t *testing.T) {
	dial := serve(t, realPlanner())
	_, err := client(dial()).Hello(t.Context(), wire.VERSION, "guess", "test")
	require.ErrorContains(t, err, "wrong token")
	_, err = client(dial()).Schedule(t.Context(), smallRound())
	require.ErrorContains(t, err, "not authenticated")
	_, err = client(dial()).Hello(t.Context(), wire.VERSION+1, "secret", "test")
	require.ErrorContains(t, err, "install the binary that came with the jar")
	requireServing(t, dial)
}

func frame(size uint32, body string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, size), body...)
}

func TestBadFramesGetAnErrorAndTheServerGoesOn(t *testing.T) {
	hugeList := "\x80\x01\x00\x01\x00\x00\x00\x08schedule\x00\x00\x00\x01\x0c\x00\x01\x0f\x00\x02\x0c\x00\xff\xff\xff"
	dial := serve(t, realPlanner())
	for name, c := range map[string]struct {
		hello bool
		bytes []byte
		want  string
	}{
		"HTTP":                      {false, []byte("GET "), "starts with a framed hello"},
		"large before hello":        {false, frame(maxHelloBytes+1, ""), "at most 4096 bytes"},
		"stalled before hello":      {false, frame(10, "abc"), "broke off"},
		"silent":                    {false, nil, "timeout"},
		"garbage":                   {false, frame(4, "junk"), "malformed request"},
		"empty":                     {true, frame(0, ""), "malformed request"},
		"oversized":                 {true, frame(MaxRequestBytes+1, ""), "over the limit of 67108864"},
		"list larger than it looks": {true, frame(uint32(len(hugeList)), hugeList), "malformed request"},
	} {
		t.Run(name, func(t *testing.T) {
			conn := dial()
			if c.hello {
				welcomed(t, conn)
			}
			_, err := conn.Write(c.bytes)
			require.NoError(t, err)
			answer, err := io.ReadAll(conn)
			require.NoError(t, err)
			assert.Contains(t, string(answer), c.want)
			requireServing(t, dial)
		})
	}
}

func TestAGuaranteeKeepsItsGenericResources(t *testing.T) {
	seen := make(chan *exchange.Request, 1)
	dial := serve(t, plannerFunc(func(r *exchange.Request) (exchange.Reply, error) {
		seen <- r
		return realPlanner().Plan(r)
	}))
	round := smallRound()
	round.Guarantees = map[string]*wire.Guarantee{"ann": {Generic: map[string]float64{"fpga": 2, "absurd": -1}}}
	_, err := welcomed(t, dial()).Schedule(t.Context(), round)
	require.NoError(t, err)
	require.Equal(t, map[string]float64{"fpga": 2}, (<-seen).Guarantees["ann"].Generic)
}

func TestPlannerThatFailsOrPanicsCostsOneRound(t *testing.T) {
	dial := serve(t, plannerFunc(func(r *exchange.Request) (exchange.Reply, error) {
		switch r.Settings["do"] {
		case "panic":
			panic("oops")
		case "fail":
			return exchange.Reply{}, errors.New("oops")
		}
		return realPlanner().Plan(r)
	}))
	for _, do := range []string{"panic", "fail"} {
		_, err := welcomed(t, dial()).Schedule(t.Context(), &wire.Round{Settings: map[string]string{"do": do}})
		require.ErrorContains(t, err, "oops")
		requireServing(t, dial)
	}
}

func TestOneOwnersAbsurdRequestShowsOnlyInThatStatus(t *testing.T) {
	round := smallRound()
	round.Topologies[0].Components[0].Request = &wire.Request{CpuPercent: -1, OnHeapMb: math.NaN()}
	plan, err := welcomed(t, serve(t, realPlanner())()).Schedule(t.Context(), round)
	require.NoError(t, err)
	assert.Len(t, plan.Decisions[0].Start, 1)
	assert.Contains(t, plan.Decisions[0].Status, "absurd resource request of spout")
}

func FuzzRequestNeverPanics(f *testing.F) {
	ctx := context.Background()
	seed, err := framed(func(out thrift.TProtocol) error {
		return errors.Join(out.WriteMessageBegin(ctx, "schedule", thrift.CALL, 1), (&wire.OptimizerScheduleArgs{Round: smallRound()}).Write(ctx, out))
	})
	require.NoError(f, err)
	f.Add(seed[frameHeaderBytes:])
	conn, other := net.Pipe()
	f.Cleanup(func() { _ = other.Close() })
	f.Fuzz(func(t *testing.T, request []byte) {
		s := &roundCalls{
			server:  &Server{Token: "secret", Planner: realPlanner(), Lines: relay.NewLines(), Log: quiet},
			session: session{conn: conn, limits: roundLimits, log: quiet, refused: func(string) {}, welcomed: true},
		}
		if _, err := s.process(ctx, wire.NewOptimizerProcessor(s), request); err != nil {
			require.ErrorContains(t, err, "malformed request")
		}
	})
}
