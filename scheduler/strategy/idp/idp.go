// Package idp is the exact strategy of Jian, Ping and Zhang for unequal nodes. It sizes each
// worker by the CPU that its node offers, and ignores traffic between workers.
package idp

import (
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slottime"
)

// Name is the strategy's name in settings.
const Name = "idp"

// Strategy implements [scheduler.Strategy]. It needs no search, so it spends no budget.
type Strategy struct{}

// Place gives the slots the executor counts with the least total time, and among those the best balance.
func (Strategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	m := slottime.New(p)
	return m.Placement(p, m.Optimum(), "the best split of executors over them")
}
