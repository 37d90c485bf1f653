package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// longWork is how long a command may stay silent.
const longWork = 3 * time.Second

// watch shows on standard error how far the work is, until the function that it returns is called.
// Done gives a share from 0 to 1, and is nil for work that cannot tell.
func watch(command *cobra.Command, doing string, done func() float64) (stop func()) {
	stderr, live := command.ErrOrStderr().(*os.File)
	// A script that asks for JSON may read both streams as one.
	if asJSON, _ := command.Flags().GetBool("json"); !live || asJSON && !term.IsTerminal(int(stderr.Fd())) {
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

// watchSearch returns what a search reports to. It watches from the first share to the last, and so not the cluster's part before and after.
func watchSearch(command *cobra.Command) (report func(share float64)) {
	var done atomic.Pointer[float64]
	var stop func()
	return func(share float64) {
		if done.Swap(&share) == nil {
			stop = watch(command, "Searching", func() float64 { return *done.Load() })
		}
		if share == 1 {
			stop()
		}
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
