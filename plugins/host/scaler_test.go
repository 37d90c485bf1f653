package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/plugins/conformance"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
)

type scalerFunc func(*scheduler.Sizing) (scheduler.Scaling, error)

func (f scalerFunc) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) { return f(s) }

func TestRateSizesAlikeAsAPluginAndBuiltIn(t *testing.T) {
	r := newRig(t)
	r.install("good")
	r.awaitState("good", Running)
	_, err := conformance.RunScaler(t.Context(), scalerFunc(func(s *scheduler.Sizing) (scheduler.Scaling, error) {
		want, _ := rate.Scaler{}.Scale(s)
		got, err := r.Scalers()["good"].Scale(s)
		assert.Equal(t, want, got)
		return got, err
	}), conformance.Options{Cases: 100})
	require.NoError(t, err)
}

func TestScalerThatFailsSaysWhyAndIsCounted(t *testing.T) {
	r := newRig(t)
	for name, reason := range map[string]string{"panic": "out of ideas", "hang": "did not answer within 2s", "unknown-node": `to "nobody"`} {
		r.install(name)
		r.awaitState(name, Running)
		_, err := conformance.RunScaler(t.Context(), r.Scalers()[name], conformance.Options{})
		require.ErrorContains(t, err, reason)
		assert.Equal(t, 1, r.plugin(name).status().Failures)
	}
	r.install("no-kind")
	r.awaitState("no-kind", Running)
	assert.NotContains(t, r.Scalers(), "no-kind")
}
