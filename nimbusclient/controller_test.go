package nimbusclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// fakeControl runs one topology, with the name t and the id t-1. Calls that it lacks, such as getLeader, end the test.
type fakeControl struct {
	wire.Control
	sync.Mutex
	statuses         map[string]string
	conf, nimbusConf string
	graph            *wire.StormTopology
	blobs            map[string][]byte
	announced        []string
	download         io.Reader
	chunkTime        time.Duration
	// refusal answers every change.
	refusal error

	rebalances []*wire.RebalanceOptions
	kills      []*wire.KillOptions
	submitted  []submission
}

type submission struct {
	jar, conf string
	graph     *wire.StormTopology
	status    wire.TopologyInitialStatus
}

// lockedReplies holds the fake's lock while it serves a call, so that a test sees what the call did.
type lockedReplies struct {
	thrift.TProtocol
	fake *fakeControl
}

func (p lockedReplies) ReadMessageEnd(ctx context.Context) error {
	p.fake.Lock()
	return p.TProtocol.ReadMessageEnd(ctx)
}

func (p lockedReplies) Flush(ctx context.Context) error {
	p.fake.Unlock()
	return p.TProtocol.Flush(ctx)
}

func newControl(t *testing.T) (*fakeControl, *Controller) {
	f := &fakeControl{
		statuses: map[string]string{"t": Active}, conf: "{}", nimbusConf: "{}", graph: plainGraph(),
		blobs: map[string][]byte{"t-1-stormjar.jar": []byte("code")},
	}
	listener := listen(t, func(conn net.Conn) {
		limits := &thrift.TConfiguration{}
		protocol := lockedReplies{thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), limits), nil), f}
		for more := true; more; {
			more, _ = wire.NewControlProcessor(f).Process(context.Background(), protocol, protocol)
		}
	})
	controller, err := NewController(listener.Addr().String(), 0)
	require.NoError(t, err)
	return f, controller
}

func (f *fakeControl) GetTopologySummary(ctx context.Context, id string) (*wire.TopologySummary, error) {
	return f.GetTopologySummaryByName(ctx, map[string]string{"t-1": "t"}[id])
}

func (f *fakeControl) GetTopologySummaryByName(_ context.Context, name string) (*wire.TopologySummary, error) {
	if f.statuses[name] == "" {
		return nil, &wire.NotAliveException{}
	}
	return &wire.TopologySummary{Status: f.statuses[name], NumWorkers: 7}, nil
}

func (f *fakeControl) GetNimbusConf(context.Context) (string, error) { return f.nimbusConf, nil }

func (f *fakeControl) GetTopologyConf(context.Context, string) (string, error) { return f.conf, nil }

func (f *fakeControl) GetUserTopology(context.Context, string) (*wire.StormTopology, error) {
	return f.graph, nil
}

func (f *fakeControl) Rebalance(_ context.Context, _ string, options *wire.RebalanceOptions) error {
	f.rebalances = append(f.rebalances, options)
	return f.refusal
}

func (f *fakeControl) KillTopologyWithOpts(_ context.Context, _ string, options *wire.KillOptions) error {
	f.kills = append(f.kills, options)
	return f.refusal
}

func (f *fakeControl) SubmitTopologyWithOpts(_ context.Context, name, jar, conf string, graph *wire.StormTopology, o *wire.SubmitOptions) error {
	if f.refusal == nil {
		f.statuses[name], f.submitted = Inactive, append(f.submitted, submission{jar, conf, graph, o.InitialStatus})
	}
	return f.refusal
}

func (f *fakeControl) BeginFileUpload(context.Context) (string, error) { return "inbox", nil }

func (f *fakeControl) UploadChunk(ctx context.Context, location string, chunk []byte) error {
	return f.UploadBlobChunk(ctx, location, chunk)
}

func (f *fakeControl) FinishFileUpload(context.Context, string) error { return nil }

func (f *fakeControl) GetBlobMeta(_ context.Context, key string) (*wire.ReadableBlobMeta, error) {
	if f.blobs[key] == nil {
		return nil, &wire.KeyNotFoundException{}
	}
	return &wire.ReadableBlobMeta{Settable: &wire.SettableBlobMeta{}}, nil
}

