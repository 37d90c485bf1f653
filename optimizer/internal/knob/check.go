package knob

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// span is the numbers that a key takes.
type span struct {
	least, most         float64
	fraction, mayBeNull bool
}

var (
	spans = map[string]span{
		BoltPolls: {most: math.MaxInt32}, BackpressurePolls: {most: math.MaxInt32},
		BoltSleepMillis: {most: math.MaxInt32}, SpoutSleepMillis: {most: math.MaxInt32},
		ProducerBatch: {least: 1, most: math.MaxInt32}, TransferBatch: {least: 1, most: math.MaxInt32},
		ReceiveBuffer: {least: 2, most: 1 << 30}, TransferBuffer: {least: 2, most: 1 << 30},
		FlushMillis:     {most: math.MaxInt32},
		SampleRate:      {least: 1e-9, most: 1, fraction: true},
		Pending:         {least: 1, most: math.MaxInt32, mayBeNull: true},
		SpinMicros:      {most: 100_000, mayBeNull: true},
		SleepMicros:     {least: 1, most: 100_000, mayBeNull: true},
		QueueWaitMillis: {least: 1, most: math.MaxInt32, mayBeNull: true}, CheckMillis: {least: 1, most: math.MaxInt32},
		Executors: {least: 1, most: math.MaxInt32},
		CPU:       {most: 1e6, fraction: true},
		Heap:      {most: 1e7, fraction: true},
	}
	className = regexp.MustCompile(`^"[\w.$]+"$`)
	texts     = map[string]*regexp.Regexp{
		SpoutWait: className, BoltWait: className, BackpressureWait: className,
		Collector: regexp.MustCompile(`^(null|" *(-XX:\+UseParallelGC)? ?(-Xmx[1-9]\d{1,6}m)?")$`),
	}
)

func isConfKey(key string) bool {
	_, isNumber := spans[key]
	return texts[key] != nil || isNumber && !OfComponent(key)
}

func checkValue(key, value string) error {
	if texts[key] != nil && texts[key].MatchString(value) {
		return nil
	}
	kind := key
	if OfComponent(key) {
		kind = key[:strings.Index(key, "/")+1]
	}
	s, known := spans[kind]
	var n *float64
	isNumber := known && json.Unmarshal([]byte(value), &n) == nil
	if isNumber && n == nil && s.mayBeNull {
		return nil
	}
	if !isNumber || n == nil || *n < s.least || *n > s.most || !s.fraction && *n != math.Trunc(*n) {
		return fmt.Errorf("%s cannot be %.40s", Title(key), value)
	}
	return nil
}

// Check finds what would end Nimbus, crash the workers or stall them, were these the changes from the owner's values.
func (c *Conf) Check(to Setting) error {
	for _, key := range to.Keys() {
		if c.Stored[key] == "" {
			return fmt.Errorf("%s is not to be tuned", Title(key))
		}
		err := checkValue(key, to[key])
		if err != nil {
			return err
		}
	}
	for id, executors := range to.ByComponent(Executors) {
		if int(executors) > c.topology.Component(id).Tasks() {
			return fmt.Errorf("%s has too few tasks for %g executors", id, executors)
		}
	}
	most := c.topology.Settings.MaxHeapMB
	for id, heap := range to.ByComponent(Heap) {
		if most > 0 && heap > most {
			return fmt.Errorf("an executor of %s would not fit topology.worker.max.heap.size.mb", id)
		}
	}
	return c.checkBatches(to)
}

func (c *Conf) checkBatches(to Setting) error {
	// Storm flushes no batch that a limit keeps from filling soon enough to matter.
	const pendingPerBatch = 4
	all := c.Owners.With(to)
	for batch, buffer := range map[string]string{ProducerBatch: ReceiveBuffer, TransferBatch: TransferBuffer} {
		size, ours := all.Number(batch), to[batch] != "" || to[Pending] != ""
		switch {
		case size > math.Floor(all.Number(buffer)/2):
			return fmt.Errorf("%s would be above half of %s", batch, buffer)
		case ours && size > 1 && all.Number(FlushMillis) == 0:
			return fmt.Errorf("nothing would flush a %s above 1", batch)
		case ours && size > 1 && all.Number(Pending) > 0 && size*pendingPerBatch > all.Number(Pending):
			return fmt.Errorf("%s would be too large for %s", batch, Pending)
		}
	}
	ours, limit := to[ProducerBatch]+to[ReceiveBuffer]+to[Pending] != "", all.Number(Pending)
	if ours && all.Number(ProducerBatch) > 1 && c.IsAcked() && (limit == 0 || limit > c.MostPending(all)) {
		return fmt.Errorf("with batches, a spout and an acker could wait for each other for good, unless %s is at most %.0f",
			Pending, c.MostPending(all))
	}
	return nil
}

// IsAcked says whether the topology has ackers.
func (c *Conf) IsAcked() bool { return c.topology.Component(scheduler.AckerID) != nil }

// MostPending is the limit under which acks fill no more than half of a spout's queue. A spout reads no ack while it
// flushes a batch to a full acker, and an acker takes nothing while that spout's queue is full.
func (c *Conf) MostPending(all Setting) float64 {
	tasks := 1
	for _, component := range c.topology.Components {
		if component.Kind == scheduler.Spout && len(component.Executors) > 0 {
			tasks = max(tasks, component.Executors[0].Tasks())
		}
	}
	return math.Floor(all.Number(ReceiveBuffer) / 2 / float64(tasks))
}
