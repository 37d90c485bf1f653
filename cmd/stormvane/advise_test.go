package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

func keyLines(format string, draw func() uint64) string {
	var lines strings.Builder
	for range 30_000 {
		_, _ = fmt.Fprintf(&lines, format+"\n", draw())
	}
	return lines.String()
}

func adviseOn(t *testing.T, input string, args ...string) (status int, output string) {
	return stormvaneReading(t, input, append([]string{"advise"}, args...)...)
}

func TestAdviseTellsSkewedKeysFromEvenOnes(t *testing.T) {
	random, file := rand.New(rand.NewPCG(1, 0)), filepath.Join(t.TempDir(), "clicks.json")
	require.NoError(t, os.WriteFile(file, []byte(keyLines(`{"user":{"id":%d}}`, rand.NewZipf(random, 1.5, 1, 1e6).Uint64)), 0o600))
	status, output := adviseOn(t, "", file, "--field", "user.id", "--key-type", "long")
	require.Zero(t, status, output)
	for _, text := range []string{
		"Sampled 10000 of 30000 records", "Zipf, with the exponent 1.", "at most 3 executors", `The key "0" has 3`, "grouping would help",
		"and always naming", "lies within the table",
	} {
		assert.Contains(t, output, text)
	}

	even := keyLines("k%d", func() uint64 { return random.Uint64N(1000) })
	_, output = adviseOn(t, even, "--tasks", "4", "--window", "1m")
	assert.Contains(t, output, "would not help")
	assert.Contains(t, output, "no winner among flink, spark, storm: this case lies outside the table")
	_, output = adviseOn(t, even, "--window", "3s", "--rate", "100000000")
	assert.Contains(t, output, "none of them kept up")
	assert.Regexp(t, `storm +no +\d+`, output)
	_, output = adviseOn(t, even, "-", "--sample", "30000", "--tasks", "4", "--engines", "flink,spark", "--json")
	var advice engines.StreamAdvice
	require.NoError(t, json.Unmarshal([]byte(output), &advice), output)
	assert.Equal(t, keys.Uniform, advice.Keys.Distribution)
	assert.EqualValues(t, 1000, advice.Grouping.MostExecutors)
	assert.InDelta(t, 0.25, advice.Grouping.Loads[0].Fields, 0.02)
	assert.Len(t, advice.Engine.Training.Wins, 2)
}

func TestAdviseLearnsAUsersTable(t *testing.T) {
	table := filepath.Join(t.TempDir(), "ours.csv")
	content := "distribution,cardinality,exponent,window,winner\n" + strings.Repeat("uniform,5,,10,heron\n", 5)
	require.NoError(t, os.WriteFile(table, []byte(content), 0o600))
	status, output := adviseOn(t, strings.Repeat("a\nb\nc\nd\ne\n", 100), "--table", table)
	require.Zero(t, status, output)
	assert.Contains(t, output, "heron should have the lowest latency")
	assert.Contains(t, output, "heron wins every case")
}

func TestAdviseNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ input, args, message string }{
		{"", "", "standard input is empty"},
		{"\x7fELF\x02\x00", "", "binary, not text"},
		{strings.Repeat("same\n", 50), "", `all 50 sampled records have the same key`},
		{"a\nb\n", "", "too few"},
		{"", "absent.txt", "absent.txt"},
		{"", ".", "is a directory"},
		{"", "--topic t", "both --broker and --topic"},
		{"", "keys.txt --value", "only for Kafka"},
		{"", "--sample 5", "from 20 to"},
		{"", "--tasks 0", "counts from 1"},
		{"", "--window 0s", "above zero"},
		{"", "--rate -1", "records a second"},
		{"", "--key-type float", "not one of"},
		{"", "--key-type int,long", "one for each --field"},
		{"", "--engines flink,heron", `no engine "heron"`},
		{"", "--engines flink", "at least two"},
		{"", "--table " + example, "A table of results has"},
	} {
		status, output := adviseOn(t, c.input, strings.Fields(c.args)...)
		assert.Equal(t, exitBadInput, status, c.args)
		assert.Contains(t, output, c.message)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	status, output := adviseOn(t, "", "--broker", listener.Addr().String(), "--topic", "t")
	assert.Equal(t, exitFailed, status)
	assert.Contains(t, output, "cannot read from Kafka at "+listener.Addr().String())
}
