package datadir

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTokenIsKeptAndRefusedOnceOthersCanReadIt(t *testing.T) {
	dir := Dir(t.TempDir() + "/local/stormvane")
	token, err := dir.EnsureToken(APIToken)
	require.NoError(t, err)
	again, err := dir.EnsureToken(APIToken)
	require.NoError(t, err)
	assert.Equal(t, token, again)
	require.NoError(t, os.Chmod(string(dir)+"/"+APIToken, 0o640))
	_, err = dir.EnsureToken(APIToken)
	assert.ErrorContains(t, err, "other users have access")
}

func TestOnlyTheLastToAnnounceWithdrawsTheEndpoint(t *testing.T) {
	dir := Dir(t.TempDir())
	first, err := dir.Announce("127.0.0.1:1", "")
	require.NoError(t, err)
	second, err := dir.Announce("127.0.0.1:2", "")
	require.NoError(t, err)
	first()
	endpoint, err := dir.Endpoint()
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:2", endpoint.Address)
	second()
	_, err = dir.Endpoint()
	assert.ErrorIs(t, err, os.ErrNotExist)
}
