package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSelectionMatchesWholeWords(t *testing.T) {
	for only, want := range map[selection]int{
		"": 64, "equal": 64, "unequal": 0, "WordCount": 8, "equal/3-nodes": 32, "equal/3-nodes/4-workers/Waiting": 1,
		"2-nodes/Matrix,3-nodes/5-workers": 12,
	} {
		require.Len(t, chosen(only, equalHeats()), want, only)
	}
}
