package scheduler

import (
	"maps"
	"slices"
)

// Amounts holds CPU in percent, memory in MB, and then each generic resource that the snapshot's topologies request.
type Amounts []float64

// The positions in Amounts that are always there.
const (
	CPU = iota
	Memory
	firstGeneric
)

// rounding is how far a sum of requests may exceed a limit only because it was added up in floating point.
const rounding = 1e-7

// Add adds times the other amounts.
func (a Amounts) Add(other Amounts, times float64) {
	for i, amount := range other {
		a[i] += amount * times
	}
}

// Covers says whether a holds at least the need of every resource that is needed at all.
func (a Amounts) Covers(need Amounts) bool {
	for i, amount := range need {
		if amount > 0 && amount > a[i]+rounding {
			return false
		}
	}
	return true
}

// resourceNames names the positions in Amounts.
type resourceNames []string

func namesIn(topologies []Topology) resourceNames {
	generic := map[string]bool{}
	for i := range topologies {
		for c := range topologies[i].Components {
			for name := range topologies[i].Components[c].Request.Generic {
				generic[name] = true
			}
		}
	}
	return append(resourceNames{"CPU", "memory"}, slices.Sorted(maps.Keys(generic))...)
}

func (names resourceNames) amounts(cpuPercent, memoryMB float64, generic map[string]float64) Amounts {
	a := make(Amounts, len(names))
	a[CPU], a[Memory] = cpuPercent, memoryMB
	for i := firstGeneric; i < len(names); i++ {
		a[i] = generic[names[i]]
	}
	return a
}
