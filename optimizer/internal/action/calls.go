package action

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

const (
	lookEvery, afterFailure = 500 * time.Millisecond, 5 * time.Second
	// callTimeout is several rounds, and longer than Nimbus takes for a rebalance that does not wait.
	callTimeout = time.Minute
)

// task is a stage that needs work beside the rounds. Each call can be made again.
type task struct {
	id    string
	stage state.Stage
	run   func(context.Context, *job) error
	// mayGiveUp means that calls which keep failing end it, and local that it needs no Nimbus.
	mayGiveUp, local bool
}

// attempt is how far this process has got with a task. Losing that does no harm.
type attempt struct {
	task
	// While busy is set, only the goroutine that works on it touches the rest.
	busy atomic.Bool
	// called is when it made the stage's call, next when it looks again, and failing since when each try has failed.
	began, called, next, failing time.Time
	// rested is when it deactivated the spouts for a rebalance, and shown when a round showed that rebalance.
	rested, shown time.Time
	// expected is what Nimbus should show after a rebalance.
	expected string
	// uptimes holds the longest that each executor of a copy was seen to have run.
	uptimes map[int]time.Duration
	// proven means that a copy has processed tuples, and killed that it was told to end.
	proven, killed bool
}

// job is one try.
type job struct {
	*attempt
	View
	path   *Path
	nimbus Nimbus
}

// progress is a step that the calls have shown to be due. It enters each round until the record shows it.
type progress struct {
	from, to state.Stage
	reason   string
	// reactivate is for a withdrawal, and obstacle means that no later copy would do better.
	reactivate, obstacle bool
	// restOver means that no spout rests for the action's sake.
	restOver bool
}

// Act hands each task that is due to start, which may run it in a goroutine of its own. It is for one goroutine.
func (p *Path) Act(ctx context.Context, start func(func())) {
	v, due, known := p.due()
	for id, a := range p.attempts {
		switch {
		case a.busy.Load():
		case known[id] != a.stage:
			delete(p.attempts, id)
		case !slices.ContainsFunc(due, func(t task) bool { return t.id == id }):
			a.failing = time.Time{}
		}
	}
	for _, t := range due {
		if p.attempts[t.id] == nil {
			p.attempts[t.id] = &attempt{task: t, began: v.Now, uptimes: map[int]time.Duration{}}
		}
		a := p.attempts[t.id]
		if a.busy.Load() || a.stage != t.stage || v.Now.Before(a.next) {
			continue
		}
		a.busy.Store(true)
		a.task, a.next = t, v.Now.Add(lookEvery)
		start(func() {
			defer a.busy.Store(false)
			(&job{attempt: a, View: v, path: p}).try(ctx)
		})
	}
}

// due lists the tasks whose stage is in ZooKeeper, and which neither the last round nor a call has taken further.
// It also returns the stage of each that is known, due or not.
func (p *Path) due() (v View, due []task, known map[string]state.Stage) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	v, notLeading := p.view()
	held := &p.stored
	if p.written {
		held = &p.next
	}
	known, next, rec := stagesIn(held), stagesIn(&p.next), p.current()
	if notLeading != nil {
		return v, nil, known
	}
	if p.readOnly == nil && !p.stale {
		due = slices.DeleteFunc(slices.Concat(resizeTasks(held, rec), p.spoutTasks(), p.hostTasks()), func(t task) bool {
			return next[t.id] != t.stage || p.progress[t.id].from == t.stage
		})
	}
	for _, t := range p.trialTasks(v) {
		due, known[t.id] = append(due, t), t.stage
	}
	return v, due, known
}

func resizeTasks(held, current *state.Record) (tasks []task) {
	for _, a := range held.Actions {
		stage := a.Last().Stage
		// A pause holds back a rebalance. Past its start, a replacement has to end one way or the other.
		unbegun := stage == state.Ordered || stage == state.Reverting
		restarts := a.Resize != nil || a.Retune != nil && a.Retune.Restarts
		// Spouts that rest must not wait for a pause to end.
		paused := unbegun && current.Paused(a.Name) && (a.Resize == nil || !a.Resize.Rest.Due)
		if !restarts || !a.Open() || stage == state.Checking || paused {
			continue
		}
		call := (*job).rebalance
		if a.Retune != nil {
			call = (*job).retune
		} else if a.Resize.Copy.Name != "" {
			call = (*job).replace
		}
		tasks = append(tasks, task{
			id: a.ActionID, stage: stage, run: func(ctx context.Context, j *job) error { return call(j, ctx, &a) },
			// After the switch there is no giving up, because the copy does the work.
			mayGiveUp: unbegun || stage == state.Starting || stage == state.Switching,
		})
	}
	return tasks
}

func (j *job) try(ctx context.Context) {
	var err error
	j.nimbus, err = j.path.connect(j.View)
	if err == nil || j.local {
		err = j.run(ctx, j)
	}
	if err == nil || ctx.Err() != nil {
		j.failing = time.Time{}
		return
	}
	if j.failing.IsZero() {
		j.failing = j.Now
	}
	j.next = j.path.options.Now().Add(afterFailure)
	j.path.options.Log.Warn("a call to Nimbus failed", "action", j.id, "stage", j.stage, "cause", err)
	if j.mayGiveUp && j.Now.Sub(j.failing) > callTimeout {
		reason := fmt.Sprintf("Nimbus did not take it: %.300s.", err.Error())
		j.report(progress{to: state.Withdrawing, reactivate: j.stage == state.Switching, reason: reason})
	}
}

// stillDue is asked just before a change, since time has passed in starting the job, or in a call that reads.
func (j *job) stillDue() bool {
	_, due, _ := j.path.due()
	return slices.ContainsFunc(due, func(t task) bool { return t.id == j.id && t.stage == j.stage })
}

// once notes that the stage's call has succeeded, if it has.
func (j *job) once(err error) error {
	if err == nil {
		j.called = j.Now
	}
	return err
}

func (j *job) report(p progress) {
	j.path.mutex.Lock()
	defer j.path.mutex.Unlock()
	p.from = j.stage
	j.path.progress[j.id] = p
}

// giveUp is for while the running topology is as it was.
func (j *job) giveUp(format string, args ...any) {
	j.report(progress{to: state.Withdrawing, reason: fmt.Sprintf(format, args...)})
}

func (j *job) giveUpFor(status string) { j.giveUp("%s", neverUndone(status)) }

func neverUndone(status string) string {
	return fmt.Sprintf("The topology is %s, and that is never undone.", strings.ToLower(status))
}
