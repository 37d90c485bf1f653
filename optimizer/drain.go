package optimizer

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/drains"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// notFoundError is about a host, topology or pause that does not exist.
type notFoundError struct{ error }

// drainChange drains a host or, without a drain, opens it again.
type drainChange struct {
	host  string
	drain *record.Drain
}

func (c drainChange) subject() string { return "drain " + c.host }

func (c drainChange) shownIn(r *record.Record) bool {
	d := r.Drain(c.host)
	if d == nil || c.drain == nil {
		return d == c.drain
	}
	return d.Batch == c.drain.Batch && d.PauseSecs == c.drain.PauseSecs && d.Force == c.drain.Force
}

func (c drainChange) applyTo(r *record.Record) {
	switch d := r.Drain(c.host); {
	case c.drain == nil:
		r.Drains = slices.DeleteFunc(r.Drains, func(d record.Drain) bool { return d.Host == c.host })
	case d == nil:
		r.Drains = append(r.Drains, *c.drain)
		r.Drain(c.host).ActionID = r.NewActionID("drain")
	default:
		d.Batch, d.PauseSecs, d.Force = c.drain.Batch, c.drain.PauseSecs, c.drain.Force
	}
}

// drain works out what draining the host would do, and orders that if the request says so.
func (o *orders) drain(host string, request api.DrainRequest, now time.Time) (api.Drain, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.mayChange(now); err != nil {
		return api.Drain{}, err
	}
	wanted := o.wanted()
	listed := slices.ContainsFunc(o.snapshot.Supervisors, func(s scheduler.Supervisor) bool { return s.Host == host })
	if !listed && wanted.Drain(host) == nil && !request.Force {
		return api.Drain{}, notFoundError{fmt.Errorf("no supervisor reports the host name %q%s. With --force, it is drained should it appear",
			host, o.hostHint(host))}
	}
	d := &record.Drain{Host: host, Since: now.UTC(), Batch: request.Batch, PauseSecs: request.PauseSecs, Force: request.Force}
	planned := wanted.Clone()
	drainChange{host, d}.applyTo(&planned)
	view := drains.Describe(d, drains.Survey(o.snapshot, &planned))
	view.State, view.Refusal = api.DrainPlanned, refusal(view.Evacuation)
	if request.Apply && (view.Refusal == "" || request.Force || wanted.Drain(host) != nil) {
		o.ask(drainChange{host, d}, now)
		view.State, view.Refusal = api.DrainPending, ""
	}
	return view, nil
}

func (o *orders) hostHint(host string) string {
	if len(o.snapshot.Supervisors) == 0 {
		return ""
	}
	i := slices.IndexFunc(o.snapshot.Supervisors, func(s scheduler.Supervisor) bool { return s.ID == host })
	return fmt.Sprintf(" (one reports %q)", o.snapshot.Supervisors[max(0, i)].Host)
}

// refusal says why a host would not become empty.
func refusal(e scheduler.Evacuation) string {
	switch {
	case len(e.Stuck) == 1:
		return "The other hosts are 1 slot short."
	case len(e.Stuck) > 1:
		return fmt.Sprintf("The other hosts are %d slots short.", len(e.Stuck))
	case len(e.Pinned) > 0:
		return "A pinned topology has a worker there."
	default:
		return ""
	}
}

func (o *orders) undrain(host string, now time.Time) (api.Drain, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.mayChange(now); err != nil {
		return api.Drain{}, err
	}
	if wanted := o.wanted(); wanted.Drain(host) == nil && o.stored.Drain(host) == nil {
		return api.Drain{}, notFoundError{fmt.Errorf("%q is not drained", host)}
	}
	o.ask(drainChange{host: host}, now)
	return api.Drain{Host: host, State: api.DrainPending}, nil
}

// drains lists the drains of the last round's record, and those that are on their way into it.
func (o *orders) drains(now time.Time) (views []api.Drain) {
	o.mutex.Lock()
	all, snapshot, pending := o.stored.Clone(), o.snapshot, map[string]bool{}
	for _, asked := range o.pending {
		if c, ok := asked.change.(drainChange); ok && !now.After(asked.expires) {
			if pending[c.host] = true; c.drain != nil && all.Drain(c.host) == nil {
				all.Drains = append(all.Drains, *c.drain)
			}
		}
	}
	// A round must not wait for the survey.
	o.mutex.Unlock()
	if snapshot == nil || len(all.Drains) == 0 {
		return nil
	}
	survey := drains.Survey(snapshot, &all)
	for i := range all.Drains {
		if views = append(views, drains.Describe(&all.Drains[i], survey)); pending[all.Drains[i].Host] {
			views[i].State = api.DrainPending
		}
		drains.MarkPaused(&views[i], snapshot, &all)
	}
	return views
}
