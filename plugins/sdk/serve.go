package sdk

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/stormvane/stormvane/plugins/internal/protocol"
	"github.com/stormvane/stormvane/plugins/internal/wire"
)

// Serve answers the optimizer, one call at a time, until that ends the process. What the plugin prints goes to the optimizer's log.
func Serve(p Plugin) {
	if cookie := protocol.Handshake; os.Getenv(cookie.MagicCookieKey) != cookie.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This is a plugin, which Stormvane starts. Try it with: stormvane plugin check %s\n", os.Args[0])
		os.Exit(1)
	}
	// A plugin keeps next to nothing, so Go would collect garbage several times in each call. Pages that nothing touches take no memory.
	const leastLiveBytes = 32 << 20
	defer runtime.KeepAlive(make([]byte, leastLiveBytes))
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: protocol.Handshake,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		VersionedPlugins: protocol.Versions(func(server *grpc.Server) {
			wire.RegisterPluginServer(server, describer{plugin: p})
			if p.Strategy != nil {
				wire.RegisterStrategyServer(server, &placer{strategy: p.Strategy})
			}
			if p.Scaler != nil {
				wire.RegisterScalerServer(server, sizer{scaler: p.Scaler})
			}
		}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(math.MaxInt32), grpc.NumStreamWorkers(streamWorkers),
				grpc.StaticStreamWindowSize(protocol.WindowBytes), grpc.StaticConnWindowSize(protocol.WindowBytes))...)
		},
	})
}

// streamWorkers keep the stacks that searches have grown. go-plugin's own streams occupy two.
const streamWorkers = 3

type describer struct {
	wire.UnimplementedPluginServer
	plugin Plugin
}

func (d describer) Describe(context.Context, *wire.DescribeRequest) (*wire.Description, error) {
	return &wire.Description{Summary: protocol.Sentence(d.plugin.Summary), Strategy: d.plugin.Strategy != nil, Scaler: d.plugin.Scaler != nil}, nil
}

type placer struct {
	wire.UnimplementedStrategyServer
	strategy Strategy
	mutex    sync.Mutex
	decoder  protocol.Decoder
}

func (s *placer) Place(_ context.Context, request *wire.Problem) (reply *wire.Placement, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer survive(&err)
	p, err := s.decoder.Problem(request)
	if err != nil {
		return nil, err
	}
	placement, err := s.strategy.Place(p)
	return protocol.EncodePlacement(p, placement, err)
}

type sizer struct {
	wire.UnimplementedScalerServer
	scaler Scaler
}

func (s sizer) Scale(_ context.Context, request *wire.Sizing) (reply *wire.Scaling, err error) {
	defer survive(&err)
	answer, err := s.scaler.Scale(protocol.DecodeSizing(request))
	return protocol.EncodeScaling(answer), err
}

// survive turns a panic over one topology into an error, so that the plugin goes on serving the others.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
		fmt.Fprintf(os.Stderr, "%v\n%s", *err, debug.Stack())
	}
}
