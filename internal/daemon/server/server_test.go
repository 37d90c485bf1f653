package server

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/listen"
	"github.com/stormvane/stormvane/internal/settings"
)

func TestCommandsReachTheAPIThoughItsAddressIsTaken(t *testing.T) {
	taken, err := listen.TCP(t.Context(), listen.AnyLoopbackPort, listen.Certificate{})
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	config := settings.Config{
		OptimizerAddress: listen.AnyLoopbackPort, HTTPAddress: taken.Addr().String(), DataDir: t.TempDir(), PluginDir: t.TempDir(),
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Separately(ctx, config, slog.New(slog.DiscardHandler)) }()
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		client, err := api.Connect(datadir.Dir(config.DataDir))
		require.NoError(t, err)
		status, err := client.Status(ctx)
		require.NoError(t, err)
		assert.Contains(t, strings.Join(status.Warnings, " "), "stormvane.http.address cannot be used")
	}, 30*time.Second, 20*time.Millisecond)
	stop()
	require.NoError(t, <-ended)
}
