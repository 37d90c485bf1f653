package world

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Job is a source with the topologies that read it: the one that was submitted, and its copies.
type Job struct {
	world *World
	load  func(elapsed time.Duration) float64
	// produced and committed are positions in the source.
	produced, committed float64
	last                Sample
}

// Sample is the truth about a job's last step. Rates are in tuples a second.
type Sample struct {
	// Offered arrived at the source. Throughput was processed for the first time.
	Offered, Throughput float64
	// Capacity is the most that its best active topology could take while that was up.
	Capacity float64
	// Met is the share of the step in which a topology was up, active, and had the capacity for what was offered.
	Met float64
	// Latency is the complete latency.
	Latency time.Duration
	// Backlog waits in the source. Dropped, Failed and Repeated count tuples since the start.
	Backlog, Dropped, Failed, Repeated float64
	// Executors counts the owner's that have a worker. It and Workers include copies.
	Executors, Workers int
	// Restarts counts, since the start, the rounds that stopped a running worker of a topology that lives on.
	Restarts int
}

// State is a topology as Nimbus has it.
type State struct {
	ID, Name, Status string
	// Executors and Tasks are by component, without the ackers.
	Executors, Tasks map[string]int
	Workers          []scheduler.Worker
	Pending          int
}

// Submit adds an active topology without load. Its first workers need no time to start, as if it had been running before.
func (w *World) Submit(spec Topology) (*Job, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	if w.named(spec.Name) != nil {
		return nil, fmt.Errorf("a topology named %s runs already", spec.Name)
	}
	job := &Job{world: w}
	job.SetRate(0)
	t := w.launch(job, spec)
	t.status, t.opened, t.warm = nimbusclient.Active, true, true
	w.jobs = append(w.jobs, job)
	return job, nil
}

// SetLoad gives the tuples a second that arrive, by the time since the world's start.
func (j *Job) SetLoad(load func(elapsed time.Duration) float64) { j.load = load }

// SetRate makes the load constant.
func (j *Job) SetRate(rate float64) { j.load = func(time.Duration) float64 { return rate } }

// Last describes the last step.
func (j *Job) Last() Sample { return j.last }

// Topologies lists those that Nimbus still has, oldest first.
func (j *Job) Topologies() (states []State) {
	for _, t := range j.world.topologies {
		if t.job == j {
			states = append(states, t.state())
		}
	}
	return states
}

// Current is the newest active topology, or else the oldest. It is zero if there is none.
func (j *Job) Current() (current State) {
	for i, s := range j.Topologies() {
		if i == 0 || s.Status == nimbusclient.Active {
			current = s
		}
	}
	return current
}
