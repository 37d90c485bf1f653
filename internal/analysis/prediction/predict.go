package prediction

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// Question is what to predict. Limits that are zero do not apply.
type Question struct {
	Subject   *Subject
	Library   Library
	Cluster   *Cluster
	Placement Placement
	// Terms get their Settings from the cluster.
	Terms scheduler.Terms
	// Fixed has the figures that are not searched. BeyondTasks lets the bolts of a running topology outgrow theirs.
	Fixed       scheduler.Size
	BeyondTasks bool
	// MostWorkers and MostExecutors, if zero, are 16 and 32, or twice what the topology has if that is more.
	MostWorkers, MostExecutors int
	Limits
	Seed uint64
	// Method and Evaluations, if set, override the choice by the size of the space.
	Method      Method
	Evaluations int
	// Progress, if set, is told the share of the search that is done. That is 1 only once, at the end, also after a failure.
	Progress func(share float64)
}

func (q *Question) mostWorkers() int {
	return cmp.Or(q.MostWorkers, max(16, 2*q.Subject.present.Workers))
}

func (q *Question) mostExecutors(id string) int {
	return cmp.Or(q.MostExecutors, max(32, 2*q.Subject.present.Executors[id]))
}

// Slots is how many the question could use.
func (q *Question) Slots() int {
	return max(q.mostWorkers(), q.Fixed.Workers, q.Subject.present.Workers)
}

// Option is a size with what it is expected to do.
type Option struct {
	scheduler.Size
	// Rate is the spouts' tuples a second, from Low to High.
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Secs  float64 `json:"secs"`
	Money float64 `json:"money"`
	// LatencyMillis is the mean at the target or, without one, with time to spare. It is absent where that is unknown.
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	// QueuedMB is the heap that the tuples take which its pending limit lets in.
	QueuedMB float64 `json:"queued_mb,omitempty"`
	// LimitedBy is what saturates first, where the placement is known.
	LimitedBy string `json:"limited_by,omitempty"`
	// Extrapolates names each component that was not measured at such a parallelism.
	Extrapolates []string `json:"extrapolates,omitempty"`
}

// Answer is a prediction.
type Answer struct {
	Topology  string    `json:"topology"`
	Placement Placement `json:"placement"`
	Method    Method    `json:"method"`
	Evaluated int       `json:"evaluated"`
	Limits    Limits    `json:"limits"`
	// Present is the size that runs, or that the file gives. It is absent if that does not fit the cluster.
	Present *Option `json:"present,omitempty"`
	// Best is absent if nothing meets the limits, and Infeasible then says why.
	Best       *Option     `json:"best,omitempty"`
	Infeasible *Infeasible `json:"infeasible,omitempty"`
	// Front runs from the cheapest to the fastest, whatever the limits.
	Front      []Option `json:"front"`
	Components []*Fit   `json:"components"`
	Notes      []string `json:"notes,omitempty"`
}

// Predict fails only on what it was given: a profile that is missing or damaged, or a cluster without room.
func Predict(q Question) (*Answer, error) {
	if q.Progress != nil {
		q.Progress(0)
		defer q.Progress(1)
	}
	c, err := newCosts(q.Subject, q.Library, q.Seed)
	if err != nil {
		return nil, err
	}
	if q.Target > 0 {
		q.LatencyMillis = cmp.Or(q.LatencyMillis, q.Subject.topology.Settings.Scaling.LatencyMillis)
	}
	slots := q.Cluster.slots(q.Placement == Flow, q.Slots())
	if len(slots) == 0 {
		return nil, errors.New("the cluster has no free slot")
	}
	s := &search{calculator: &calculator{costs: c, cluster: q.Cluster, slots: slots, seed: q.Seed}, placement: q.Placement, fastest: map[int]outcome{}}
	s.bounds, s.progress = q.bounds(), q.Progress
	if s.space, err = newSpace(s.calculator, &q); err != nil {
		return nil, err
	}
	if math.IsInf(s.calculate(c.present, Ignored, 0).rate, 0) {
		return nil, errors.New("no component that gets tuples has a cost, so nothing limits the rate")
	}
	a := &Answer{Topology: c.topology.Name, Placement: q.Placement, Limits: q.Limits, Components: c.fits, Notes: c.notes}
	if a.Method, a.Evaluated = s.run(q.Method, q.Evaluations), s.evaluated; len(s.fastest) == 0 {
		return nil, errors.Join(errors.New("no size of it fits the cluster"), s.refusal, s.ruledOut)
	}
	for _, o := range s.front() {
		a.Front = append(a.Front, s.describe(o, q.Limits))
	}
	if present := s.calculate(c.present, q.Placement, s.flowEvaluations(c.present, len(s.fastest))); present.rate > 0 {
		a.Present = new(s.describe(present, q.Limits))
	}
	if q.Target > 0 {
		a.Best, a.Infeasible = s.reach(q.Limits)
	} else {
		a.Best, a.Infeasible = q.choose(a.Front)
	}
	if a.Best != nil {
		a.Notes = slices.Concat(a.Notes, s.boundNotes(a.Best.Size, &q), s.caveats(a.Best.Size, &q))
	} else {
		a.Notes = append(a.Notes, s.boundNotes(a.Front[len(a.Front)-1].Size, &q)...)
	}
	return a, nil
}

