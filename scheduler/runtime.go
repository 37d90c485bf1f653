package scheduler

// RuntimeLoad is the state of the runtime library's wrappers around a component. Each share of time is that of the executor with the most.
type RuntimeLoad struct {
	// Throttled is the share of its time that stepwise backpressure holds it back, and Loaded that in which it asks that of others.
	Throttled float64 `json:"throttled"`
	Loaded    float64 `json:"loaded"`
	// Replayed and DeadLetters count from its workers' start. Unsent is the failed tuples that Kafka lacks at the moment.
	Replayed    int64 `json:"replayed"`
	DeadLetters int64 `json:"dead_letters"`
	Unsent      int64 `json:"unsent"`
	// Unstored is the results in its queues, and StoreWait the share of its time that it waits for room there.
	Unstored      int64   `json:"unstored"`
	StoreWait     float64 `json:"store_wait"`
	StoreFailRate float64 `json:"store_fail_rate"`
	// Lost counts the results that are known to be, and LossAlarms the occasions on which some may have been.
	Lost       int64 `json:"lost"`
	LossAlarms int64 `json:"loss_alarms"`
}

// tellingShare of the time is more than a burst accounts for.
const tellingShare = 0.2

// IsThrottled says whether the component is held back for another's sake. It is false for nil, as are the next two.
func (r *RuntimeLoad) IsThrottled() bool { return r != nil && r.Throttled >= tellingShare }

// IsOverloaded says whether it holds others back without being held back itself.
func (r *RuntimeLoad) IsOverloaded() bool {
	return r != nil && r.Loaded >= tellingShare && !r.IsThrottled()
}

// WaitsForStore says whether its store fails, or does not keep up.
func (r *RuntimeLoad) WaitsForStore() bool {
	return r != nil && (r.StoreWait >= tellingShare || r.StoreFailRate > 0)
}
