// Package improve seeks a placement for a running topology that is better by enough to pay for the restarts.
package improve

import (
	"fmt"
	"math"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/words"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// Result is a change with its reasons or, without a Rearrangement, the reasons for making none.
type Result struct {
	Rearrangement *scheduler.Rearrangement
	// Gain is what the change is expected to bring, as a fraction.
	Gain    float64
	Reasons []string
}

const (
	// wholeRestartCost is that of restarting all workers: about 70 s of lost work, with the JIT's warm-up, to be won back in 15 minutes.
	wholeRestartCost = 0.08
	// eachRestartCost is on top of a worker's share of that, for the tuples in flight and the state in its memory.
	eachRestartCost = 0.005
	// mostRestarts bounds the harm that one action can do, and its size in ZooKeeper.
	mostRestarts = 16
	// toleratedLoss is what evening out may cost in sustainable rate, which is no more than the noise in measured costs.
	toleratedLoss = 0.02
)

// Relocate seeks a higher rate for a busy topology, and otherwise only more evenly loaded nodes.
// MinGain is the least that a change must bring once its restarts are paid for, as a fraction.
func Relocate(review *scheduler.Review, t *scheduler.Topology, busy bool, minGain float64) Result {
	forRate := busy && t.Costs != nil
	if !forRate && review.Settings.Packing == scheduler.PackResources {
		return decline("It has what it requests, and is not known to be short of anything.")
	}
	restarts := flow.Restarts{Cost: eachRestartCost + wholeRestartCost/float64(max(1, len(t.Workers))), Most: mostRestarts}
	search, what := flow.EvenOut, "room on its busiest node"
	if forRate {
		search, what = flow.Improve, "sustainable rate"
	}
	change, err := review.Search(t.ID, func(problem *scheduler.Problem) []scheduler.NewWorker { return search(problem, restarts) })
	if err != nil {
		return decline("No other placement was sought: %v.", err)
	}
	if change == nil {
		return decline("No placement was found that gives it more %s.", what)
	}
	gain, rateGain, err := gains(review, change)
	if forRate {
		gain = rateGain
	}
	needed, workers := (1+minGain)*math.Exp(restarts.Cost*float64(len(change.From)))-1, words.Count(len(change.From), "worker")
	switch {
	case err != nil:
		return decline("The best placement that was found cannot be judged: %v.", err)
	case !(gain >= needed):
		return decline("The best placement that was found gives %.0f%% more %s, and restarting %s needs %.0f%%.", 100*gain, what, workers, 100*needed)
	case rateGain < -toleratedLoss:
		return decline("Loading its nodes more evenly would cost it %.0f%% of its sustainable rate.", -100*rateGain)
	}
	return Result{Rearrangement: change, Gain: gain, Reasons: []string{
		fmt.Sprintf("Restarting %s of %d should give %.0f%% more %s, where %.0f%% would pay for that.",
			workers, len(t.Workers), 100*gain, what, 100*needed),
		basis(t.Costs),
	}}
}

// gains judges the very executors that would move, where a search knows only their numbers.
func gains(review *scheduler.Review, change *scheduler.Rearrangement) (evenness, rate float64, err error) {
	before, err := review.Outlook(change.Topology, nil)
	if err != nil {
		return 0, 0, err
	}
	after, err := review.Outlook(change.Topology, change)
	if err != nil || before.Prediction == nil || after.Prediction == nil {
		return 0, 0, err
	}
	return after.EvenRate/before.EvenRate - 1, after.Prediction.Rate/before.Prediction.Rate - 1, nil
}

func basis(costs *scheduler.Costs) string {
	switch {
	case costs == nil:
		return "That goes by its requests, as it has had too little load for its costs to be measured."
	case costs.Rough:
		return "That goes by Storm's own statistics, and is less exact than with the metrics plugin."
	default:
		return "That goes by measured costs."
	}
}

func decline(format string, args ...any) Result {
	return Result{Reasons: []string{fmt.Sprintf(format, args...)}}
}
