package action

import (
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

const (
	// Two are enough to outlast any lull within a working day, and would still leave a night to shrink in.
	mostUndone = 2
	// undoneKeeps lets a topology whose bursts have ended go back to the usual delay.
	undoneKeeps = 24 * time.Hour
)

// DownDelay is how long a smaller size must have been enough. Each shrink that was undone makes it four times as long.
func (v View) DownDelay(churn state.Churn) time.Duration {
	return lengthened(v.Config.Scaling.DownDelay, churn.UndoneAt(v.Now))
}

// noteChurn takes a shrink for undone if the topology must grow by half within four delays. A rise that was foreseen,
// as each morning's is, has cost nothing, and counts only if it is the second in a few hours.
func (c Resize) noteChurn(v View, churn *state.Churn) {
	const jump = 0.5
	growth, soon := c.To.Growth(c.From), lengthened(v.Config.Scaling.DownDelay, 1)
	if growth == 0 && c.To.MaxSpoutPending == c.From.MaxSpoutPending {
		churn.Shrunk = v.after(0)
	}
	if growth == 0 {
		return
	}
	if growth >= jump && v.Now.Sub(churn.Shrunk) <= soon {
		if c.Saturated || v.Now.Sub(churn.Regrown) <= 2*soon {
			churn.Undone, churn.Until = min(mostUndone, churn.UndoneAt(v.Now)+1), v.after(undoneKeeps)
		}
		churn.Regrown = v.after(0)
	}
	churn.Shrunk = time.Time{}
}
