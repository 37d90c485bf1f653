package host

import (
	"errors"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// limits are the time that plugins get in a round. A call may take a quarter of it, and none begins after half
// time. So the last quarter is always left for the default strategy and the reply.
type limits struct {
	perCall  time.Duration
	halfTime time.Time
}

func limitsOf(began, deadline time.Time) limits {
	whole := deadline.Sub(began)
	return limits{perCall: whole / 4, halfTime: began.Add(whole / 2)}
}

// searchTime leaves a plugin that heeds it the time to answer.
func searchTime(perCall time.Duration) time.Duration { return perCall * 2 / 3 }

var errNoStrategy = errors.New("this plugin is not a strategy")

// roundStrategy is a plugin during one round.
type roundStrategy struct {
	host *Host
	name string
	limits
	// waited means that the round has already waited for the plugin to start.
	waited bool
	// plugin and session took the last call.
	plugin  *supervised
	session *session
}

func (r *roundStrategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	plugin := r.host.plugin(r.name)
	if plugin == nil {
		return scheduler.Placement{}, errors.New("its file was just removed")
	}
	if err := r.awaitTurn(plugin); err != nil {
		return scheduler.Placement{}, err
	}
	defer func() { <-plugin.turn }()
	s, err := plugin.take()
	if err != nil {
		return scheduler.Placement{}, err
	} else if !s.Strategy {
		return scheduler.Placement{}, errNoStrategy
	}
	if s != r.session {
		s.encoder.Forget()
	}
	r.plugin, r.session = plugin, s
	placement, err := s.place(p, min(searchTime(r.perCall), time.Until(r.halfTime)), r.perCall)
	if err != nil && !errors.Is(err, scheduler.ErrNoRoom) {
		plugin.fail(s, err)
	}
	return placement, err
}

func (r *roundStrategy) awaitTurn(plugin *supervised) error {
	if !r.waited {
		select {
		case <-plugin.tried:
		case <-time.After(min(r.perCall, time.Until(r.halfTime))):
			r.waited = true
		}
	}
	if left := time.Until(r.halfTime); left > 0 {
		select {
		case plugin.turn <- struct{}{}:
			return nil
		case <-time.After(left):
		}
	}
	return errors.New("half of the round's time was gone, after which no plugin is asked")
}

// Judged implements [scheduler.Accountable].
func (r *roundStrategy) Judged(refusal error) {
	if refusal == nil {
		r.plugin.succeed()
	} else {
		r.plugin.fail(r.session, fmt.Errorf("its plan was invalid: %w", refusal))
	}
}
