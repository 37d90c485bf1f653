package optimizer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/record"
)

// pauseChange begins or ends a pause.
type pauseChange struct {
	record.Pause
	begins bool
}

func (c pauseChange) subject() string { return "pause " + c.Topology }

func (c pauseChange) shownIn(r *record.Record) bool { return (r.Pause(c.Topology) != nil) == c.begins }

func (c pauseChange) applyTo(r *record.Record) {
	if !c.begins {
		r.Pauses = slices.DeleteFunc(r.Pauses, func(p record.Pause) bool { return p.Topology == c.Topology })
	} else if r.Pause(c.Topology) == nil {
		r.Pauses = append(r.Pauses, c.Pause)
	}
}

// pause holds from the next round on, whether or not the record has it by then. It goes by name, and so outlives a resubmission.
func (o *orders) pause(nameOrID string, begins bool, now time.Time) (api.Pause, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.mayChange(now); err != nil {
		return api.Pause{}, err
	}
	name, wanted := nameOrID, o.wanted()
	t := o.snapshot.Find(nameOrID)
	if t != nil && wanted.Pause(name) == nil {
		name = t.FirstName()
	}
	switch paused := wanted.Pause(name) != nil; {
	case begins && name != "" && t == nil:
		return api.Pause{}, errNoTopology(name)
	case begins || paused:
	case name == "" && len(wanted.Pauses) > 0:
		return api.Pause{}, notFoundError{fmt.Errorf("only single topologies are paused, such as %s: name one", wanted.Pauses[0].Topology)}
	case wanted.Paused(name):
		return api.Pause{}, notFoundError{fmt.Errorf("%s has no pause of its own, and the one of all topologies ends only as a whole", name)}
	case name == "":
		return api.Pause{}, notFoundError{errors.New("nothing is paused")}
	default:
		return api.Pause{}, notFoundError{fmt.Errorf("%q is not paused", name)}
	}
	o.ask(pauseChange{Pause: record.Pause{Topology: name, Since: now.UTC()}, begins: begins}, now)
	return api.Pause{Topology: name, Pending: true}, nil
}

// pauses lists those of the last round's record, and those that are on their way into it.
func (o *orders) pauses(now time.Time) (views []api.Pause) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	all, pending := o.stored.Clone(), map[string]bool{}
	for _, asked := range o.pending {
		if c, ok := asked.change.(pauseChange); ok && !now.After(asked.expires) {
			if pending[c.Topology] = true; c.begins {
				c.applyTo(&all)
			}
		}
	}
	for _, p := range all.Pauses {
		views = append(views, api.Pause{Topology: p.Topology, Since: p.Since, Pending: pending[p.Topology]})
	}
	return views
}
