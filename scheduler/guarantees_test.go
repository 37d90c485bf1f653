package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/scheduler"
)

func owned(name, owner string, launched int64) scheduler.Topology {
	t := single(name, 29, 1)
	t.Owner, t.LaunchTimeSecs = owner, launched
	return t
}

func ranked(strategy scheduler.PriorityStrategy, slots int) *scheduler.Snapshot {
	s := cluster(scheduler.PackResources, 1, slots)
	s.Settings.PriorityStrategy = strategy
	return s
}

func TestFIFOGivesTheNewestTheRoomOfTheOldest(t *testing.T) {
	for _, owner := range []string{"ann", "bob"} {
		running := []scheduler.Topology{owned("oldest", "ann", 10), owned("older", "ann", 20)}
		newest := owned("newest", owner, 30)
		assert.Equal(t, []string{"oldest"}, evicted(t, ranked(scheduler.PriorityFIFO, 2), newest, running...), owner)
	}
	early, late := owned("early", "ann", 10), owned("late", "ann", 30)
	assert.Empty(t, evicted(t, ranked(scheduler.PriorityDefault, 1), late, early))
	assert.Empty(t, evicted(t, ranked(scheduler.PriorityFIFO, 1), early, late))
}

func TestFIFOSparesWhatIsWithinAGuarantee(t *testing.T) {
	s := ranked(scheduler.PriorityFIFO, 2)
	s.Settings.Guarantees = map[string]scheduler.Guarantee{"ann": {CPUPercent: 15, MemoryMB: 200}}
	running := []scheduler.Topology{owned("oldest", "ann", 10), owned("older", "bob", 20)}
	assert.Equal(t, []string{"older"}, evicted(t, s, owned("newest", "eve", 30), running...))
}

func TestGenericResourcesCountUnlessTheDefaultStrategyIsNamed(t *testing.T) {
	victims := func(strategy scheduler.PriorityStrategy, guarantee float64) []string {
		s := ranked(strategy, 4)
		s.Supervisors[0].Generic = map[string]float64{"fpga": 3}
		s.Settings.Guarantees = map[string]scheduler.Guarantee{"bob": {Generic: map[string]float64{"fpga": guarantee}}}
		modest, hog := owned("modest", "ann", 10), owned("hog", "bob", 20)
		modest.Components[0].Request.CPUPercent = 100
		modest.Components[0].Request.Generic = map[string]float64{"fpga": 1}
		hog.Components[0].Request.Generic = map[string]float64{"fpga": 3}
		return evicted(t, s, hog, modest)
	}
	assert.Equal(t, []string{"modest"}, victims(scheduler.PriorityDefault, 0))
	assert.Empty(t, victims(scheduler.PriorityGeneric, 0))
	assert.Empty(t, victims("", 0), "where the strategy is not known, both must agree")
	assert.Equal(t, []string{"modest"}, victims(scheduler.PriorityGeneric, 3))
	assert.Equal(t, []string{"modest"}, victims("", 3))
}
