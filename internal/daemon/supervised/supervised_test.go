package supervised

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChildAnswersTheShimAndEndsWithItsInput(t *testing.T) {
	var answer strings.Builder
	ctx, child, err := Start(t.Context(), strings.NewReader(`{"storm_home": "/opt/storm"}`), &answer)
	require.NoError(t, err)
	assert.Equal(t, "/opt/storm", child.StormHome)
	assert.Equal(t, "stormvane-bridge "+child.Listener.Addr().String()+" "+child.Token+"\n", answer.String())
	<-ctx.Done()
	require.NoError(t, child.Listener.Close())
}
