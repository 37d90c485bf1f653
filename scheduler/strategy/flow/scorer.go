package flow

import (
	"math"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// A score is the logarithm of the rate, so these costs are fractions of it.
const (
	// trafficCost is that of sending every tuple to another node. It is small, so that it only settles near ties.
	trafficCost = 0.005
	// relocationCost is above trafficCost, so that only a higher rate makes a worker leave the node that suits it best.
	relocationCost = 0.006
	// restartCost is that of restarting workers which a rebalance could leave running.
	restartCost = 0.01
	// overflowCost is that of a rate which needs full queues, and so has seconds of latency.
	overflowCost = 0.1
)

// scorer scores whole placements by the performance model.
type scorer struct {
	model *model.Model
	// guessing means that the costs were not measured, or only roughly. A bolt may then wait for most of its time.
	guessing bool
	// caution is how much executors without tuples count: at one, as if their component were the limit.
	caution float64
}

func newScorer(p *scheduler.Problem) *scorer {
	// Parking an executor where no tuple reaches it saves only its polling, and costs the headroom that its owner gave.
	return &scorer{model: p.Model(), guessing: p.Topology.Costs == nil || p.Topology.Costs.Rough, caution: 0.05}
}

// wary fears that hops cost more than was guessed. A much smaller node that takes part of a keyed stream then holds
// back all the others, which is far worse than leaving it idle.
func (j *scorer) wary(caution float64) *scorer {
	return &scorer{model: j.model.WithDearKeyedHops(), guessing: true, caution: caution}
}

// searchers lists the scorers to search by, in turn, until one finds what the evidence bears out.
func (j *scorer) searchers(known evidence) []*scorer {
	switch {
	case !j.guessing:
		return []*scorer{j}
	case known.lopsided():
		return []*scorer{j.wary(j.caution), j.wary(1)}
	default:
		return []*scorer{j.sceptical()}
	}
}

// sceptical believes nothing but the components' own costs.
func (j *scorer) sceptical() *scorer {
	return &scorer{model: j.model.WithFreeHops(), guessing: true, caution: 1}
}

func (j *scorer) score(workers []scheduler.NewWorker) float64 {
	return j.scoreOf(j.model.Predict(workers))
}

func (j *scorer) scoreOf(p model.Prediction) float64 {
	score := math.Log(bounded(p.Rate)) - trafficCost*(p.CrossWorker+p.CrossNode)/2
	if p.Overflows {
		score -= overflowCost
	}
	if p.Starved.Executors > 0 {
		score += j.caution * math.Log(reach(p))
	}
	return score
}

func bounded(rate float64) float64 {
	return min(max(rate, math.SmallestNonzeroFloat32), math.MaxFloat32)
}

// reach is the share of its executors that the worst served component has at work.
func reach(p model.Prediction) float64 { return bounded(1 - p.Starved.Share) }
