package main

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
		moment, err := parseMoment("--since", text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, moment.In(now.Location()).Format(time.DateTime), text)
	}
}

func TestBadHistoryAndPauseArgumentsAreBadInput(t *testing.T) {
	for cause, args := range map[string][]string{
		`--since is "01/02/2026"`: {"history", "--since", "01/02/2026"},
		`--until is "-1h"`:        {"history", "--until", "-1h"},
		"is before --since":       {"history", "--since", "1h", "--until", "2h"},
		"--limit is 0":            {"history", "--limit", "0"},
		"name is empty":           {"pause", ""},
	} {
		status, output := stormvane(t, args...)
		assert.Equal(t, exitBadInput, status, cause)
		assert.Contains(t, output, cause)
	}
}
