package flow

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

const (
	// alike is how far the CPU of two nodes may differ and still be the same, given the noise in measuring it.
	alike = 1.2
	// farApart is the difference from which the smaller node may cost more in hops than it brings.
	farApart = 2
	// clearGain is the least that a placement must promise over the even spread on guessed costs.
	clearGain = 1.05
)

// evidence is what is known that could speak against an even spread. Storm's default request is none.
type evidence struct {
	// costs were measured, or the owner declared CPU.
	costs bool
	// nodeRatio is the CPU of the largest node that an even spread uses, over that of the smallest.
	nodeRatio float64
}

func evidenceFor(p *scheduler.Problem, nodes []int) evidence {
	least, most := math.Inf(1), 0.0
	for _, node := range nodes {
		least, most = min(least, p.KnownCPU(node)), max(most, p.KnownCPU(node))
	}
	declares := func(c scheduler.Component) bool { return c.Kind != scheduler.System && c.Request.DeclaredCPU }
	e := evidence{costs: p.Topology.Costs != nil || slices.ContainsFunc(p.Topology.Components, declares), nodeRatio: 1}
	if most > alike*least {
		e.nodeRatio = most / least
	}
	return e
}

func (e evidence) none() bool { return !e.costs && e.nodeRatio == 1 }

func (e evidence) lopsided() bool { return e.nodeRatio >= farApart }

// beats says whether the workers are clearly better than the even spread, if there is one. On guessed costs, a gain
// counts only as far as the evidence explains it, and must outweigh the loss should hops be cheap or bolts wait.
func (j *scorer) beats(p *scheduler.Problem, workers, even []scheduler.NewWorker, known evidence) bool {
	if even == nil {
		return true
	}
	spread := p.ModelInTurn(even)
	found, base := j.model.Predict(workers), spread.Predict(nil)
	if !j.guessing {
		return j.scoreOf(found) > j.scoreOf(base)+restartCost
	}
	ifHopsAreFree := bounded(j.model.WithFreeHops().Predict(workers).Rate) / bounded(spread.WithFreeHops().Predict(nil).Rate)
	explained := ifHopsAreFree
	if base.Limit.Kind == model.NodeCPU {
		explained = max(explained, known.nodeRatio)
	}
	gain := min(explained, bounded(found.Rate)/bounded(base.Rate))
	return gain*min(1, ifHopsAreFree)*min(1, reach(found)/reach(base)) >= clearGain
}

// gambles says whether the workers owe too much to the guess that hops are dear. Were hops free,
// they would leave a large part of the start's CPU unused, and be clearly slower than the start.
func (j *scorer) gambles(p *scheduler.Problem, workers, start []scheduler.NewWorker) bool {
	const leastOfCPU, leastOfStart = 0.7, 0.8
	if !j.guessing {
		return false
	}
	var cpuPercent float64
	for _, offer := range offers(p, start) {
		cpuPercent += offer
	}
	for _, w := range p.Live {
		cpuPercent += p.Offer(w.Node, 0)
	}
	free := j.model.WithFreeHops()
	rate := free.Predict(workers).Rate
	return rate < leastOfCPU*free.UpperBound(cpuPercent/100) && rate < leastOfStart*free.Predict(start).Rate
}
