package scheduler

import "fmt"

// Costs is what a topology's tuples are known to cost.
type Costs struct {
	// Components is by id. One that is absent costs nothing.
	Components map[string]ComponentCost `json:"components"`
	// Streams that are absent carry one tuple out per tuple in.
	Streams []StreamCost `json:"streams,omitempty"`
	// SendMicros and ReceiveMicros are the CPU time of a tuple that leaves its worker. Each grows by MicrosPerKB.
	SendMicros    float64 `json:"send_micros"`
	ReceiveMicros float64 `json:"receive_micros"`
	MicrosPerKB   float64 `json:"micros_per_kb,omitempty"`
	// WorkerCPUPercent is what a worker uses whatever its load.
	WorkerCPUPercent float64 `json:"worker_cpu_percent,omitempty"`
	// ExecutorCPUPercent is what each executor adds to that, in polling its queue.
	ExecutorCPUPercent float64 `json:"executor_cpu_percent,omitempty"`
	// WorkerHeapMB is the heap that a worker was measured to need.
	WorkerHeapMB float64 `json:"worker_heap_mb,omitempty"`
	// DelayMicros is the part of the measured latency that the model does not explain.
	DelayMicros float64 `json:"delay_micros,omitempty"`
	// Evenness, from 0 to 1, is how much less its tuples were measured to queue than if they came at random.
	Evenness float64 `json:"evenness,omitempty"`
	// Rough costs come from Storm's own statistics, which leave much to guess.
	Rough bool `json:"rough,omitempty"`
}

// ComponentCost is the cost of one tuple in a component.
type ComponentCost struct {
	CPUMicros     float64 `json:"cpu_micros"`
	BlockedMicros float64 `json:"blocked_micros,omitempty"`
	// HeldMicros is how long a tuple rests there unacked, and takes no thread's time: in a window or a batch.
	HeldMicros float64 `json:"held_micros,omitempty"`
	// Concurrency, unless zero, means that each task does the work on threads of its own, or in a subprocess,
	// and gets through so many tuples' time at once.
	Concurrency float64 `json:"concurrency,omitempty"`
	// InputWeight is a spout's part of the topology's input. Zero means its number of executors.
	InputWeight float64 `json:"input_weight,omitempty"`
}

// StreamCost describes one input of the component To.
type StreamCost struct {
	From     string  `json:"from"`
	To       string  `json:"to"`
	Stream   string  `json:"stream,omitempty"`
	OutPerIn float64 `json:"out_per_in"`
	Bytes    float64 `json:"bytes,omitempty"`
	// TaskShares holds each receiving task's part of a keyed stream, in task order.
	TaskShares []float64 `json:"task_shares,omitempty"`
}

// Validate finds a figure that is negative or not a number. Nil costs are valid.
func (c *Costs) Validate() error {
	if c == nil {
		return nil
	}
	amounts := []float64{
		c.SendMicros, c.ReceiveMicros, c.MicrosPerKB, c.WorkerCPUPercent, c.ExecutorCPUPercent, c.WorkerHeapMB,
		c.DelayMicros, c.Evenness,
	}
	for _, cost := range c.Components {
		amounts = append(amounts, cost.CPUMicros, cost.BlockedMicros, cost.HeldMicros, cost.Concurrency,
			cost.InputWeight)
	}
	for _, s := range c.Streams {
		amounts = append(append(amounts, s.OutPerIn, s.Bytes), s.TaskShares...)
	}
	if err := validateAmounts(nil, amounts...); err != nil {
		return fmt.Errorf("costs: %w", err)
	}
	return nil
}

func (c *Costs) stream(in Input, to string) StreamCost {
	if c != nil {
		for _, s := range c.Streams {
			if s.From == in.From && s.Stream == in.Stream && s.To == to {
				return s
			}
		}
	}
	return StreamCost{OutPerIn: 1}
}
