package input

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileMayBeAsLargeAsItsLimit(t *testing.T) {
	content, err := Read("f", strings.NewReader(strings.Repeat("x", MB)), 1)
	require.NoError(t, err)
	assert.Len(t, content, MB)

	_, err = Read("f", strings.NewReader(strings.Repeat("x", MB+1)), 1)
	require.ErrorIs(t, err, ErrTooLarge)
	require.ErrorContains(t, err, "f is larger than 1 MB")
	assert.True(t, IsBad(err))

	_, err = ReadFile(t.TempDir()+"/absent", 1)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.True(t, IsBad(err))
}

func TestTextFollowsAByteOrderMarkAndGuessesNothing(t *testing.T) {
	for _, content := range []string{"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		text, err := Text("f", []byte(content))
		require.NoError(t, err)
		assert.Equal(t, "aé", string(text))
	}
	_, err := Text("f", []byte("a\x00b\x00"))
	require.ErrorContains(t, err, "f is not text")
}
