package telemetry

import "github.com/stormvane/stormvane/scheduler"

// What threads cannot tell apart was measured with the lab's WordCount and CyberShake, on Storm's default settings.
const (
	// pollingCores is what an executor on a busy node burns in finding its queue empty.
	pollingCores = 0.02
	// hiddenHop is what a hop costs in executors' threads, for serializing and for cold caches, as a multiple of its cost in the transport's.
	hiddenHop = 0.7
)

const (
	// workerCores goes into heartbeats and timers. With time to spare, up to quietWorkerCores is taken to go into such things.
	workerCores, quietWorkerCores = 0.02, 0.1
	// The transport's usual cost for a small tuple, and for each KiB more, where too few hop for it to be measured.
	usualSendMicros, usualReceiveMicros, usualMicrosPerKB = 0.4, 0.35, 0.5
	leastHopsPerWorker                                    = 5000
	// usualMicros is what Storm itself spends on a tuple in an executor.
	usualMicros = 1
)

// priceByLatency takes all of a bolt's time for CPU, since Nimbus cannot tell that from waiting.
func priceByLatency(costs *scheduler.Costs, o *scheduler.Observation) {
	costs.SendMicros, costs.ReceiveMicros = (1+hiddenHop)*usualSendMicros, (1+hiddenHop)*usualReceiveMicros
	costs.WorkerCPUPercent, costs.ExecutorCPUPercent = 100*workerCores, 100*pollingCores
	for i := range o.Components {
		c := &o.Components[i]
		cost := scheduler.ComponentCost{CPUMicros: usualMicros, InputWeight: inputWeight(c, o)}
		if c.Kind != scheduler.Spout {
			cost.CPUMicros += OrZero(c.LatencyMillis) * micros / millis
		}
		costs.Components[c.ID] = cost
	}
}

// leastWeight is that of an idle spout, as zero would mean its number of executors.
const leastWeight = 1e-9

func inputWeight(c *scheduler.ComponentLoad, o *scheduler.Observation) float64 {
	if c.Kind != scheduler.Spout {
		return 0
	}
	return max(leastWeight, c.EmitRate/o.Rate)
}

// priceByCPU splits what the processes use into what goes with a tuple, with a hop, and with merely being there.
func priceByCPU(costs *scheduler.Costs, o *scheduler.Observation) {
	// Collecting garbage, and threads of which nothing is known, go with the work that is done.
	var process, threads, heapMB float64
	for _, w := range o.Workers {
		process, threads = process+OrZero(w.Cores), threads+OrZero(w.SendingCores)+OrZero(w.ReceivingCores)
		heapMB = max(heapMB, OrZero(w.LiveHeapMB))
	}
	polling := pollingCores
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			if h := e.Helpers; h != nil {
				process, threads = process-h.SubprocessCores, threads+h.Cores
			}
			if threads += OrZero(e.Cores); e.Cores != nil {
				// No thread can poll for more than it uses.
				polling = min(polling, *e.Cores)
			}
		}
	}
	fixed := min(quietWorkerCores, max(0, process-threads)/float64(len(o.Workers)))
	if o.Busy() {
		fixed = min(fixed, workerCores)
	}
	scale := max(1, (process-fixed*float64(len(o.Workers)))/max(threads, workerCores))
	// A collector needs about as much room again as is live.
	costs.WorkerCPUPercent, costs.ExecutorCPUPercent, costs.WorkerHeapMB = 100*fixed, 100*polling, 2*heapMB

	priceHops(costs, o)
	hidden, wakeUp := hiddenInThreads(costs, o), wakeUpSecs(o)
	costs.SendMicros, costs.ReceiveMicros = scale*(1+hiddenHop)*costs.SendMicros, scale*(1+hiddenHop)*costs.ReceiveMicros
	costs.MicrosPerKB *= scale * (1 + hiddenHop)
	for i := range o.Components {
		// However the constants fit a topology, hops explain only a part of a thread's time.
		const leastOwn = 0.4
		c := &o.Components[i]
		cost := scheduler.ComponentCost{InputWeight: inputWeight(c, o)}
		if tuples := tuplesIn(c); tuples > 0 {
			inThread := threadMicros(c, polling, wakeUp)
			cost.CPUMicros = scale * max(leastOwn*inThread, inThread-hidden[c.ID]/tuples)
			cost.BlockedMicros = lowPerTuple(c, func(e scheduler.ExecutorLoad) float64 { return OrZero(e.Blocked) })
			priceHelpers(&cost, c, scale)
		}
		costs.Components[c.ID] = cost
	}
}

// priceHops sets what a hop costs in the transport's threads alone.
func priceHops(costs *scheduler.Costs, o *scheduler.Observation) {
	// Tuples below this size cost the same whatever it is.
	const smallKB, bytesPerKB = 0.1, 1024
	costs.SendMicros, costs.ReceiveMicros, costs.MicrosPerKB = usualSendMicros, usualReceiveMicros, usualMicrosPerKB
	var hops, sending, receiving, kilobytes float64
	for _, w := range o.Workers {
		hops, sending, receiving = hops+w.SentRate, sending+OrZero(w.SendingCores), receiving+OrZero(w.ReceivingCores)
	}
	for _, s := range o.Streams {
		kilobytes += OrZero(s.RemoteRate) * OrZero(s.Bytes) / bytesPerKB
	}
	if hops < leastHopsPerWorker*float64(len(o.Workers)) || sending == 0 || receiving == 0 {
		return
	}
	send, receive, size := micros*sending/hops, micros*receiving/hops, kilobytes/hops
	if size > smallKB {
		costs.MicrosPerKB = max(0, send+receive-usualSendMicros-usualReceiveMicros) / 2 / size
	}
	costs.SendMicros, costs.ReceiveMicros = max(send/4, send-costs.MicrosPerKB*size), max(receive/4, receive-costs.MicrosPerKB*size)
}

// hiddenInThreads is the microseconds in each second that hops take in each component's threads.
func hiddenInThreads(transport *scheduler.Costs, o *scheduler.Observation) map[string]float64 {
	hidden := map[string]float64{}
	for _, s := range o.Streams {
		bySize := transport.MicrosPerKB * OrZero(s.Bytes) / 1024
		hidden[s.From] += hiddenHop * OrZero(s.RemoteRate) * (transport.SendMicros + bySize)
		hidden[s.To] += hiddenHop * OrZero(s.RemoteRate) * (transport.ReceiveMicros + bySize)
	}
	return hidden
}
