package prediction

import (
	"fmt"
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/learn"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/scheduler"
)

// Fit says what a component's cost rests on.
type Fit struct {
	Topology  string `json:"topology,omitempty"`
	Component string `json:"component,omitempty"`
	Class     string `json:"class,omitempty"`
	// Rows counts the measurements. Without any, the cost was given.
	Rows int `json:"rows"`
	// CPUMicros and BlockedMicros are the medians, per tuple.
	CPUMicros     float64 `json:"cpu_micros"`
	BlockedMicros float64 `json:"blocked_micros"`
	// Learner predicts its CPU time, and TimeLearner its whole time. Scores are the cross-validated errors of the latter's logarithm.
	Learner     string        `json:"learner,omitempty"`
	TimeLearner string        `json:"time_learner,omitempty"`
	Scores      []learn.Score `json:"scores,omitempty"`
	Rough       bool          `json:"rough,omitempty"`

	rows []profiles.Row
	// These are taken to be the same at any parallelism.
	heldMicros, concurrency float64
	cpu, time               *learn.Chosen
	// least and most are the corners of what was measured.
	least, most parallelism
	known       map[parallelism]estimates
}

// parallelism is the workers, the component's executors, and the spouts'.
type parallelism [3]int

var parallelismNames = [3]string{"workers", "executors", "spout executors"}

func (p parallelism) features() []float64 {
	return []float64{float64(p[0]), float64(p[1]), float64(p[2])}
}

// estimates are of logarithms.
type estimates struct{ cpu, time learn.Estimate }

// analytic is the performance model's own view: a tuple costs the same at any parallelism, and placement explains the rest.
type analytic float64

func (analytic) Name() string { return "analytic" }

func (analytic) Fit(samples []learn.Sample, _ uint64) learn.Model {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.Y
	}
	slices.Sort(values)
	return analytic((values[(len(values)-1)/2] + values[len(values)/2]) / 2)
}

func (a analytic) Predict([]float64) float64 { return float64(a) }

func blockedMicros(r *profiles.Row) float64 { return orElse(r.BlockedMicros, 0) }

func orElse(figure, otherwise float64) float64 {
	if math.IsNaN(figure) {
		return otherwise
	}
	return figure
}

func summarize(rows []profiles.Row) *Fit {
	return &Fit{
		rows: rows, CPUMicros: profiles.Median(rows, (*profiles.Row).Micros), BlockedMicros: profiles.Median(rows, blockedMicros),
		Rough:       slices.ContainsFunc(rows, func(r profiles.Row) bool { return r.Rough }),
		heldMicros:  orElse(profiles.Median(rows, func(r *profiles.Row) float64 { return r.HeldMicros }), 0),
		concurrency: orElse(profiles.Median(rows, func(r *profiles.Row) float64 { return r.Concurrency }), 0),
	}
}

// Learn picks the learners for a profile, which needs a row.
func Learn(rows []profiles.Row, seed uint64) (f *Fit, err error) {
	// No tuple is free, and a logarithm needs that. The latest rows are the likeliest to be of today's code.
	const leastMicros, mostRows = 0.01, 100
	f = summarize(rows[max(0, len(rows)-mostRows):])
	f.Rows, f.known, f.least = len(f.rows), map[parallelism]estimates{}, parallelism{math.MaxInt, math.MaxInt, math.MaxInt}
	var cpu, time []learn.Sample
	for i := range f.rows {
		r := &f.rows[i]
		at := parallelism{int(r.Workers), int(r.Executors), int(orElse(r.SpoutExecutors, 1))}
		for d := range at {
			f.least[d], f.most[d] = min(f.least[d], at[d]), max(f.most[d], at[d])
		}
		cpu = append(cpu, learn.Sample{X: at.features(), Y: math.Log(max(leastMicros, r.Micros()))})
		time = append(time, learn.Sample{X: at.features(), Y: math.Log(max(leastMicros, r.Micros()+blockedMicros(r)))})
	}
	learners := []learn.Learner{analytic(0), learn.Perceptron{}, learn.Forest{}}
	if f.cpu, err = learn.Choose(cpu, learners, seed); err != nil {
		return nil, err
	}
	if f.time = f.cpu; slices.ContainsFunc(f.rows, func(r profiles.Row) bool { return blockedMicros(&r) > 0 }) {
		if f.time, err = learn.Choose(time, learners, seed); err != nil {
			return nil, err
		}
	}
	f.Learner, f.TimeLearner, f.Scores = f.cpu.Name, f.time.Name, f.time.Scores
	return f, nil
}

// side picks a figure out of an estimate.
type side func(learn.Estimate) float64

func likely(e learn.Estimate) float64  { return e.Value }
func cheap(e learn.Estimate) float64   { return e.Low }
func dearest(e learn.Estimate) float64 { return e.High }

// cost is, outside what was measured, that at the nearest point inside: a search would otherwise seek out a learner's wildest guess.
func (f *Fit) cost(at parallelism, pick side) scheduler.ComponentCost {
	if f.cpu == nil {
		return scheduler.ComponentCost{CPUMicros: f.CPUMicros, BlockedMicros: f.BlockedMicros}
	}
	for d := range at {
		at[d] = min(max(at[d], f.least[d]), f.most[d])
	}
	e, known := f.known[at]
	if !known {
		e = estimates{cpu: f.cpu.Estimate(at.features()), time: f.time.Estimate(at.features())}
		f.known[at] = e
	}
	cpu := math.Exp(pick(e.cpu))
	return scheduler.ComponentCost{CPUMicros: cpu, BlockedMicros: max(0, math.Exp(pick(e.time))-cpu)}
}

// outside says where a parallelism lies beyond what was measured, and by how many doublings at most.
func (f *Fit) outside(at parallelism) (clauses []string, doublings float64) {
	for d := 0; d < len(at) && f.cpu != nil; d++ {
		nearest := min(max(at[d], f.least[d]), f.most[d])
		if nearest == at[d] {
			continue
		}
		measured := fmt.Sprint(f.least[d])
		if f.most[d] > f.least[d] {
			measured += fmt.Sprint(" to ", f.most[d])
		}
		clauses = append(clauses, fmt.Sprintf("%s %d (measured: %s)", parallelismNames[d], at[d], measured))
		doublings = max(doublings, math.Abs(math.Log2(float64(at[d])/float64(max(1, nearest)))))
	}
	return clauses, doublings
}
