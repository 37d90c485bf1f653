package knob

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
)

var usual = Setting{
	BoltWait: StormsWait, ProducerBatch: "1", TransferBatch: "1", FlushMillis: "1", ReceiveBuffer: "32768",
	TransferBuffer: "1000", SampleRate: "0.05", Pending: "null", SleepMicros: "null",
}

func read(own Setting) *Conf { return Read(new(ct.Chain("t", 1, 2, 4)), usual.With(own), usual) }

func TestOverridesThatWouldHarmAreRefused(t *testing.T) {
	conf := read(Setting{Pending: "1000"})
	require.NoError(t, conf.Check(Setting{ProducerBatch: "250", Executors + "c1": "2", BoltWait: OurWait}))
	for cause, to := range map[string]Setting{
		"above half of topology.transfer.buffer.size": {TransferBatch: "501"},
		"above half of topology.executor.receive":     {ProducerBatch: "100", ReceiveBuffer: "128"},
		"too large for topology.max.spout.pending":    {ProducerBatch: "500"},
		"nothing would flush":                         {ProducerBatch: "50", FlushMillis: "0"},
		"cannot be 1.5":                               {ProducerBatch: "1.5"},
		`cannot be "50"`:                              {ProducerBatch: `"50"`},
		"cannot be null":                              {ProducerBatch: "null"},
		"cannot be 0":                                 {SampleRate: "0"},
		"too few tasks":                               {Executors + "c1": "5"},
		"executors of c9 is not to be tuned":          {Executors + "c9": "1"},
		"gc.childopts is not to be tuned":             {Collector: `"-XX:+UseParallelGC"`},
		"topology.workers is not to be tuned":         {"topology.workers": "2"},
	} {
		assert.ErrorContains(t, conf.Check(to), cause)
	}
}

func TestTheOwnersValuesSurviveAnyRunOfChanges(t *testing.T) {
	owners := usual.With(Setting{SampleRate: "5.0E-4"})
	stored := owners
	for _, to := range []Setting{{ProducerBatch: "50", SampleRate: "0.005"},
		{SampleRate: "0.01", Pending: "300"}, nil} {
		stored = stored.With(read(stored).Overrides(to, map[bool]string{true: "tune-1"}[to != nil]))
		var mark string
		require.NoError(t, json.Unmarshal([]byte(stored[settings.MarkOwners]), &mark))
		stored[settings.MarkOwners] = mark
		assert.Equal(t, owners, read(stored).Owners.Only(isConfKey))
		assert.Equal(t, to.With(nil), read(stored).Changed(nil))
	}
	assert.True(t, read(stored).IsExplicit(SampleRate))
	assert.False(t, read(stored).IsExplicit(ProducerBatch))
}

func FuzzAForgedMarkGivesOnlyValidValues(f *testing.F) {
	f.Add(`{"topology.producer.batch.size":"-1","executors/c9":"2","topology.bolt.wait.strategy":"7","cpu/c0":"null"}`)
	f.Fuzz(func(t *testing.T, mark string) {
		conf := read(Setting{settings.MarkOwners: mark})
		for key, value := range conf.Owners.Beyond(conf.Stored) {
			require.NoError(t, checkValue(key, value))
			require.Contains(t, conf.Stored, key)
			require.True(t, json.Valid([]byte(value)))
		}
	})
}
