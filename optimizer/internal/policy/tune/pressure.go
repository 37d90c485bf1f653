package tune

import (
	"fmt"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

const (
	// tooLongMillis is several times what stepwise backpressure would leave.
	tooLongMillis = 40
	// shortQueuesPromise makes them worth a restart. It stands for no throughput.
	shortQueuesPromise = 0.1
)

// queuedMillis is for the figures' queues at the size that the owner gave them.
func (r *review) queuedMillis(f *state.Figures) float64 {
	const stormsSize = 32768
	return f.QueuedMillis * r.conf.Owners.Number(knob.ReceiveBuffer) / stormsSize
}

// pressureLever is to a topology without ackers what the pending window is to others. Its milder option is for workers that lie far apart
// or pause for long, where the shortest queues would run dry.
func (r *review) pressureLever() lever {
	queued := r.queuedMillis(&r.tuning.Search.Before)
	if r.conf.IsAcked() || r.t.IsTrident() || queued < tooLongMillis && r.tuning.Best[knob.QueueWaitMillis] == "" {
		return nil
	}
	waiting := func(millis, checkMillis int) knob.Setting {
		return r.roomToTransfer().With(knob.Setting{knob.QueueWaitMillis: knob.Of(millis), knob.CheckMillis: knob.Of(checkMillis)})
	}
	const mild = 50
	shortest := option{waiting(5, 1), shortQueuesPromise}
	if queued < 8*mild && r.tuning.Best[knob.QueueWaitMillis] != knob.Of(mild) {
		return lever{shortest}
	}
	return lever{{waiting(mild, 5), 0.95 * shortQueuesPromise}, shortest}
}

// roomToTransfer is for a busy worker's senders and its transfer thread, which would each sleep once for every 1,000 tuples,
// with no long queue of other work to turn to.
func (r *review) roomToTransfer() knob.Setting {
	const size = 8192
	if len(r.t.Workers) == 1 || busiestRate(r.o) < busyRate || r.conf.IsExplicit(knob.TransferBuffer) ||
		r.conf.Owners.Number(knob.TransferBuffer) >= size {
		return nil
	}
	return knob.Setting{knob.TransferBuffer: knob.Of(size)}
}

// longQueues is a sentence if the topology has them and nothing to limit them, and otherwise empty.
func (r *review) longQueues() string {
	queued := r.queuedMillis(r.now)
	if r.now.Load != state.Saturated || queued < tooLongMillis || r.conf.Stored[knob.QueueWaitMillis] != knob.Null {
		return ""
	}
	return fmt.Sprintf("Without ackers nothing limits its queues, and tuples wait about %.0f ms in them.", queued)
}
