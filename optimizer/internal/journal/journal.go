// Package journal remembers recent rounds, and what Nimbus made of their plans. It lives in memory, and words the entries that the store keeps.
package journal

import (
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	eventsPerTopology = 20
	// A large cluster's snapshot takes megabytes, and the reason to save one is usually recent.
	changingRoundsKept = 16
)

// Round is a finished round. Nothing in it is modified afterwards.
type Round struct {
	Request  *exchange.Request
	Snapshot *scheduler.Snapshot
	Plan     *scheduler.Plan
	Warnings []string
	Began    time.Time
	Took     time.Duration

	number int
}

// Journal is safe for use from several goroutines.
type Journal struct {
	started time.Time

	mutex    sync.Mutex
	last     *Round
	changing []*Round
	// events holds the history of each topology of the last round, by id.
	events map[string][]event
	// hosts is by supervisor. It keeps those that have gone, whose lost workers the history must name.
	hosts map[string]string
}

// event keeps workers in their compact form until somebody asks.
type event struct {
	view   api.Event
	start  []scheduler.Worker
	theirs []scheduler.Worker
	shadow *shadowed
	// entry is the event for the store.
	entry api.Entry
}

// New returns an empty journal of an optimizer that started at the given time.
func New(started time.Time) *Journal { return &Journal{started: started} }

// Record adds a round, and settles the proposals of the one before by what this one shows. It returns what is new for the store.
func (j *Journal) Record(round Round) (entries []api.Entry) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	round.number = 1
	if j.last != nil {
		round.number = j.last.number + 1
	}
	j.noteHosts(round.Snapshot.Supervisors)
	notes := map[string][]event{}
	for _, note := range round.Request.Notes {
		view := api.Event{Time: note.Time, State: api.ByShim, Reasons: []string{note.Text}}
		notes[note.Topology] = append(notes[note.Topology], event{view: view})
	}
	events := make(map[string][]event, len(round.Snapshot.Topologies))
	var added []event
	for i := range round.Snapshot.Topologies {
		t := &round.Snapshot.Topologies[i]
		history := j.events[t.ID]
		judgeTheirs(history, t, &round.Plan.Decisions[i])
		if settled := readBack(history, t); settled != nil {
			settled.entry.State = settled.view.State
			entries = append(entries, settled.entry)
		}
		for _, note := range notes[t.ID] {
			history, entries = append(history, note), append(entries, entryFor(t, "fallback", note.view))
		}
		if e, ok := round.eventFor(i); ok && !repeats(history, e) {
			e.entry = round.entryFor(i, e.view, j.hosts)
			history, entries, added = append(history, e), append(entries, e.entry), append(added, e)
		}
		events[t.ID] = latest(history, eventsPerTopology)
	}
	j.last, j.events = &round, events
	for _, e := range added {
		if e.shadow != nil {
			e.shadow.crowded = len(added) > 1
		}
	}
	if added != nil {
		j.changing = latest(append(j.changing, &round), changingRoundsKept)
	}
	return entries
}

func latest[T any](items []T, n int) []T {
	return slices.Delete(items, 0, max(0, len(items)-n))
}

func (r *Round) eventFor(topology int) (event, bool) {
	d := &r.Plan.Decisions[topology]
	e := event{
		view: api.Event{
			Time: r.Began, Round: r.number, State: api.Proposed, Outcome: d.Outcome, Strategy: d.Strategy, Reasons: d.Reasons, Stopped: d.Stop,
		},
		start: d.Start,
	}
	if shadow := r.Request.Shadow; shadow != nil {
		e.view.State, e.theirs, e.shadow = api.Shadowed, shadow.Workers[d.Topology], shadowOf(&r.Snapshot.Topologies[topology], d)
		before := r.Snapshot.Topologies[topology].Workers
		return e, len(d.Start) > 0 || len(before) != len(e.theirs) || !allAmong(before, e.theirs)
	}
	return e, len(d.Start)+len(d.Stop) > 0
}

// repeats spots a shadow plan that is made again in each round, because nobody applies it.
func repeats(history []event, e event) bool {
	if len(history) == 0 || e.view.State != api.Shadowed {
		return false
	}
	last := history[len(history)-1]
	return last.view.Outcome == e.view.Outcome && len(last.start) == len(e.start) && allAmong(last.start, e.start) &&
		len(last.theirs) == len(e.theirs) && allAmong(last.theirs, e.theirs)
}

// readBack returns the event that it settled, if any.
func readBack(history []event, t *scheduler.Topology) *event {
	if len(history) == 0 || history[len(history)-1].view.State != api.Proposed {
		return nil
	}
	e := &history[len(history)-1]
	e.view.State = api.NotApplied
	if len(e.start) == 0 && len(t.Workers) > 0 {
		// It was an eviction with no new place, which leaves no worker.
		return e
	}
	if allAmong(e.start, t.Workers) || allAmong(e.start, t.Previous) {
		e.view.State = api.Applied
	}
	return e
}

// allAmong says whether each of the workers is among the others, with the same executors.
func allAmong(workers, others []scheduler.Worker) bool { return len(without(workers, others)) == 0 }

func among(others []scheduler.Worker) func(scheduler.Worker) bool {
	bySlot := make(map[scheduler.Slot]scheduler.Worker, len(others))
	for _, w := range others {
		bySlot[w.Slot] = w
	}
	return func(w scheduler.Worker) bool { return w.Same(bySlot[w.Slot]) }
}
