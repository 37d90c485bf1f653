package scheduler

// Mode says what becomes of a policy's proposals.
type Mode string

// The modes, from the least to the most that may happen.
const (
	Off    Mode = "off"
	Advise Mode = "advise"
	Act    Mode = "act"
)

// Policy looks at a running topology, and may propose a change. It never acts: guards, the record and the read-back are not its business.
type Policy interface {
	// Propose must depend on the situation alone.
	Propose(s Situation) Proposal
}

// Situation is a topology that has a worker for every executor, with fresh and complete measurements
// unless the policy needs none.
type Situation struct {
	Review      *Review
	Topology    *Topology
	Observation *Observation
}

// Proposal is a change with its reasons or, without a Rearrangement, the reasons for making none.
type Proposal struct {
	Rearrangement *Rearrangement
	// Gain is what the change is expected to bring, as a fraction.
	Gain    float64
	Reasons []string
}
