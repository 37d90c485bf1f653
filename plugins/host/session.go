package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stormvane/stormvane/plugins/internal/protocol"
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// session is one run of a plugin, from its start to its end. It takes one call at a time.
type session struct {
	*process
	Description
	client     *plugin.Client
	connection *grpc.ClientConn
	encoder    protocol.Encoder
}

var errStopped = errors.New("it was stopped")

// startTimeout is generous, because an interpreter on a busy machine is slow. No round waits that long.
const startTimeout = 20 * time.Second

func launch(ctx context.Context, f file, log *slog.Logger) (*session, error) {
	if f.refusal != "" {
		return nil, refusal{errors.New(f.refusal)}
	}
	loaded, err := f.load()
	if err != nil {
		return nil, err
	}
	defer loaded.close()
	p := &process{image: loaded, ended: make(chan struct{})}
	p.output = newOutput(log, func(cause error) { _ = p.end(cause) })
	s := &session{process: p, client: newClient(p)}

	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it did not start to serve within %s", startTimeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = p.end(context.Cause(ctx)) })()
	if err := s.connect(ctx); err != nil {
		err = p.endUnlessDying(ctx, fmt.Errorf("it did not start to serve: %s", protocol.Sentence(err.Error())))
		s.close()
		return nil, err
	}
	return s, nil
}

func newClient(p *process) *plugin.Client {
	return plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: protocol.Handshake, VersionedPlugins: protocol.Versions(nil), AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv: true, StartTimeout: 2 * startTimeout, Logger: hclog.NewNullLogger(),
		SyncStdout: p.output.stream(false), SyncStderr: p.output.stream(false),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(protocol.WindowBytes), grpc.WithStaticConnWindowSize(protocol.WindowBytes),
		},
		RunnerFunc: func(_ hclog.Logger, command *exec.Cmd, folder string) (runner.Runner, error) {
			p.environment, p.folder = command.Env, folder
			return p, nil
		},
	})
}

func (s *session) connect(ctx context.Context) error {
	connected, err := s.client.Client()
	if err != nil {
		return err
	}
	overGRPC, ok := connected.(*plugin.GRPCClient)
	if !ok {
		return errors.New("it does not speak gRPC")
	}
	const mostBytes = 64 << 10
	s.connection = overGRPC.Conn
	said, err := wire.NewPluginClient(s.connection).Describe(ctx, &wire.DescribeRequest{}, grpc.MaxCallRecvMsgSize(mostBytes))
	s.Description = Description{Summary: protocol.Sentence(said.GetSummary()), Strategy: said.GetStrategy(), Scaler: said.GetScaler()}
	return err
}

// close returns once nothing is left of the session.
func (s *session) close() {
	_ = s.end(errStopped)
	if s.folder == "" {
		return
	}
	<-s.ended
	if s.connection != nil {
		_ = s.connection.Close()
	}
	s.client.Kill()
	_ = os.RemoveAll(s.folder)
}

// place lets the plugin search for so long, and ends it unless it answers within the limit.
func (s *session) place(p *scheduler.Problem, search, limit time.Duration) (scheduler.Placement, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	reply, err := wire.NewStrategyClient(s.connection).Place(ctx, s.encoder.Problem(p, search), grpc.MaxCallRecvMsgSize(protocol.MostPlacementBytes(p)))
	if err = s.blame(ctx, err, limit); err != nil {
		s.encoder.Forget()
		return scheduler.Placement{}, err
	}
	return protocol.DecodePlacement(p, reply)
}

// blame words a call's error, and ends a plugin that cannot be trusted with another call.
func (s *session) blame(ctx context.Context, err error, limit time.Duration) error {
	switch code := status.Code(err); {
	case s.failure() != nil || err == nil:
		return s.failure()
	case code == codes.DeadlineExceeded || ctx.Err() != nil:
		return s.end(fmt.Errorf("it did not answer within %s, and was killed", limit.Round(time.Millisecond)))
	case code == codes.Unavailable || code == codes.Canceled:
		return s.endUnlessDying(ctx, errors.New("it dropped the connection, and was killed"))
	case code == codes.ResourceExhausted:
		return errors.New("the problem was too large for its gRPC server, or its answer larger than any valid one")
	default:
		return fmt.Errorf("it failed: %s", protocol.Sentence(status.Convert(err).Message()))
	}
}
