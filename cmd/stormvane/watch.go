package main

import (
	"context"
	"errors"
	"time"

	"github.com/stormvane/stormvane/internal/api"
)

// longestSilence is many of Nimbus's rounds at any sensible nimbus.monitor.freq.secs.
const longestSilence = 5 * time.Minute

// watchStatus reads the status until done is true of it.
func watchStatus(ctx context.Context, client *api.Client, done func(api.Status) bool) error {
	for {
		switch status, err := client.Status(ctx); {
		case err != nil:
			return err
		case status.LastRound == nil || time.Since(status.LastRound.Time) > longestSilence:
			return errors.New("the optimizer restarted or gets no more rounds: `stormvane status` on the leader shows what was recorded")
		case done(status):
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}
