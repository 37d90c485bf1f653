package history

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	eventsPerTopology = 20
	// A large cluster's snapshot takes megabytes, and the reason to save one is usually recent.
	changingRoundsKept = 16
)

// Round is a finished one. Nothing in it is modified afterwards.
type Round struct {
	Request  *exchange.Request
	Snapshot *scheduler.Snapshot
	Plan     *scheduler.Plan
	Warnings []string
	Began    time.Time
	Took     time.Duration
	// Number is set by the journal.
	Number int
}

// Journal remembers recent rounds in memory, and what Nimbus made of their plans. Its zero value is ready.
type Journal struct {
	mutex    sync.Mutex
	last     *Round
	changing []*Round
	// events holds those of each topology of the last round, by id.
	events map[string][]Event
	// hosts is by supervisor. It keeps those that have gone, whose lost workers the history must name.
	hosts map[string]string
	// lost is when Nimbus stopped listing each host.
	lost map[string]time.Time
}

// State is how far a round's change got.
type State string

// A change is Proposed until the next round shows what came of it.
const (
	Proposed   State = "proposed"
	Applied    State = "applied"
	NotApplied State = "not applied"
	Shadowed   State = "shadow"
	ByShim     State = "shim"
)

// Event is a round's decision on a topology, or a note of the shim.
type Event struct {
	Entry
	Round    int
	Decision scheduler.Decision
	// Shadow is set in shadow mode.
	Shadow *Shadow
	// moves has an entry for each action, where the decision carries out several.
	moves []Entry
}

// stored is what the store keeps of it.
func (e *Event) stored() []Entry {
	if e.moves == nil {
		return []Entry{e.Entry}
	}
	entries := slices.Clone(e.moves)
	for i := range entries {
		entries[i].State = e.State
	}
	return entries
}

// Last is the latest round, or nil.
func (j *Journal) Last() *Round {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.last
}

// Events lists the latest of a topology, oldest first.
func (j *Journal) Events(topologyID string) []Event {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return slices.Clone(j.events[topologyID])
}

// Changing lists the recent rounds that changed something.
func (j *Journal) Changing() []*Round {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return slices.Clone(j.changing)
}

// Record adds a round, and settles the proposals of the one before by what this one shows.
// It returns what is new for the store.
func (j *Journal) Record(round Round) (entries []Entry) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	round.Number = cmp.Or(j.last, &Round{}).Number + 1
	j.noteHosts(&round)
	notes := map[string][]exchange.Note{}
	for _, note := range round.Request.Notes {
		notes[note.Topology] = append(notes[note.Topology], note)
	}
	all := make(map[string][]Event, len(round.Snapshot.Topologies))
	var added []Event
	for i := range round.Snapshot.Topologies {
		t, d := &round.Snapshot.Topologies[i], &round.Plan.Decisions[i]
		events := j.events[t.ID]
		if len(events) > 0 {
			last := &events[len(events)-1]
			last.judgeTheirs(t, d)
			if last.State == Proposed {
				last.State = readBack(last.Decision.Start, t)
				entries = append(entries, last.stored()...)
			}
		}
		for _, note := range notes[t.ID] {
			e := Event{Entry: About(t, "fallback", t.ID, note.Time, note.Text)}
			e.State = ByShim
			events, entries = append(events, e), append(entries, e.Entry)
		}
		shadow := shadowOf(round.Request.Shadow, t, d)
		if shadow == nil && len(d.Start)+len(d.Stop) > 0 || shadow != nil && shadow.isNews(t, d, events) {
			e := j.eventFor(&round, t, d, shadow)
			events, entries, added = append(events, e), append(entries, e.stored()...), append(added, e)
		}
		all[t.ID] = latest(events, eventsPerTopology)
	}
	j.last, j.events = &round, all
	for _, e := range added {
		if e.Shadow != nil {
			e.Shadow.Crowded = len(added) > 1
		}
	}
	if added != nil {
		j.changing = latest(append(j.changing, &round), changingRoundsKept)
	}
	return entries
}

func latest[T Event | *Round](items []T, n int) []T {
	return slices.Delete(items, 0, max(0, len(items)-n))
}

// eventFor names the workers that end, lost ones included, and those that start. One that a rebalance keeps is neither.
func (j *Journal) eventFor(r *Round, t *scheduler.Topology, d *scheduler.Decision, shadow *Shadow) Event {
	e := Event{Entry: About(t, string(d.Outcome), t.ID, r.Began, d.Reasons...), Round: r.Number, Decision: *d}
	e.State, e.Shadow = Proposed, shadow
	if shadow != nil {
		e.State = Shadowed
	}
	from, to := without(without(t.Previous, t.Workers), d.Start), d.Start
	if t.Rebalancing {
		to = without(to, t.Previous)
	}
	for _, stop := range d.Stop {
		from, e.ActionID = append(from, scheduler.Worker{Slot: stop.Slot}), stop.ActionID
	}
	e.From, e.To = j.addresses(from), j.addresses(to)
	if len(from) == len(d.Stop) {
		e.moves = j.byAction(e.Entry, t, d)
	}
	return e
}

// byAction splits an entry, so that each move is found by its id. It is nil if one action is behind all.
func (j *Journal) byAction(whole Entry, t *scheduler.Topology, d *scheduler.Decision) (moves []Entry) {
	for _, stop := range d.Stop {
		i := slices.IndexFunc(moves, func(e Entry) bool { return e.ActionID == stop.ActionID })
		if i < 0 {
			i, moves = len(moves), append(moves, whole)
			moves[i].Key, moves[i].ActionID, moves[i].From, moves[i].To = whole.Key+"/"+stop.ActionID, stop.ActionID, nil, nil
			moves[i].Reasons = slices.DeleteFunc(slices.Clone(whole.Reasons), func(reason string) bool {
				return strings.HasPrefix(reason, "Action ") && !strings.HasPrefix(reason, "Action "+stop.ActionID+" ")
			})
		}
		moves[i].From = append(moves[i].From, j.addresses([]scheduler.Worker{{Slot: stop.Slot}})...)
		moves[i].To = append(moves[i].To, j.addresses(heirsOf(stop.Slot, t, d.Start))...)
	}
	if len(moves) < 2 {
		return nil
	}
	return moves
}

// heirsOf are the new workers that take over an executor of the one in the slot.
func heirsOf(slot scheduler.Slot, t *scheduler.Topology, started []scheduler.Worker) []scheduler.Worker {
	i := slices.IndexFunc(t.Workers, func(w scheduler.Worker) bool { return w.Slot == slot })
	inherited := func(e scheduler.Executor) bool { return i >= 0 && slices.Contains(t.Workers[i].Executors, e) }
	return slices.DeleteFunc(slices.Clone(started), func(w scheduler.Worker) bool {
		return !slices.ContainsFunc(w.Executors, inherited)
	})
}

func without(workers, others []scheduler.Worker) []scheduler.Worker {
	if len(workers) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(workers), among(others))
}

func readBack(started []scheduler.Worker, t *scheduler.Topology) State {
	// An eviction with no new place leaves no worker.
	notEvicted := len(started) == 0 && len(t.Workers) > 0
	if !notEvicted && (allAmong(started, t.Workers) || allAmong(started, t.Previous)) {
		return Applied
	}
	return NotApplied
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
