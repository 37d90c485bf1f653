package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestWhatStormAddsForStateAndTridentIsNotTheUsers(t *testing.T) {
	from := func(id, stream string) scheduler.Input {
		return scheduler.Input{From: id, Stream: stream, Grouping: scheduler.All}
	}
	topology := scheduler.Topology{Components: []scheduler.Component{
		{ID: "$checkpointspout", Kind: scheduler.Spout},
		{ID: "$mastercoord-bg0", Kind: scheduler.Spout},
		{ID: "$spoutcoord-spout-words", Kind: scheduler.Bolt,
			Inputs: []scheduler.Input{from("$mastercoord-bg0", "$batch")}},
		{ID: "spout-words", Kind: scheduler.Bolt, Inputs: []scheduler.Input{from("$spoutcoord-spout-words", "$batch")}},
		{ID: "b-0-split", Kind: scheduler.Bolt,
			Inputs: []scheduler.Input{from("spout-words", "s1"), from("spout-words", "$coord-bg0")}},
		{ID: "b-1-count", Kind: scheduler.Bolt, Inputs: []scheduler.Input{from("b-0-split", "$checkpoint")}},
		{ID: "b-2-count", Kind: scheduler.Bolt},
	}}
	var names []string
	for c := range topology.Components {
		topology.Components[c].Executors = []scheduler.Executor{{FirstTask: c + 1, LastTask: c + 1}}
		names = append(names, topology.NameOf(topology.Components[c].ID))
	}
	topology.Recast()
	assert.Equal(t, []string{"words", "split", "b-1-count", "b-2-count"}, names[3:])
	assert.Equal(t, map[string]int{"spout-words": 1, "b-0-split": 1, "b-1-count": 1, "b-2-count": 1},
		topology.Size().Executors)
	_, tuplesIn := topology.Graph().Streams()
	assert.Equal(t, []float64{0, 0, 0, 1, 1, 0, 0}, tuplesIn)

	plain := ct.Chain("t", 1, 1, 1)
	assert.Equal(t, "spout-words", plain.NameOf("spout-words"))
}
