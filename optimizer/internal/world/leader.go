package world

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// host is a Nimbus with its optimizer.
type host struct {
	*optimizer.Optimizer
	// told means that it has learned of another leader.
	told bool
}

// Crash replaces the leader's optimizer with a new one. Only the record survives.
func (w *World) Crash() {
	h := &host{}
	options := optimizer.Options{
		Round: scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name},
		Now:   w.Now, Log: slog.New(slog.DiscardHandler),
		Connect: func(string) (optimizer.Nimbus, error) { return nimbus{World: w, host: h}, nil },
		Command: func(words []string) error { return errors.Join(w.leads(h), w.command(words)) },
	}
	if w.config.Options != nil {
		w.config.Options(&options)
	}
	h.Optimizer = optimizer.New(options)
	w.leader = h
}

// Failover gives the lead to the other Nimbus. The one that loses it runs on, and hears of that only if told.
func (w *World) Failover(told bool) {
	w.leader, w.standby = w.standby, w.leader
	if w.leader == nil {
		w.Crash()
	}
	w.leader.told, w.standby.told, w.reading = false, told, w.record
	if told {
		w.standby.StandBy("other:6627")
	}
}

// leads fails a run in which an optimizer acts that knows better.
func (w *World) leads(h *host) error {
	if h == w.leader {
		return nil
	}
	if h.told {
		w.harm = errors.New("an optimizer acted after it had learned of another leader")
	}
	return errors.New("this Nimbus is not the leader")
}

func (w *World) hosts() []*host {
	if w.standby == nil {
		return []*host{w.leader}
	}
	return []*host{w.standby, w.leader}
}

// Leader is the optimizer that gets the rounds.
func (w *World) Leader() *optimizer.Optimizer { return w.leader.Optimizer }

// Handler is the API of the leader's optimizer, and Standby that of the other. They want [Token].
func (w *World) Handler() http.Handler { return w.leader.Handler(Token) }

// Standby needs a [World.Failover] first.
func (w *World) Standby() http.Handler { return w.standby.Handler(Token) }
