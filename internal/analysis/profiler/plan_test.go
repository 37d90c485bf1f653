package profiler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachSpoutOfATrialNeedsTheUsersWord(t *testing.T) {
	spouts, ofKafka := []string{"kafka", "queue"}, []string{"kafka"}
	for missing, r := range map[string]Request{
		"kafka,queue": {}, "kafka": {Reads: []string{"queue"}}, "queue": {ReadKafka: true},
	} {
		_, err := r.mayRead("count", spouts, ofKafka)
		require.ErrorContains(t, err, "feed count a sample with --tuples FILE")
		assert.Regexp(t, "add --read "+missing+"$", err.Error())
	}
	for _, r := range []Request{{Reads: spouts}, {Reads: []string{"queue"}, ReadKafka: true}} {
		reads, err := r.mayRead("count", spouts, ofKafka)
		require.NoError(t, err)
		assert.Equal(t, spouts, reads)
	}
}
