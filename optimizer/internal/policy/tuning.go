package policy

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// Tuning is what a topology wastes, and what is worth trying.
type Tuning struct {
	// Load is empty until the topology can be judged.
	Load   state.Load
	Wastes []string
	// Next, if set, is all that would differ from the owner's values in the next trial. That is expected to be Gain
	// times as good, and restarts each worker so often.
	Next     knob.Setting
	Gain     float64
	Restarts int
	// ShortensQueues means that it brings stepwise backpressure, which Gain leaves out.
	ShortensQueues bool
	// Requests has those that differ from what the peaks since PeaksSince speak for.
	Requests   knob.Setting
	PeaksSince time.Time
}

// Benefit is a sentence on the gain.
func (t *Tuning) Benefit() string {
	if t.Load == state.KeepsUp {
		return fmt.Sprintf("It should use about %.0f%% less CPU.", 100*(1-1/t.Gain))
	}
	more := fmt.Sprintf("about %.0f%% more", 100*(t.Gain-1))
	if !t.ShortensQueues {
		return "It should do " + more + "."
	}
	if t.Gain < 1.01 {
		more = "as much"
	}
	return "It should do " + more + ", and stepwise backpressure should keep its queues short."
}