func (f *fakeControl) BeginBlobDownload(_ context.Context, key string) (*wire.BeginDownloadResult_, error) {
	f.download = bytes.NewReader(f.blobs[key])
	return &wire.BeginDownloadResult_{DataSize: new(int64(len(f.blobs[key])))}, nil
}

func (f *fakeControl) DownloadBlobChunk(context.Context, string) ([]byte, error) {
	time.Sleep(f.chunkTime)
	return io.ReadAll(io.LimitReader(f.download, 2<<20))
}

func (f *fakeControl) BeginCreateBlob(_ context.Context, key string, _ *wire.SettableBlobMeta) (string, error) {
	return key, nil
}

func (f *fakeControl) UploadBlobChunk(_ context.Context, key string, chunk []byte) error {
	if len(chunk) >= 1<<20 {
		return errors.New("it is above nimbus.thrift.max_buffer_size")
	}
	f.blobs[key] = append(f.blobs[key], chunk...)
	return nil
}

func (f *fakeControl) FinishBlobUpload(context.Context, string) error { return nil }

func (f *fakeControl) CreateStateInZookeeper(_ context.Context, key string) error {
	f.announced = append(f.announced, key)
	return nil
}

func (f *fakeControl) DeleteBlob(_ context.Context, key string) error {
	delete(f.blobs, key)
	return nil
}

func TestRebalanceSendsOnlyWhatChanges(t *testing.T) {
	f, controller := newControl(t)
	require.NoError(t, controller.Rebalance(t.Context(), "t", Resize{Executors: map[string]int{"bolt": 3, "spout": 0}}))
	require.NoError(t, controller.Rebalance(t.Context(), "t", Resize{Workers: 2, MaxSpoutPending: 50}))
	tuned := Resize{Conf: map[string]string{"a": "null", "b": "5.0E-4"}, OnHeapMB: map[string]float64{"bolt": 256}}
	require.NoError(t, controller.Rebalance(t.Context(), "t", tuned))
	require.ErrorContains(t, controller.Rebalance(t.Context(), "t",
		Resize{Conf: map[string]string{"a": "{"}}), "not JSON")
	assert.Equal(t, []*wire.RebalanceOptions{
		{NumExecutors: map[string]int32{"bolt": 3}},
		{NumWorkers: new(int32(2)), TopologyConfOverrides: new(`{"topology.max.spout.pending":50}`)},
		{
			TopologyConfOverrides:      new(`{"a":null,"b":5.0E-4}`),
			TopologyResourcesOverrides: map[string]map[string]float64{"bolt": {"onheap.memory.mb": 256}},
		},
	}, f.rebalances)
}

func TestKillLeavesTheWaitToStormOnlyToDrain(t *testing.T) {
	f, controller := newControl(t)
	require.NoError(t, errors.Join(controller.Kill(t.Context(), "t", true), controller.Kill(t.Context(), "t", false)))
	assert.Equal(t, []*wire.KillOptions{{}, {WaitSecs: new(int32(0))}}, f.kills)
}

func TestRefusedChangeIsExplainedAndNotRepeated(t *testing.T) {
	for want, c := range map[string]struct {
		status  string
		refusal error
	}{
		"cannot rebalance t: a rebalance is under way": {Rebalancing, errors.New("no transition")},
		"no such topology runs: it was killed":         {Killed, errors.New("no transition")},
		"while no Nimbus leads":                        {Active, errors.New("not a leader")},
		"no such topology runs: t":                     {"", &wire.NotAliveException{}},
		"cannot rebalance t: Invalid component x":      {Active, &wire.InvalidTopologyException{Msg: "Invalid component x"}},
	} {
		f, controller := newControl(t)
		f.statuses["t"], f.refusal = c.status, c.refusal
		require.ErrorContains(t, controller.Rebalance(t.Context(), "t", Resize{Workers: 1}), want)
		assert.Len(t, f.rebalances, 1)
	}
}

func TestStatusOfATopologyThatIsGoneIsErrNoTopology(t *testing.T) {
	_, controller := newControl(t)
	status, err := controller.Status(t.Context(), "t-1")
	require.NoError(t, err)
	assert.Equal(t, Active, status)
	_, err = controller.Status(t.Context(), "t-0")
	require.ErrorIs(t, err, ErrNoTopology)
}
