// Package relay carries calls to a Nimbus that demands a sign-in: from commands to the optimizer, and from that
// over connections that the shim holds open.
package relay

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
)

// Lines brings callers together with the connections that shims offer. It is safe for several goroutines.
type Lines struct {
	offered chan struct{}
	first   sync.Once

	mutex sync.Mutex
	// callers is by Nimbus's address, since several shims may share an optimizer.
	callers map[string]chan Caller
}

// Caller is one that waits at the other end of Conn, for Nimbus to take it for User.
type Caller struct {
	Conn net.Conn
	User string
}

// NewLines has had no offer yet.
func NewLines() *Lines {
	return &Lines{offered: make(chan struct{}), callers: map[string]chan Caller{}}
}

func (l *Lines) to(address string) chan Caller {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.callers[address] == nil {
		l.callers[address] = make(chan Caller)
	}
	return l.callers[address]
}

// Dial waits for a free line.
func (l *Lines) Dial(ctx context.Context, address, user string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.to(address) <- Caller{Conn: far, User: user}:
		return near, nil
	case <-ctx.Done():
		return nil, errors.New("the shim has no line free, as when Nimbus does not answer earlier calls")
	}
}

// Offer waits for a caller. It returns nil if the context ends first.
func (l *Lines) Offer(ctx context.Context, address string) *Caller {
	l.first.Do(func() { close(l.offered) })
	select {
	case caller := <-l.to(address):
		return &caller
	case <-ctx.Done():
		return nil
	}
}

// Join passes bytes both ways until either side hangs up, and then closes both.
func Join(a, b net.Conn) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = a.Close(), b.Close()
	}
	var other sync.WaitGroup
	other.Go(func() { pass(a, b) })
	pass(b, a)
	other.Wait()
}
