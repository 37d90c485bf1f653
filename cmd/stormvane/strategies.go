package main

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/bat"
	"github.com/stormvane/stormvane/scheduler/idp"
)

func newRound() scheduler.Round {
	return scheduler.Round{
		Strategies: map[string]scheduler.Strategy{idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}},
		Default:    idp.Name,
	}
}

func strategyNames() []string { return slices.Sorted(maps.Keys(newRound().Strategies)) }
