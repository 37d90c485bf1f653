package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/scaling/doubling"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
	"github.com/stormvane/stormvane/scheduler/scaling/rules"
)

type scalerFunc func(*scheduler.Sizing) (scheduler.Scaling, error)

func (f scalerFunc) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) { return f(s) }

func TestBuiltInScalersConform(t *testing.T) {
	for _, scaler := range []scheduler.Scaler{rate.Scaler{}, rules.Scaler{}, doubling.Scaler{}} {
		tried, err := RunScaler(t.Context(), scaler, Options{})
		require.NoError(t, err)
		assert.Greater(t, tried, DefaultCases/2)
	}
}

func TestRateKeepsToItsBoundsAndNeverWantsLessForMore(t *testing.T) {
	_, err := RunScaler(t.Context(), scalerFunc(func(s *scheduler.Sizing) (scheduler.Scaling, error) {
		more := *s
		more.Demand, more.LatencyMillis, s.LatencyMillis = 2*s.Demand, 0, 0
		larger, _ := rate.Scaler{}.Scale(&more)
		answer, err := rate.Scaler{}.Scale(s)
		for id, n := range answer.Size.Executors {
			assert.True(t, s.Least.Executors[id] <= n && n <= min(s.Most.Executors[id], larger.Size.Executors[id]))
		}
		assert.True(t, s.Least.Workers <= answer.Size.Workers && answer.Size.Workers <= s.Most.Workers)
		return answer, err
	}), Options{})
	require.NoError(t, err)
}

func TestScalerThatSizesTheAckersFails(t *testing.T) {
	_, err := RunScaler(t.Context(), scalerFunc(func(*scheduler.Sizing) (scheduler.Scaling, error) {
		return scheduler.Scaling{Size: scheduler.Size{Executors: map[string]int{scheduler.AckerID: 2}}}, nil
	}), Options{})
	assert.ErrorContains(t, err, `it gives 2 executors to "__acker"`)
}
