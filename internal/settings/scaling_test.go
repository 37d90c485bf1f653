package settings

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

func TestFreezeWindowsCoverTheirTimes(t *testing.T) {
	// A Saturday, in winter.
	at := time.Date(2026, 1, 3, 1, 30, 0, 0, time.UTC)
	for value, covered := range map[string]bool{
		"01:00-02:00": true, "01:30-01:31": true, "0:00-1:30": false, "22:00-02:00": true, "Fri 22:00-02:00": true, "Sat 22:00-02:00": false,
		"sat": true, "Fri": false, "Fri-Mon": true, "Mon-Fri 00:00-24:00": false, "Sat 03:00-04:00 Europe/Athens": true,
		"Fri America/New_York": true, "Mon, Sat": true, `["Mon", "01:00 - 02:00"]`: true, "": false,
	} {
		freeze, err := ParseFreeze(value)
		require.NoError(t, err, value)
		assert.Equal(t, covered, freeze.Covering(at) != "", value)
	}
	for _, value := range []string{"Moo", "25:00-26:00", "09:60-10:00", "9-17", "Mon 09:00-17:00 Mars/Base", "UTC", "{}", "Mon Tue"} {
		_, err := ParseFreeze(value)
		assert.Error(t, err, value)
	}
}

func FuzzFreeze(f *testing.F) {
	f.Add("Mon-Fri 09:00-17:00 Europe/Athens, 22:00-02:00")
	f.Fuzz(func(t *testing.T, value string) {
		freeze, _ := ParseFreeze(value)
		for _, w := range freeze {
			covered := false
			for day := 1; day <= 7; day++ {
				covered = covered || Freeze{w}.Covering(time.Date(2026, 1, day, 0, w.from, 0, 0, w.zone)) != ""
			}
			assert.True(t, covered, w.text)
		}
	})
}

func TestOwnersScalingSettingsAreReadWithinTheCeiling(t *testing.T) {
	s := ParseTopology(map[string]string{
		"topology.stormvane.autoscale": "act", "topology.stormvane.scale.fixed": `["a", "b"]`, "topology.stormvane.scale.min.executors": "2",
		"topology.stormvane.scale.max.executors": `{"a": 0}`, "topology.stormvane.replace.mode": "overlap", "topology.max.spout.pending": "null",
	}, false)
	config := parse(nil)
	config.Limit(&s)
	assert.Equal(t, scheduler.ScalingSettings{
		Mode: scheduler.Advise, Fixed: []string{"a", "b"}, MinExecutors: map[string]int{"": 2}, Overlap: true,
		Freeze: unreadableFreeze,
	}, s.Scaling)
	require.Len(t, s.Problems, 2)
	assert.Contains(t, s.Problems[0], "scale.max.executors")
	assert.Contains(t, s.Problems[1], "stormvane.autoscale.ceiling")
}
