package forecast

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/table"
)

func atSeconds(seconds ...int64) (points []table.Point) {
	for i, second := range seconds {
		points = append(points, table.Point{Time: time.Unix(second, 0).UTC(), Value: float64(i), Line: i + 1})
	}
	return points
}

func TestRegularPutsPointsOnSteps(t *testing.T) {
	for _, c := range []struct {
		name, values string
		seconds      []int64
		moved        int
	}{
		{"missing rows are gaps", "[0 1 NaN NaN 2 3]", []int64{0, 60, 240, 300}, 0},
		{"jitter is no gap", "[0 1 2 3 4]", []int64{0, 59, 122, 179, 240}, 0},
		{"an extra row is averaged", "[0 1.5 3 4 5]", []int64{0, 60, 70, 120, 180, 240}, 1},
	} {
		s, err := Regular("f", atSeconds(c.seconds...))
		require.NoError(t, err)
		assert.Equal(t, c.values, fmt.Sprint(s.Values), c.name)
		assert.Equal(t, time.Minute, s.Step, c.name)
		assert.Equal(t, c.moved, s.Moved, c.name)
	}
}

func TestMonthsAreSteps(t *testing.T) {
	var seconds []int64
	for month := range time.Month(240) {
		seconds = append(seconds, time.Date(2000, month+1, 1, 0, 0, 0, 0, time.UTC).Unix())
	}
	s, err := Regular("f", atSeconds(seconds...))
	require.NoError(t, err)
	assert.Len(t, s.Values, 240)
	assert.Zero(t, s.Moved)
}

func TestAStrayTimeIsNamed(t *testing.T) {
	_, err := Regular("f", atSeconds(0, 1e9, 1e9+60, 1e9+120))
	require.ErrorContains(t, err, "f:1: nothing lies between 1970-01-01")
}

func TestOneShiftDoesNotChangeTheStep(t *testing.T) {
	s, err := Regular("f", atSeconds(0, 60, 120, 200, 260, 320, 380))
	require.NoError(t, err)
	assert.Equal(t, time.Minute, s.Step)
	assert.Equal(t, "[0 1 2 3 4 5 6]", fmt.Sprint(s.Values))
}
