package policy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/scheduler"
)

// Board takes the policies' advice to the action path, and shows what became of it.
// Submit and Post are for one goroutine.
type Board struct {
	Path    *action.Path
	History *history.History

	verdicts atomic.Pointer[[]Verdict]
	// journaled holds when a policy's advice on a topology last went into the history.
	journaled map[[2]string]time.Time
	// standing is the verdict whose advice waits, by the same key.
	standing map[[2]string]Verdict
}

// Ordered is the last reason of a verdict whose change was.
const Ordered = "It is carried out once the record in ZooKeeper holds it."

// Submit proposes each change of a policy's verdicts, whose reasons then end with the outcome.
func (b *Board) Submit(r *Review, p Policy, verdicts []Verdict) (submitted []Verdict) {
	maps.DeleteFunc(b.standing, func(_ [2]string, v Verdict) bool { return r.Resumed || r.Now.Sub(v.Time) > holdsFor })
	for _, v := range verdicts {
		v.Policy, v.Mode = p.Name(), p.Mode(&r.Config.Control, v.Topology)
		v = b.steadied(r, v)
		v.Reasons, v.Advice = slices.Clip(v.Reasons), slices.Clone(v.Advice)
		for i := range v.Advice {
			a := &v.Advice[i]
			a.Policy, a.Time = v.Policy, v.Time
			outcome, t := b.propose(r, &v, a), r.Snapshot.Find(a.Topology)
			if outcome != "" && v.Topology == nil && t != nil {
				outcome = t.Name + ": " + outcome
			}
			if outcome != "" && !slices.Contains(v.Reasons, outcome) {
				v.Reasons = append(v.Reasons, outcome)
			}
			if a.waits(v.Mode) && v.Topology != nil {
				b.journal(r, &v, a)
			}
		}
		submitted = append(submitted, v)
	}
	return submitted
}

func (b *Board) propose(r *Review, v *Verdict, a *Advice) (outcome string) {
	if a.Change == nil {
		v.Refusals = append(v.Refusals, action.Refuse(action.Forbidden, "%s", a.Obstacle))
		return ""
	}
	refusal := b.Path.Propose(r.View, a.Proposal)
	switch {
	case refusal == nil:
		return Ordered
	case refusal.Code == action.Outdated:
		return ""
	default:
		v.Refusals = append(v.Refusals, refusal)
		return refusal.Text
	}
}

// waits says whether it is left to the admin.
func (a *Advice) waits(mode scheduler.Mode) bool {
	return a.Summary != "" && a.Confirmed && (mode == scheduler.Advise || a.Change == nil)
}

func (b *Board) journal(r *Review, v *Verdict, a *Advice) {
	const period = 6 * time.Hour
	key := [2]string{v.Policy, a.Topology}
	if r.Now.Sub(b.journaled[key]) <= period {
		return
	}
	maps.DeleteFunc(b.journaled, func(_ [2]string, at time.Time) bool { return r.Now.Sub(at) > period })
	if b.journaled == nil {
		b.journaled = map[[2]string]time.Time{}
	}
	b.journaled[key] = r.Now
	entry := history.About(v.Topology, "advised", v.Policy+"/"+a.Topology, v.Time, v.Reasons...)
	move, _ := a.Change.(action.Move)
	entry.From, entry.To = r.Snapshot.Addresses(move.From), r.Snapshot.Addresses(move.To)
	b.History.Add(entry)
}

// Post takes the place of all earlier verdicts.
func (b *Board) Post(verdicts []Verdict) { b.verdicts.Store(&verdicts) }

// Verdicts are those last posted. Nobody modifies them.
func (b *Board) Verdicts() []Verdict {
	verdicts := b.verdicts.Load()
	if verdicts == nil {
		return nil
	}
	return *verdicts
}

// Waiting lists the advice that the admin may approve, as proposals of that origin.
func (b *Board) Waiting() (waiting []Advice) {
	for _, v := range b.Verdicts() {
		for _, a := range v.Advice {
			if v.Mode == scheduler.Advise && a.waits(v.Mode) {
				a.Origin = action.ByApproval
				waiting = append(waiting, a)
			}
		}
	}
	return waiting
}

// ID changes with the change, so that nothing is approved unseen.
func (a *Advice) ID() string {
	move, _ := a.Change.(action.Move)
	digest := sha256.Sum256(fmt.Append(nil, a.Topology, a.Summary, move.Rearrangement))
	return fmt.Sprintf("%s-%x", a.Policy, digest[:8])
}
