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
)

// judge scores whole placements by the performance model.
type judge struct {
	model *model.Model
}

func newJudge(p *scheduler.Problem) *judge { return &judge{model: p.Model()} }

func (j *judge) score(workers []scheduler.NewWorker) float64 {
	p := j.model.Predict(workers)
	rate := min(max(p.Rate, math.SmallestNonzeroFloat32), math.MaxFloat32)
	return math.Log(rate) - trafficCost*(p.CrossWorker+p.CrossNode)/2
}

// gambles says whether the workers owe too much to the guess that hops are dear. Were hops free,
// they would leave a large part of the start's CPU unused, and be clearly slower than the start.
func (j *judge) gambles(p *scheduler.Problem, workers, start []scheduler.NewWorker) bool {
	const leastOfCPU, leastOfStart = 0.7, 0.8
	var cpuPercent float64
	for _, offer := range offers(p, start) {
		cpuPercent += offer
	}
	for _, w := range p.Live {
		cpuPercent += p.Nodes[w.Node].Offer(0)
	}
	free := j.model.WithFreeHops()
	rate := free.Predict(workers).Rate
	return rate < leastOfCPU*free.UpperBound(cpuPercent/100) && rate < leastOfStart*free.Predict(start).Rate
}
