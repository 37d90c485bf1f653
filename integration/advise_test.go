//go:build e2e

package integration

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

type keyAdvice struct {
	Records  int
	Keys     keys.Shape
	Grouping keys.Grouping
}

func (h *harness) advise(args ...string) (advice keyAdvice) {
	h.t.Helper()
	require.NoError(h.t, json.Unmarshal([]byte(h.cli(append([]string{"advise", "--json"}, args...)...)), &advice))
	return advice
}

// awaitHottest returns the largest share among the tasks of a ShareBolt.
func (h *harness) awaitHottest(sink, component string, records int) float64 {
	h.t.Helper()
	var all, most int
	h.await(component+" to count every record", func() error {
		files, err := filepath.Glob(filepath.Join(sink, component+".*"))
		all, most = 0, 0
		for _, file := range files {
			content, _ := os.ReadFile(file)
			count, _ := strconv.Atoi(string(content))
			all, most = all+count, max(most, count)
		}
		if all != records {
			return fmt.Errorf("it has %d", all)
		}
		return err
	})
	return float64(most) / float64(all)
}

func TestFullAdvisedSharesAreThoseOfRealGroupings(t *testing.T) {
	const records = 100_000
	random, file, sink := rand.New(rand.NewPCG(1, 0)), filepath.Join(t.TempDir(), "records.csv"), t.TempDir()
	words, users, content := rand.NewZipf(random, 1.3, 1, 1e6), rand.NewZipf(random, 1.01, 1, 1e6), []byte("word,region,user\n")
	for range records {
		content = fmt.Appendf(content, "word%d,r%x,%d\n", words.Uint64(), 7919*random.Uint64N(40), (users.Uint64()+1)*1_000_000_007)
	}
	require.NoError(t, os.WriteFile(file, content, 0o644))

	h := newHarness(t, lab.Options{Nodes: nodes(1, 1)})
	require.NoError(t, h.Start(t.Context()))
	tasks, predicted := map[string]int{}, map[string]float64{}
	for fields, types := range map[string]string{"word": "string", "region": "string", "user": "long", "region,user": "string,long"} {
		for _, load := range h.advise(file, "--field", fields, "--key-type", types, "--tasks", "3,8,20").Grouping.Loads {
			for grouping, share := range map[string]float64{"fields": load.Fields, "partial": load.PartialKey} {
				id := fmt.Sprintf("%s-%s-%d", grouping, strings.ReplaceAll(fields, ",", "_"), load.Tasks)
				tasks[id], predicted[id] = load.Tasks, share
			}
		}
	}
	h.submitWorkload(lab.Submission{
		Name: "groupings", Workload: "Groupings", Tasks: tasks, Conf: lab.Set(lab.Set(nil, "lab.sink", sink), "lab.records", file),
	})
	worst := map[string]float64{}
	for id, share := range predicted {
		measured, grouping := h.awaitHottest(sink, id, records), strings.Split(id, "-")[0]
		assert.InEpsilon(t, measured, share, 0.1, id)
		worst[grouping] = max(worst[grouping], 100*math.Abs(share/measured-1))
	}
	t.Logf("of %d predictions, the worst is %.1f%% off for fields and %.1f%% for partial keys", len(predicted), worst["fields"], worst["partial"])
}

func TestFullAdviseSamplesKafkaAndDisturbsNoGroup(t *testing.T) {
	const topic, group = "clicks", "billing"
	ctx, h, random := t.Context(), newHarness(t, lab.Options{}), rand.New(rand.NewPCG(1, 0))
	require.NoError(t, h.StartKafka(ctx, topic, 3))
	source := []string{"--broker", h.Broker().Address, "--topic", topic}
	refused := func(message string, args ...string) {
		_, err := h.Stormvane(ctx, append(append([]string{"advise"}, source...), args...)...)
		require.ErrorContains(t, err, message)
	}
	refused("the topic clicks is empty")
	refused(`there is no topic "absent"`, "--topic", "absent")

	client, err := kgo.NewClient(kgo.SeedBrokers(h.Broker().Address), kgo.DefaultProduceTopic(topic),
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit())
	require.NoError(t, err)
	defer client.Close()
	// An old run of one key is followed by Zipf keys, which load the partitions unevenly.
	var records []*kgo.Record
	zipf, start := rand.NewZipf(random, 1.5, 1, 1e6), time.Now().Add(-time.Hour)
	for i := range 100_000 {
		record := kgo.KeyStringRecord("old", fmt.Sprintf(`{"region":%d}`, random.IntN(25)))
		if record.Timestamp = start.Add(time.Duration(i) * time.Millisecond); i >= 40_000 {
			record.Key = fmt.Append(nil, "user", zipf.Uint64())
		}
		records = append(records, record)
	}
	require.NoError(t, client.ProduceSync(ctx, records...).FirstErr())
	require.NoError(t, client.CommitRecords(ctx, client.PollRecords(ctx, 100).Records()...))
	groups := func() string {
		admin := kadm.NewClient(client)
		all, err := admin.ListGroups(ctx)
		require.NoError(t, err)
		offsets, err := admin.FetchOffsets(ctx, group)
		require.NoError(t, err)
		require.NotEmpty(t, offsets)
		member, generation := client.GroupMetadata()
		return fmt.Sprint(all, offsets, member, generation)
	}
	before := groups()

	byKey := h.advise(append(source, "--sample", "5000")...)
	assert.Equal(t, 50_000, byKey.Records)
	assert.Equal(t, keys.Zipf, byKey.Keys.Distribution)
	assert.InDelta(t, 1.5, byKey.Keys.Exponent.Estimate, 0.05)
	assert.Equal(t, "user0", byKey.Grouping.HottestKey)
	byField := h.advise(append(source, "--field", "region")...)
	assert.Equal(t, keys.Uniform, byField.Keys.Distribution)
	assert.EqualValues(t, 25, byField.Grouping.MostExecutors)
	refused(`it has no field "town"`, "--field", "town")
	assert.Equal(t, before, groups())
}
