package scheduler

// Cause is a kind of thing that holds a topology back.
type Cause string

// What diagnosis tells apart.
const (
	TooFewExecutors Cause = "too few executors"
	KeySkew         Cause = "skew"
	SlowHost        Cause = "slow host"
	SlowSink        Cause = "slow sink"
	PendingLimit    Cause = "pending limit"
	FewPartitions   Cause = "partitions"
	FullCluster     Cause = "full cluster"
	Throttled       Cause = "throttled"
	FullPool        Cause = "thread pool"
	SlowSubprocess  Cause = "subprocess"
	Collecting      Cause = "garbage collection"
	BusyAckers      Cause = "ackers"
	Timeouts        Cause = "timeouts"
)

// Finding is a cause with its remedy.
type Finding struct {
	Cause     Cause  `json:"cause"`
	Component string `json:"component,omitempty"`
	Text      string `json:"text"`
}
