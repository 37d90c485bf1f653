// Package tuning reads a table of tried configurations, and finds the best of them and the next ones worth trying.
package tuning

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/learn"
)

// DefaultNext is a round of trials that is worth setting up, and still short enough for its results to steer the next.
const DefaultNext = 5

// Request is what the user wants to know.
type Request struct {
	// MaxLatency is in the unit of the table's column, and 0 for no limit.
	MaxLatency float64
	// Next is the most suggestions to make.
	Next int
	Seed uint64
}

// Advice has its figures in the table's own units.
type Advice struct {
	// Settings names the values of each configuration.
	Settings         []string `json:"settings"`
	ThroughputColumn string   `json:"throughputColumn"`
	LatencyColumn    string   `json:"latencyColumn,omitempty"`
	MaxLatency       float64  `json:"maxLatency,omitempty"`
	Runs             int      `json:"runs"`
	Tried            int      `json:"tried"`
	// Best is the fastest trial within the limit. If there is none, Nearest is the one with the lowest latency.
	Best    *Result `json:"best"`
	Nearest *Result `json:"nearest,omitempty"`
	// Next is the most promising of so many Candidates.
	Next            []Suggestion `json:"next"`
	Candidates      int          `json:"candidates"`
	Source          Source       `json:"source"`
	ThroughputModel *Model       `json:"throughputModel,omitempty"`
	LatencyModel    *Model       `json:"latencyModel,omitempty"`
	Notes           []string     `json:"notes,omitempty"`
}

// Model names the learner that predicts a column. The scores are errors in natural logarithms.
type Model struct {
	Learner string        `json:"learner"`
	Scores  []learn.Score `json:"scores,omitempty"`
}

// Suggestion has what a run is predicted to give, if it does not fail.
type Suggestion struct {
	Values     Configuration `json:"values"`
	Throughput Interval      `json:"throughput"`
	Latency    *Interval     `json:"latency,omitempty"`
	// Extrapolates names the settings whose values lie outside those that gave results.
	Extrapolates []string `json:"extrapolates,omitempty"`
}

// Interval holds nine results in ten.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Advise fails only if the table cannot answer the request.
func (m *Measurements) Advise(r Request) (*Advice, error) {
	// Ties and random draws go by position, so the work is done in an order that moving a column does not change.
	byTitle, back := alphabetical(m.settings)
	a, err := m.reordered(byTitle).advise(r)
	if err != nil {
		return nil, err
	}
	a.reorder(back)
	return a, nil
}

func (m *Measurements) advise(r Request) (*Advice, error) {
	trials := ranked(m.Trials(), r.MaxLatency)
	a := &Advice{
		Settings: m.settings, ThroughputColumn: m.throughput, LatencyColumn: m.latency, MaxLatency: r.MaxLatency,
		Runs: len(m.runs), Tried: len(trials), Next: []Suggestion{},
	}
	switch first := &trials[0]; {
	case first.Throughput == 0:
		return nil, fmt.Errorf("%s: every configuration failed in most of its runs: measure at least one that runs", m.name)
	case first.meets(r.MaxLatency):
		a.Best = first
	case first.Latency == 0:
		return nil, fmt.Errorf("%s has no latencies to hold against the limit: add them, or name their column with --latency-column", m.name)
	default:
		a.Nearest = first
	}
	candidates, source := m.untried(trials, r)
	a.Candidates, a.Source = len(candidates), source
	if len(candidates) > 0 && r.Next > 0 {
		if err := a.suggest(trials, candidates, r); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
	}
	a.Notes = slices.Concat(m.notes, a.caveats(trials))
	return a, nil
}
