package relay

import (
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

func TestACommandReachesTheNimbusThatItNamesThroughAPrivateSocket(t *testing.T) {
	lines, socket := NewLines(), SocketIn(datadir.Dir(t.TempDir()))
	go func() { assert.NoError(t, socket.Serve(t.Context(), lines)) }()
	for _, address := range []string{"leader:6627", "standby:6627"} {
		go func() {
			if caller := lines.Offer(t.Context(), address); caller != nil {
				_, _ = io.CopyN(io.Discard, caller.Conn, 1)
				_, _ = io.WriteString(caller.Conn, caller.User+" at "+address)
				_ = caller.Conn.Close()
			}
		}()
	}
	require.Eventually(t, func() bool {
		info, err := os.Stat(string(socket))
		return err == nil && info.Mode().Perm() == 0o600
	}, time.Minute, time.Millisecond)

	conn, err := socket.Dial(t.Context(), "leader:6627", "ann")
	require.NoError(t, err)
	_, err = conn.Write([]byte{0})
	require.NoError(t, err)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, "ann at leader:6627", string(answer))

	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = lines.Dial(brief, "leader:6627", "")
	require.ErrorContains(t, err, "no line free")
}
