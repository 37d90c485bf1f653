package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// policy is how failures are answered.
type policy struct {
	// firstDelay is before a restart, and doubles with each failure in a row.
	firstDelay time.Duration
	// strikes failures in a row bench a plugin for benchTime. After that, one more does.
	strikes   int
	benchTime time.Duration
}

var defaultPolicy = policy{firstDelay: time.Second, strikes: 5, benchTime: 15 * time.Minute}

// supervised is one version of a plugin's file, kept running.
type supervised struct {
	file   file
	policy policy
	log    *slog.Logger
	retire context.CancelFunc
	// tried closes once the first start has come to an end, good or bad.
	tried chan struct{}
	// turn is held during a call.
	turn chan struct{}

	mutex   sync.Mutex
	current Status
	session *session
	// strikes counts the failures since the last accepted answer, or the last long quiet.
	strikes    int
	lastStrike time.Time
}

func newSupervised(f file, policy policy, log *slog.Logger, retire context.CancelFunc) *supervised {
	return &supervised{
		file: f, policy: policy, log: log.With("plugin", f.name), retire: retire, tried: make(chan struct{}), turn: make(chan struct{}, 1),
		current: Status{Name: f.name, Path: f.path, State: Starting},
	}
}

// run returns when the context ends, or the file is refused.
func (p *supervised) run(ctx context.Context) {
	for tried := sync.OnceFunc(func() { close(p.tried) }); ; {
		s, err := launch(ctx, p.file, p.log)
		if ctx.Err() == nil {
			p.started(s, err)
		}
		if tried(); s != nil {
			p.serve(ctx, s)
		} else if errors.As(err, new(refusal)) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(p.status().Retry)):
			if ctx.Err() != nil {
				return
			}
		}
	}
}

func (p *supervised) started(s *session, err error) {
	if err != nil && !errors.As(err, new(refusal)) {
		p.fail(nil, err)
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	c := &p.current
	if err != nil {
		c.State, c.Problem, c.Retry = Refused, err.Error(), time.Time{}
		p.log.Warn("a plugin is refused", "cause", err)
		return
	}
	p.session, c.State, c.Retry = s, Running, time.Time{}
	c.Description, c.PID, c.SHA256, c.Checked = s.Description, s.pid(), s.image.sum, s.image.checked
	p.log.Info("a plugin runs", "pid", c.PID, "sha256", c.SHA256)
}

// serve returns once the session has ended. A plugin that is replaced may finish its call.
func (p *supervised) serve(ctx context.Context, s *session) {
	defer s.close()
	select {
	case <-s.ended:
		p.fail(s, s.failure())
	case <-ctx.Done():
		p.turn <- struct{}{}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.session = nil
		<-p.turn
	}
}

// fail counts a failure of the session, or of a start. The end of a session counts once, whoever sees it first.
func (p *supervised) fail(s *session, cause error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if s != p.session {
		return
	}
	now, c := time.Now(), &p.current
	if now.Sub(p.lastStrike) > 2*p.policy.benchTime {
		p.strikes = 0
	}
	p.strikes, p.lastStrike, c.Failures, c.Problem = p.strikes+1, now, c.Failures+1, cause.Error()
	switch {
	case p.strikes >= p.policy.strikes:
		c.State, c.Retry = Benched, now.Add(p.policy.benchTime)
	case s == nil || s.failure() != nil:
		c.State, c.Retry = Restarting, now.Add(p.policy.firstDelay<<(p.strikes-1))
	}
	if c.State != Running && s != nil {
		_, p.session, c.PID = s.end(cause), nil, 0
	}
	p.log.Warn("a plugin failed", "cause", cause, "state", c.State)
}

func (p *supervised) succeed() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.current.State == Running {
		p.strikes = 0
	}
}

// take counts a call and returns the session for it, or says why there is none. The caller has the turn.
func (p *supervised) take() (*session, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch c := &p.current; {
	case c.State == Refused:
		return nil, fmt.Errorf("its file is refused, because %s", c.Problem)
	case c.State == Benched:
		return nil, fmt.Errorf("it is benched until %s, after %d failures in a row. The last time, %s",
			c.Retry.UTC().Format(time.RFC3339), p.strikes, c.Problem)
	case c.State == Restarting:
		return nil, fmt.Errorf("it is being restarted, because %s", c.Problem)
	case c.State == Starting:
		return nil, errors.New("it is still starting")
	case p.session == nil:
		return nil, errors.New("its file was just replaced or removed")
	default:
		c.Calls++
		return p.session, nil
	}
}

func (p *supervised) status() Status {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.current
}