// The model's own error, as logarithms: nine in ten of the sizes in `make bench-predict` should lie within the first.
// The second is a guess, for each doubling beyond what was measured.
const modelError, errorPerDoubling = 0.2, 0.1

// describe adds the errors of the costs, of the model and of extrapolating, as if they were independent.
func (s *search) describe(o outcome, l Limits) Option {
	option := Option{Size: o.size, Rate: o.rate, Secs: l.DataSize / o.rate}
	option.LimitedBy = s.topology.DescribeLimit(o.limit, s.cluster.host)
	option.Money = float64(o.size.Workers) * l.Price * option.Secs / secsPerHour
	latency, priced := s.latencyMillis(o, cmp.Or(l.Target, l.Utilization*o.rate)), s.priced(o.size, likely)
	if !math.IsInf(latency, 0) {
		option.LatencyMillis = latency
	}
	option.QueuedMB = priced.HeapMBFor(priced.InFlight())
	var farthest float64
	for _, f := range s.fits {
		clauses, doublings := f.outside(parallelism{o.size.Workers, o.size.Executors[f.Component], s.spoutExecutors(o.size)})
		if farthest = max(farthest, doublings); clauses != nil {
			option.Extrapolates = append(option.Extrapolates, f.Component+": "+strings.Join(clauses, ", "))
		}
	}
	width := func(pick side) float64 {
		t := s.priced(o.size, pick)
		rate, _ := s.rate(&t, o.placed, s.placement)
		return math.Hypot(math.Log(rate/o.rate), math.Hypot(modelError, errorPerDoubling*farthest))
	}
	option.Low, option.High = o.rate/math.Exp(width(dearest)), o.rate*math.Exp(width(cheap))
	return option
}

// caveats says which bounds of the search the size has run into, and what the model cannot know.
func (s *search) caveats(size scheduler.Size, q *Question) (notes []string) {
	var atTasks, atMost, spouts []string
	for _, id := range s.ids {
		component, n := s.topology.Component(id), size.Executors[id]
		switch {
		case q.Fixed.Executors[id] > 0:
		case n == q.mostExecutors(id):
			atMost = append(atMost, id)
		case s.running && !q.BeyondTasks && component.Kind == scheduler.Bolt && n == component.Tasks():
			atTasks = append(atTasks, id)
		}
		if component.Kind == scheduler.Spout && !s.running && q.Fixed.Executors[id] == 0 && n >= component.Tasks() {
			spouts = append(spouts, id)
		}
	}
	note := func(ids []string, format string) {
		if ids != nil {
			notes = append(notes, fmt.Sprintf(format, strings.Join(slices.Sorted(slices.Values(ids)), ", ")))
		}
	}
	note(atTasks, "A rebalance cannot give %s more executors, for want of tasks. --beyond-tasks looks at a copy with more.")
	note(atMost, "--max-executors bounds %s.")
	note(spouts, "If the input of %s divides among tasks, as partitions do, give it more in the file, or with -e.")
	priced := s.priced(size, likely)
	if priced.IsTrident() {
		notes = append(notes, "The model does not know Trident's batches, whose size and limit may keep it slower.")
	}
	if q.LatencyMillis > 0 && !priced.KnowsLatency() {
		notes = append(notes, "Its latency cannot be predicted, so the limit is left to the autoscaler's measurements.")
	}
	queuedMB := priced.HeapMBFor(priced.InFlight())
	if heapMB := priced.HeapMB(priced.Dealt(size.Workers)[0]); heapMB > 0 && queuedMB > heapMB {
		notes = append(notes, fmt.Sprintf("Under overload, its pending limit lets in tuples that need about %.0f MB of heap, "+
			"and a worker has %.0f.", queuedMB, heapMB))
	}
	if s.cluster.review.Settings.Packing == scheduler.PackResources {
		notes = append(notes, "Under resources packing, the number of workers follows from the requests.")
	}
	return notes
}
