package input

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMomentsAreReadAsAnAdminWritesThem(t *testing.T) {
	now := time.Date(2026, 3, 10, 9, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "2026-03-10 07:30:00", "2d": "2026-03-08 09:00:00", "03:00": "2026-03-10 03:00:00", "3:00": "2026-03-10 03:00:00",
		"23:00": "2026-03-09 23:00:00", "2026-01-31": "2026-01-31 00:00:00", "2026-01-31 03:00": "2026-01-31 03:00:00",
		"2026-01-31T03:00:00Z": "2026-01-31 04:00:00",
	} {
		moment, err := Moment("--since", text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, moment.In(now.Location()).Format(time.DateTime), text)
	}
}
