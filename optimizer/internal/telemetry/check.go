package telemetry

import (
	"errors"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

const (
	mostNameBytes = 1024
	mostStreams   = 10_000
	longestUptime = 20 * 365 * 24 * time.Hour
	// No thread handles a tuple in a nanosecond, and no machine has more cores or bytes than these.
	mostPerSecond, mostCores, mostBytes = 1e9, 1 << 16, 1 << 60
	mostTupleBytes                      = 1 << 31
)

// checker keeps the first figure that is out of range.
type checker struct{ fault error }

func (c *checker) within(what string, most float64, figures ...int64) {
	for _, figure := range figures {
		c.amount(what, most, float64(figure))
	}
}

func (c *checker) amount(what string, most, figure float64) {
	if !(figure >= 0 && figure <= most) && c.fault == nil {
		c.fault = fmt.Errorf("%s is %g", what, figure)
	}
}

func (c *checker) ifKnown(what string, most float64, figures ...*int64) {
	for _, figure := range figures {
		if figure != nil {
			c.within(what, most, *figure)
		}
	}
}

// check finds what no worker could have measured. It returns the highest task that the report delivers to.
func check(r *exchange.Report) (lastTask int, err error) {
	var c checker
	c.within("the length of a name", mostNameBytes, int64(len(r.Topology)), int64(len(r.Host)), int64(len(stampOf(r))))
	c.within("the number of streams", mostStreams, int64(len(r.Streams)))
	c.within("the uptime", float64(longestUptime), int64(r.Uptime))
	// Threads and the process are older than the plugin, which starts the clock.
	secs := (r.Uptime + time.Hour).Seconds()
	c.ifKnown("a time", 1e9*secs*mostCores, r.CPUNanos, r.SendingNanos, r.ReceivingNanos, r.CompilingMillis,
		r.CollectingMillis)
	for i := range r.Executors {
		e := &r.Executors[i]
		c.within("a count", secs*mostPerSecond, e.Emitted, e.Executed, e.Acked, e.Failed, e.Timed)
		c.within("a sum of latencies", 1000*secs*float64(e.Timed), e.TimedMillis)
		c.ifKnown("a thread's time", 1e9*secs, e.CPUNanos, e.RunDelayNanos, e.WakeUps)
		c.ifKnown("a spout's time", 1000*secs, e.PendingMillis, e.BackpressureMillis)
		c.work(e, secs)
		c.ifKnown("a lag", mostBytes, e.Lag)
		c.ifKnown("a count of partitions", mostTasks, e.Partitions)
		c.amount("a rate of input", mostPerSecond, OrZero(e.InputRate))
		if w := e.Runtime; w != nil {
			c.within("a wrapper's figure", secs*mostPerSecond, w.ThrottledMillis, w.LoadedMillis, w.Replayed, w.DeadLetters, w.Unsent,
				w.Unstored, w.StoreWaitMillis, w.StoreFailures, w.Lost, w.LossAlarms)
		}
		if g := e.Gate; g != nil {
			c.within("a gate's figure", secs*mostPerSecond,
				int64(g.Window), g.WindowAcks, g.WindowNanos, g.ProbeAcks, g.ProbeNanos, int64(g.Needed))
		}
		if e.QueueFill != nil {
			c.amount("a queue's fill", 1, *e.QueueFill)
		}
	}
	for i := range r.Streams {
		s := &r.Streams[i]
		c.within("the length of a name", mostNameBytes, int64(len(s.Component)), int64(len(s.ID)))
		c.within("a count", secs*mostPerSecond, s.Emitted, s.Sized)
		c.within("a sum of sizes", mostTupleBytes*float64(s.Sized+1), s.SizedBytes)
		lastTask = max(lastTask, c.packed(s.Delivered, secs))
	}
	c.within("the number of sketches of keys", exchange.MostSketches, int64(len(r.Keys)))
	for i := range r.Keys {
		c.sketch(&r.Keys[i], secs)
	}
	n := &r.Node
	c.ifKnown("a size", mostBytes, r.LiveHeapBytes, r.MaxHeapBytes, n.MemoryBytes, n.MemoryUsedBytes,
		n.ReceivedBytes, n.SentBytes, n.DiskBytes, n.DiskUsedBytes)
	c.ifKnown("the node's CPU time", 1<<63, n.BusyNanos)
	c.ifKnown("the node's link speed or energy", 1<<63, n.LinkBytesPerSec, n.EnergyMicrojoules)
	if n.Cores != nil {
		c.amount("the number of cores", mostCores, *n.Cores)
	}
	return lastTask, c.fault
}

// work checks what is measured beyond execute.
func (c *checker) work(e *exchange.ExecutorCounts, secs float64) {
	c.within("a count", secs*mostPerSecond, e.Processed)
	c.within("a sum of latencies", 1000*secs*float64(e.Processed+1), e.ProcessedMillis)
	c.within("a time", 1000*secs*mostCores, e.ChoreMillis, e.InactiveMillis)
	c.ifKnown("a time", 1e9*secs*mostCores, e.SubprocessNanos)
	c.ifKnown("a size", 1<<63, e.AllocatedBytes)
	c.within("the number of tasks with helpers", float64(max(0, e.Tasks())), int64(len(e.Helpers)))
	for _, h := range e.Helpers {
		c.within("a number of threads", mostCores, int64(h.Threads))
		c.within("a thread's time", 1e9*secs, h.BusyNanos, h.FullNanos)
		c.within("a time", 1e9*secs*mostCores, h.CPUNanos)
	}
	c.within("a latency's bucket", exchange.Buckets-1,
		int64(c.packed(e.SampledLatencies, secs)), int64(c.packed(e.InOrderLatencies, secs)))
}

func (c *checker) sketch(k *exchange.KeyCounts, secs float64) {
	c.within("the length of a name", mostNameBytes, int64(len(k.Source)), int64(len(k.Stream)))
	c.within("a count", secs*mostPerSecond, k.Tuples, k.Samples)
	for _, rest := range []exchange.Packed{k.Counts, k.Partners} {
		for slot := 0; len(rest) > 0 && c.fault == nil; slot++ {
			var step uint64
			step, _, rest = rest.Next()
			if step == 0 || float64(step) > secs*mostPerSecond || slot == exchange.SketchSlots {
				c.fault = errors.New("a sketch of keys is malformed")
			}
		}
	}
}

// packed returns the last task or bucket.
func (c *checker) packed(rest exchange.Packed, secs float64) (last int) {
	most := uint64(secs * mostPerSecond)
	for len(rest) > 0 && c.fault == nil {
		var step, tuples uint64
		if step, tuples, rest = rest.Next(); step == 0 || step > mostTasks {
			c.fault = errors.New("its deliveries or latencies are malformed")
			return 0
		}
		if tuples > most {
			c.amount("a count", secs*mostPerSecond, float64(tuples))
		}
		last += int(step)
	}
	return last
}
