package main

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/bat"
	"github.com/stormvane/stormvane/scheduler/flow"
	"github.com/stormvane/stormvane/scheduler/idp"
)

func newRound() scheduler.Round {
	return scheduler.Round{
		Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}, idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}},
		Default:    flow.Name,
	}
}

func strategyNames() []string { return slices.Sorted(maps.Keys(newRound().Strategies)) }
