package improve

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// evening is a search for whole workers that hosts should take over.
type evening struct {
	review *scheduler.Review
	// on has the workers of each supervisor, by id, as they would be after the changes so far.
	on      map[string][]resident
	changes map[string]*scheduler.Rearrangement
	undo    []func()
}

type resident struct {
	topology *scheduler.Topology
	worker   scheduler.Worker
	movable  bool
}

// EvenOnto gives the hosts their share of all workers, by their CPU, from the supervisors that have the most.
// It goes by counts, so it needs no load. It moves only those of the topologies that pass, and is by topology id.
func EvenOnto(
	review *scheduler.Review, s *scheduler.Snapshot, hosts []string, passes func(*scheduler.Topology) bool,
) map[string]*scheduler.Rearrangement {
	e := &evening{review: review, on: map[string][]resident{}, changes: map[string]*scheduler.Rearrangement{}}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		movable := t.Settings.Distribution != scheduler.Pack && passes(t)
		for _, w := range t.Running() {
			e.on[w.Supervisor] = append(e.on[w.Supervisor], resident{t, w, movable})
		}
	}
	open := slices.DeleteFunc(slices.Clone(s.Supervisors), func(sup scheduler.Supervisor) bool {
		return sup.Drained || sup.Blacklisted
	})
	for moved := true; moved && len(e.undo) < mostRestarts; {
		moved = e.moveOne(open, hosts)
	}
	for _, undo := range slices.Backward(e.undo) {
		undo()
	}
	return e.changes
}

func (e *evening) fullness(s *scheduler.Supervisor, more int) float64 {
	return float64(len(e.on[s.ID])+more) / max(1, s.CPUPercent)
}

func (e *evening) moveOne(open []scheduler.Supervisor, hosts []string) bool {
	slices.SortStableFunc(open, func(a, b scheduler.Supervisor) int {
		return cmp.Compare(e.fullness(&a, 0), e.fullness(&b, 0))
	})
	for _, to := range open {
		if !slices.Contains(hosts, to.Host) || len(e.on[to.ID]) >= len(to.Ports) {
			continue
		}
		for _, from := range slices.Backward(open) {
			if e.fullness(&from, 0) <= e.fullness(&to, 1) {
				break
			}
			if e.moveAny(&from, &to) {
				return true
			}
		}
	}
	return false
}

// moveAny prefers the topology that is itself the least even between the two.
func (e *evening) moveAny(from, to *scheduler.Supervisor) bool {
	lead := map[*scheduler.Topology]int{}
	for _, r := range e.on[from.ID] {
		lead[r.topology]++
	}
	for _, r := range e.on[to.ID] {
		lead[r.topology]--
	}
	residents := e.on[from.ID]
	slices.SortStableFunc(residents, func(a, b resident) int { return lead[b.topology] - lead[a.topology] })
	for i, r := range residents {
		if r.movable && welcome(r.topology, from.Host, to.Host) && e.move(r, to.ID) {
			e.on[from.ID], e.on[to.ID] = slices.Delete(residents, i, i+1), append(e.on[to.ID], resident{topology: r.topology})
			return true
		}
	}
	return false
}

func welcome(t *scheduler.Topology, from, to string) bool {
	favored := t.Settings.FavoredHosts
	return !slices.Contains(t.Settings.UnfavoredHosts, to) && (slices.Contains(favored, to) || !slices.Contains(favored, from))
}

// move holds to the hard rules, and to the rate where that has been measured.
func (e *evening) move(r resident, supervisor string) bool {
	id, moved := r.topology.ID, scheduler.Worker{Slot: scheduler.Slot{Supervisor: supervisor}, Executors: r.worker.Executors}
	step := &scheduler.Rearrangement{Topology: id, From: []scheduler.Worker{r.worker}, To: []scheduler.Worker{moved}}
	if r.topology.Costs != nil {
		_, rateGain, err := gains(e.review, step)
		if err != nil || rateGain < -toleratedLoss {
			return false
		}
	}
	undo, err := e.review.Assume(step)
	if err != nil {
		return false
	}
	change := cmp.Or(e.changes[id], &scheduler.Rearrangement{Topology: id})
	change.From, change.To = append(change.From, r.worker), append(change.To, moved)
	e.changes[id], e.undo = change, append(e.undo, undo)
	return true
}
