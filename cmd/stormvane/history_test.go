package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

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
