package scheduler

// Mode says what becomes of a policy's proposals.
type Mode string

// The modes, from the least to the most that may happen.
const (
	Off    Mode = "off"
	Advise Mode = "advise"
	Act    Mode = "act"
)
