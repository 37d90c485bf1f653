// Package bat is the heuristic strategy of Jian, Ping and Zhang: it searches the space
// that package idp solves exactly, with the bat algorithm.
package bat

import (
	"fmt"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slottime"
)

// Name is the strategy's name in settings.
const Name = "bat"

// Strategy implements [scheduler.Strategy].
type Strategy struct{}

// Place searches from a random start that the problem's seed decides, until the budget ends.
func (Strategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	m := slottime.New(p)
	counts := search(m, p.Seed, p.Budget)
	return m.Placement(p, counts, fmt.Sprintf("the best split of executors found in %d evaluations", p.Budget.Used()))
}
