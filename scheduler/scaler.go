package scheduler

// Scaler is a scaling policy. It says how large a topology should be now. The dead band, delays, the task ceiling and rollback are
// not its business: the optimizer's guards decide how much of the answer is carried out, and when.
type Scaler interface {
	// Scale must depend on the sizing alone, and leave it unmodified.
	Scale(s *Sizing) (Scaling, error)
}

// Scaling is a scaler's answer. A component that its size leaves out stays as it is, and so do zero workers.
type Scaling struct {
	Size    Size
	Reasons []string
}

// Sizing is a running topology with what it has done and what it should do. Build it with field names: later releases add fields.
type Sizing struct {
	Settings Settings
	// Supervisors have only the slots and resources that other topologies leave.
	Supervisors []Supervisor
	Topology    *Topology
	// Demand is the tuples a second to size for: the target, or the input with a share of any backlog.
	Demand float64
	// LatencyMillis, unless zero, limits the complete latency.
	LatencyMillis float64
	// Least and Most bound the answer. They hold the owner's and the admin's limits, and what diagnosis has ruled out.
	Least, Most Size
	Tuning      Tuning
	// Readings are one interval apart, oldest first, and all of the present size. There are at least three.
	Readings []Reading
	// Trials are the last sizes that it grew from while saturated, oldest first.
	Trials []Trial

	// review is nil in a plugin.
	review *Review
	round  Round
	// hotKeys is by bolt, and nil in a plugin.
	hotKeys map[string]float64
}

// SetHotKey gives the measured share of a bolt's tuples that no number of tasks can split. [Load.HotKey] then need not guess it.
func (s *Sizing) SetHotKey(bolt string, share float64) {
	if s.hotKeys == nil {
		s.hotKeys = map[string]float64{}
	}
	s.hotKeys[bolt] = share
}

// Tuning is the admin's and the owner's figures for the built-in scalers. Shares run from 0 to 1.
type Tuning struct {
	// Utilization is how busy the busiest executor should be. From Low to High is the dead band.
	Utilization, Low, High float64
	ExecutorsPerWorker     int
	// FailShare is the share of tuples that is expected to fail.
	FailShare float64
	Rules     RuleTuning
}

// RuleTuning is the thresholds of the policy rules.
type RuleTuning struct {
	// A rise in throughput of under Rise, or a fall of over Fall, adds to the severity. Above Severity, the policy acts.
	Rise, Fall float64
	Severity   int
	// A bolt above Capacity gains an executor. If the bolts' sum to under IdleCapacity, a worker goes.
	Capacity, IdleCapacity float64
}

// Reading is the gist of one observation of settled workers. Rates are in tuples a second, and what is nil is unknown.
type Reading struct {
	Rate, FailRate float64
	LatencyMillis  *float64
	// InputRate is what arrives at the source, and Lag the records that wait there.
	InputRate, Lag *float64
	// Saturated means that the topology, and not its input, sets the rate. CPUBound means that one of its nodes has no CPU to spare.
	Saturated, CPUBound bool
	// Components is in the order of Topology.Components.
	Components []ComponentReading
}

// ComponentReading sums up a component's executors.
type ComponentReading struct {
	Rate                      float64
	MeanCapacity, MaxCapacity float64
	// Partitions is zero unless it is a spout that is known to read so many.
	Partitions int
}

// Trial is what a topology did at one size.
type Trial struct {
	Size Size    `json:"size"`
	Rate float64 `json:"rate"`
	// BusyMillis is a tuple's time in each bolt.
	BusyMillis map[string]float64 `json:"busy_millis,omitempty"`
}

// ScalingSettings are an owner's choices for autoscaling. Zero values leave them to the admin.
type ScalingSettings struct {
	Mode   Mode   `json:"mode,omitempty"`
	Policy string `json:"policy,omitempty"`
	// Target is in tuples a second. Without one, the goal is to keep up with the input.
	Target        float64 `json:"target,omitempty"`
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	Utilization   float64 `json:"utilization,omitempty"`
	MinWorkers    int     `json:"min_workers,omitempty"`
	MaxWorkers    int     `json:"max_workers,omitempty"`
	// MinExecutors and MaxExecutors are by component. The empty id stands for all that are not named.
	MinExecutors map[string]int `json:"min_executors,omitempty"`
	MaxExecutors map[string]int `json:"max_executors,omitempty"`
	Fixed        []string       `json:"fixed,omitempty"`
	// MaxPending, unless zero, allows topology.max.spout.pending to be changed, up to this.
	MaxPending int `json:"max_pending,omitempty"`
	// Freeze is the times in which no policy acts, as the owner wrote them.
	Freeze string `json:"freeze,omitempty"`
	// Consent is the owner's word that a copy may take over. With Overlap, both run until the copy has caught up.
	Consent bool `json:"consent,omitempty"`
	Overlap bool `json:"overlap,omitempty"`
	// Replaces is the id that a copy was submitted with. Anyone may write one there: Topology.Replaces is the proof.
	Replaces string `json:"replaces,omitempty"`
	// Spare has a word for each bolt: "added" if it got spare tasks at submission, or else the cause.
	Spare map[string]string `json:"spare,omitempty"`
}
