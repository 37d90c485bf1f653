// Package slottime is the model that the strategies idp and bat share, after Jian, Ping and Zhang:
// a slot with n executors that each need CPU share P, on which its node offers CPU C, takes time n²·P/C.
package slottime

import "math"

// Model is one instance of the problem: how many of the executors should each slot get?
type Model struct {
	Executors int
	// ExecutorCPU is P.
	ExecutorCPU float64
	Slots       []Slot
}

// Slot takes between one and Max executors.
type Slot struct {
	// Node is a position in the problem's nodes.
	Node int
	// CPU is C.
	CPU float64
	Max int
}

// Time is the time of slot i with n executors.
func (m *Model) Time(i, n int) float64 {
	return float64(n) * float64(n) * m.ExecutorCPU / m.Slots[i].CPU
}

// Score judges a vector: by total time first, then by balance.
type Score struct {
	Total float64
	// Deviation is the standard deviation of the slots' times.
	Deviation float64
}

// Score judges the vector that gives slot i counts[i] executors.
func (m *Model) Score(counts []int) Score {
	var sum, squares float64
	for i, n := range counts {
		t := m.Time(i, n)
		sum += t
		squares += t * t
	}
	mean := sum / float64(len(counts))
	return Score{Total: sum, Deviation: math.Sqrt(max(0, squares/float64(len(counts))-mean*mean))}
}

// Beats says whether s is the better score.
func (s Score) Beats(other Score) bool {
	if Tied(s.Total, other.Total) {
		return s.Deviation < other.Deviation
	}
	return s.Total < other.Total
}

// Tied says whether two times differ by no more than rounding.
func Tied(a, b float64) bool {
	return math.Abs(a-b) <= 1e-12*max(a, b)
}
