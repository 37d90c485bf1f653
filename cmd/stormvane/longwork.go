package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// longWork is how long a command may stay silent.
const longWork = 3 * time.Second

// watch shows on standard error how far the work is, until the function that it returns is called.
// Done gives a share from 0 to 1, and is nil for work that cannot tell.
func watch(stderr io.Writer, doing string, done func() float64) (stop func()) {
	// Only a terminal, a pipe or a file can be read while the work goes on.
	if _, live := stderr.(*os.File); !live {
		return func() {}
	}
	ticker, stopped := time.NewTicker(longWork), make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { showShares(stderr, doing, done, ticker.C, stopped) })
	return func() {
		ticker.Stop()
		close(stopped)
		watching.Wait()
	}
}

// showShares writes at most a line for each percent.
func showShares(out io.Writer, doing string, done func() float64, ticks <-chan time.Time, stopped <-chan struct{}) {
	began, shown := time.Now(), -1
	for {
		select {
		case <-stopped:
			return
		case now := <-ticks:
			if done == nil {
				_, _ = fmt.Fprintf(out, "%s: still at work after %s\n", doing, now.Sub(began).Round(time.Second))
				return
			}
			if percent := int(100 * min(done(), 1)); percent > shown {
				shown = percent
				_, _ = fmt.Fprintf(out, "%s: %d%% after %s\n", doing, percent, now.Sub(began).Round(time.Second))
			}
		}
	}
}
