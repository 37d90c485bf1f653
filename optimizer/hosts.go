package optimizer

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/command"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// hostChange takes a host to a stage, if it is still at the one that the review saw.
type hostChange struct {
	consolidate.Order
	round actions.Round
	// seen is when it entered that stage, and zero if it had no entry.
	seen time.Time
}

func (c hostChange) subject() string { return "host " + c.Host }

func (c hostChange) shownIn(r *record.Record) bool {
	h := r.Host(c.Host)
	return h == nil && c.Stage != record.Emptying || h != nil && !h.Since.Equal(c.seen)
}

func (c hostChange) applyTo(r *record.Record) {
	if c.shownIn(r) {
		return
	}
	if r.Host(c.Host) == nil {
		r.Hosts = append(r.Hosts, record.Host{Host: c.Host})
	}
	switch h := r.Host(c.Host); c.Stage {
	case record.Emptying:
		c.round.EnterHost(h, c.Stage, c.Reason)
		h.ActionID = r.NewActionID("release")
	case record.Waking:
		c.round.Wake(r, h, c.Reason)
	default:
		c.round.Reopen(h, c.Reason)
	}
}

// orderHost takes an order into the next round, or says why it is not carried out now.
func (o *orders) orderHost(round actions.Round, order consolidate.Order, confirmed bool) string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	wanted := o.wanted()
	switch err, emptying := o.mayChange(round.Now), order.Stage == record.Emptying; {
	case emptying && round.HostRefusal(&wanted) != "":
		return round.HostRefusal(&wanted)
	case round.Control.Consolidation.Mode != scheduler.Act:
		return ""
	case err != nil:
		return fmt.Sprintf("It is not carried out, because %v.", err)
	case emptying && !confirmed:
		return "It is carried out if the next measurements bear it out."
	}
	change := hostChange{Order: order, round: round}
	if h := o.stored.Host(order.Host); h != nil {
		change.seen = h.Since
	}
	o.ask(change, round.Now)
	return ""
}

// dueHosts lists those whose command is to run: ZooKeeper has the stage, and the last round has not taken it further.
func (o *orders) dueHosts() (due []record.Host) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, h := range o.stored.HostsAt(record.Releasing, record.Waking) {
		if next := o.next.Host(h.Host); next != nil && next.Since.Equal(h.Since) && o.readOnly == nil && o.progress[h.ActionID].From != h.Stage {
			due = append(due, *h)
		}
	}
	return due
}

// commands is those that this process has started. After a crash or a failover, one may run a second time.
type commands struct {
	// started is by action id. Only the goroutine that acts touches it.
	started map[string]bool
	running sync.WaitGroup
}

// runCommands waits for none of them, so that one which hangs holds up nothing else.
func (o *Optimizer) runCommands(ctx context.Context) {
	round := o.leading(o.options.Now())
	if round == nil {
		return
	}
	c, due := &round.config.Consolidation, map[string]bool{}
	for _, h := range o.orders.dueHosts() {
		if due[h.ActionID] = true; o.commands.started[h.ActionID] {
			continue
		}
		words, err := command.For(map[record.Stage][]string{record.Releasing: c.Release, record.Waking: c.Wake}[h.Stage], h.Host)
		report := func(err error) {
			p := actions.Progress{From: h.Stage}
			if err != nil {
				p.To, p.Reason = record.Abandoned, err.Error()
				o.options.Log.Warn("a command failed", "action", h.ActionID, "host", h.Host, "cause", err)
			}
			o.orders.report(h.ActionID, p)
		}
		switch {
		case err != nil:
			report(err)
		case o.options.Command != nil:
			report(o.options.Command(words))
		default:
			o.commands.running.Go(func() { report(command.Run(ctx, words, c.Timeout)) })
		}
	}
	o.commands.started = maps.Clone(due)
}

func describeHosts(rec *record.Record) (views []api.HostPower) {
	for _, h := range rec.Hosts {
		views = append(views, api.HostPower{Host: h.Host, ActionID: h.ActionID, Stage: string(h.Stage), Since: h.Since, Reason: h.Reason, Failed: h.Failed})
	}
	return views
}

// hostWarnings keep a failed command, or a host that nothing will wake, from going unnoticed.
func hostWarnings(rec *record.Record, round actions.Round) (warnings []string) {
	for _, h := range rec.Hosts {
		switch {
		case h.Failed && (h.Stage == record.Released || round.Now.Before(h.Until)):
			warnings = append(warnings, fmt.Sprintf("Host %s: %s", h.Host, h.Reason))
		case h.Stage == record.Released && len(round.Control.Consolidation.Wake) == 0:
			warnings = append(warnings, fmt.Sprintf("Host %s is released, and there is no command to wake it: start it yourself.", h.Host))
		}
	}
	return warnings
}
