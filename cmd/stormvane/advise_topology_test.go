package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/skew"
	"github.com/stormvane/stormvane/internal/api"
)

func keyedInputs() api.KeyedInputs {
	hot := skew.Keys{
		Tasks: 8, Samples: 9000, Secs: 60, Rate: 500, HottestTask: 0.5, HottestKey: new(0.4), AtMost: 0.42, Shares: []float64{0.4}, Unlisted: 0.01,
	}
	even := skew.Keys{Partial: true, Tasks: 4, Samples: 9000, Secs: 60, Rate: 500, HottestTask: 0.25, AtMost: 0.016, Unlisted: 0.016}
	return api.KeyedInputs{Topology: "t", Inputs: []skew.KeyedInput{
		{Bolt: "count", From: "split", Stream: "default", Keys: &hot},
		{Bolt: "join", From: "split", Stream: "left", Keys: &even},
		{Bolt: "rare", From: "split", Stream: "default", Unknown: "too few tuples came"},
	}}
}

func TestAdviceOnATopologyCoversEachKeyedInputAndItsPresentSize(t *testing.T) {
	advice, err := adviseOnInputs(keyedInputs(), "", []int{16, 4})
	require.NoError(t, err)
	var p page
	printTopologyAdvice(&p, advice)
	for _, text := range []string{
		"count from split, by fields: 9000 samples in the last 60 s", "The hottest key has 40.0% of the tuples, and the hottest of 8 tasks gets 50.0%",
		"at most 3 executors busy. Beyond 6,", "50.0% (now)", "would help with 4, 8, 16 tasks",
		"join from split on the stream left, by partial keys", "No key has more than 1.6%", "at least 125 executors", "would do nearly as well",
		"rare from split: its keys are unknown, because too few tuples came.",
	} {
		assert.Contains(t, p.String(), text)
	}
	unknown, err := json.Marshal(advice.Inputs[2])
	require.NoError(t, err)
	assert.JSONEq(t, `{"bolt": "rare", "from": "split", "stream": "default", "unknown": "too few tuples came"}`, string(unknown))
}

func TestAdviceOnATopologyFailsWhereThereIsNothingToTell(t *testing.T) {
	advice, err := adviseOnInputs(keyedInputs(), "join", nil)
	require.NoError(t, err)
	assert.Len(t, advice.Inputs, 1)
	_, err = adviseOnInputs(keyedInputs(), "rare", nil)
	require.EqualError(t, err, "the keys of rare from split are unknown, because too few tuples came")
	_, err = adviseOnInputs(keyedInputs(), "split", nil)
	require.ErrorContains(t, err, "those that have one are count, join, rare")
	_, err = adviseOnInputs(api.KeyedInputs{Topology: "t"}, "", nil)
	require.ErrorContains(t, err, "t has no stream that is grouped by fields or by partial keys")
}

func TestAdviseRefusesByNameTheFlagsOfAnotherSource(t *testing.T) {
	for text, args := range map[string][]string{
		"takes no --field or --window": {"--topology", "t", "--window", "5s", "--field", "a"},
		"a file or --topology":         {"--topology", "t", "keys.txt"},
		"no use for --bolt":            {"--bolt", "count"},
		"--tasks are counts":           {"--topology", "t", "--tasks", "0"},
		"--topology needs a name":      {"--topology", ""},
	} {
		status, output := stormvane(t, append([]string{"advise"}, args...)...)
		assert.Equal(t, 2, status, output)
		assert.Contains(t, output, text)
	}
}

func TestAdviseFindsTheOptimizerAsOtherCommandsDo(t *testing.T) {
	dir := t.TempDir()
	status, output := stormvane(t, "advise", "--topology", "t", "--data-dir", dir)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "no optimizer is running")
	serving(t, dir)
	status, output = stormvane(t, "advise", "--topology", "t", "--data-dir", dir, "--json")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "round")
}
