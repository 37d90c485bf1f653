//go:build e2e

package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/skew"
)

// skewedRecords writes a file for the workload Groupings. It returns the hottest key's share, by the grouping's fields.
func skewedRecords(t *testing.T, records int) (file string, hottest map[string]float64) {
	random, content := rand.New(rand.NewPCG(1, 0)), []byte("word,region,user\n")
	words, users := rand.NewZipf(random, 1.3, 1, 1e6), rand.NewZipf(random, 1.8, 1, 1e6)
	shares := map[string]map[string]float64{"word": {}, "region_user": {}}
	for i := range records {
		word, regionAndUser := fmt.Sprint("word", words.Uint64()), fmt.Sprintf("r%d,%d", i%2, users.Uint64())
		content = fmt.Appendf(content, "%s,%s\n", word, regionAndUser)
		shares["word"][word] += 1 / float64(records)
		shares["region_user"][regionAndUser] += 1 / float64(records)
	}
	file, hottest = filepath.Join(t.TempDir(), "records.csv"), map[string]float64{}
	require.NoError(t, os.WriteFile(file, content, 0o644))
	for fields, byKey := range shares {
		hottest[fields] = slices.Max(slices.Collect(maps.Values(byKey)))
	}
	return file, hottest
}

func TestFullSignalsOfKeysGiveTheTrueShares(t *testing.T) {
	const records, tasks = 20_000, 8
	file, hottestKey := skewedRecords(t, records)
	h, sink := measured(t, lab.Options{Nodes: nodes(1, 2), Conf: quickControl}), t.TempDir()
	fieldsOf, tasksOf := map[string]string{}, map[string]int{}
	for fields := range hottestKey {
		for _, grouping := range []string{"fields", "partial"} {
			bolt := fmt.Sprint(grouping, "-", fields, "-", tasks)
			fieldsOf[bolt], tasksOf[bolt] = fields, tasks
		}
	}
	// Four executors each, so that two workers hold the halves of keys.
	executors := maps.Clone(tasksOf)
	for bolt := range executors {
		executors[bolt] = 4
	}
	conf := lab.Set(lab.Set(lab.Set(lab.Set(nil, "lab.sink", sink), "lab.records", file), "lab.repeat", true), "topology.workers", 2)
	h.submitWorkload(lab.Submission{Name: "keyed", Workload: "Groupings", Tasks: tasksOf, Executors: executors, Conf: conf})
	h.awaitTopology("keyed", "to have two workers", func(t lab.Topology) bool { return len(t.Workers) == 2 })
	hottestTask := map[string]float64{}
	for bolt := range tasksOf {
		hottestTask[bolt] = h.awaitHottest(sink, bolt, records)
	}
	// Rounds are a second apart. A worker that started late has caught up in a burst, which must leave the window.
	h.awaitRounds(8)

	var advice struct{ Inputs []skew.KeyedInput }
	h.await("a whole window of samples", func() error {
		output, err := h.Stormvane(t.Context(), "advise", "--topology", "keyed", "--json")
		if err != nil {
			return err
		}
		advice.Inputs = nil
		require.NoError(t, json.Unmarshal([]byte(output), &advice))
		if slices.ContainsFunc(advice.Inputs, func(in skew.KeyedInput) bool { return in.Keys == nil || in.Keys.Samples < 8000 || in.Keys.Secs < 5 }) {
			return fmt.Errorf("it has %s", output)
		}
		return nil
	})
	require.Len(t, advice.Inputs, len(tasksOf))
	for _, in := range advice.Inputs {
		require.NotNil(t, in.Keys.HottestKey, in.Bolt)
		assert.InEpsilon(t, hottestTask[in.Bolt], in.Keys.HottestTask, 0.1, in.Bolt)
		assert.InEpsilon(t, hottestKey[fieldsOf[in.Bolt]], *in.Keys.HottestKey, 0.1, in.Bolt)
		t.Logf("%s, from %d samples: the hottest task has %.4f, truly %.4f, and the hottest key %.4f, truly %.4f",
			in.Bolt, in.Keys.Samples, in.Keys.HottestTask, hottestTask[in.Bolt], *in.Keys.HottestKey, hottestKey[fieldsOf[in.Bolt]])
	}
	text := h.cli("advise", "--topology", "keyed", "--bolt", "fields-word-8", "--tasks", "4,16,32")
	assert.Contains(t, text, "Partial-key grouping would help")
	t.Log(text)
	_, err := h.Stormvane(t.Context(), "advise", "--topology", "absent")
	assert.ErrorContains(t, err, `No topology "absent" runs`)
}
