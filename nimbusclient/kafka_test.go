package nimbusclient

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// kafkaSpout reads what Storm's Utils.javaSerialize made of a KafkaSpout of storm-kafka-client 2.8.3. Each was built by
// KafkaSpoutConfig.builder("kafka:9092", "orders") with the group "shop", and differs from that as its name says.
// The wrapped ones are inside Replay and Backpressure, "lab" is from the lab's KafkaSpouts.reading, and
// "second-earliest" is a list of a spout with UNCOMMITTED_LATEST and one with EARLIEST.
func kafkaSpout(t testing.TB, name string) *wire.ComponentSpec {
	stream, err := os.ReadFile(filepath.Join("testdata", "kafka", name+".ser"))
	require.NoError(t, err)
	spout := spec("", "{}")
	spout.Code.SerializedJava = stream
	return spout
}

func TestKafkaSpoutThatResumesIsCopied(t *testing.T) {
	for _, name := range []string{
		"uncommitted-earliest", "uncommitted-latest", "uncommitted-timestamp", "wrapped-default", "lab",
		"topic-named-latest",
	} {
		f, controller := newControl(t)
		f.graph.Spouts["spout"] = kafkaSpout(t, name)
		assert.NoError(t, controller.Copy(t.Context(), "t-1", sized(1, 1)), name)
	}
}

func TestKafkaSpoutIsSeenBehindOurGate(t *testing.T) {
	for name, resumes := range map[string]bool{"uncommitted-earliest": true, "earliest": false} {
		f, controller := newControl(t)
		spout := kafkaSpout(t, name)
		spout.Code = &wire.ComponentObject{JavaObject: &wire.JavaObject{
			FullClassName: "io.stormvane.SpoutGate",
			ArgsList:      []*wire.JavaObjectArg{{BinaryArg: spout.Code.SerializedJava}},
		}}
		f.graph.Spouts["spout"] = spout
		assert.Equal(t, resumes, controller.Copy(t.Context(), "t-1", sized(1, 1)) == nil, name)
	}
}

func TestKafkaSpoutThatMayNotResumeIsNotCopied(t *testing.T) {
	const class, unknown = "org.apache.storm.kafka.spout.KafkaSpout", "does not show where it would resume"
	byName := spec("", "{}")
	byName.Code = &wire.ComponentObject{JavaObject: &wire.JavaObject{FullClassName: class}}
	for name, c := range map[string]struct {
		spout *wire.ComponentSpec
		want  string
	}{
		"earliest":           {kafkaSpout(t, "earliest"), "strategy EARLIEST, so a copy would replay the topic"},
		"latest":             {kafkaSpout(t, "latest"), "strategy LATEST, so a copy would skip the backlog"},
		"timestamp":          {kafkaSpout(t, "timestamp"), "strategy TIMESTAMP"},
		"in our wrappers":    {kafkaSpout(t, "wrapped-latest"), "strategy LATEST"},
		"the second of two":  {kafkaSpout(t, "second-earliest"), "strategy EARLIEST"},
		"without a group":    {kafkaSpout(t, "no-group"), "has no group.id"},
		"without its config": {spec(serialized(class), "{}"), unknown},
		"made by its name":   {byName, unknown},
		"made in open":       {spec(serialized("x.Lazy"), `{"config.groupid":"shop"}`), unknown},
	} {
		t.Run(name, func(t *testing.T) {
			f, controller := newControl(t)
			f.graph.Spouts["spout"] = c.spout
			blueprint, err := controller.Inspect(t.Context(), "t-1")
			require.NoError(t, err)
			require.Len(t, blueprint.Obstacles, 1)
			assert.Contains(t, blueprint.Obstacles[0], c.want)
			require.ErrorContains(t, controller.Copy(t.Context(), "t-1", sized(1, 1)), c.want)
			assert.Empty(t, f.submitted)
		})
	}
}

func TestKafkaSpoutThatIsCutShortNeverResumes(t *testing.T) {
	stream := kafkaSpout(t, "earliest").Code.SerializedJava
	for n := range stream {
		require.NotEmpty(t, resumeFault(stream[:n]), n)
	}
}
