// Package protocol is what the SDK and the host agree on: the handshake, and plain types as messages.
package protocol

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Version changes only when a plugin of the one before could not be served. The host then goes on speaking both.
const Version = 1

// Handshake keeps a plugin that somebody runs by hand from waiting for a host.
var Handshake = plugin.HandshakeConfig{MagicCookieKey: "STORMVANE_PLUGIN", MagicCookieValue: "1"}

// WindowBytes lets a large cluster's problem through without waiting for gRPC's flow control.
const WindowBytes = 4 << 20

// Versions is for go-plugin. On the plugin's side, register adds its services to the server.
func Versions(register func(*grpc.Server)) map[int]plugin.PluginSet {
	return map[int]plugin.PluginSet{Version: {"stormvane": services{register: register}}}
}

type services struct {
	plugin.NetRPCUnsupportedPlugin
	register func(*grpc.Server)
}

func (s services) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	s.register(server)
	return nil
}

func (services) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, connection *grpc.ClientConn) (any, error) {
	return connection, nil
}
