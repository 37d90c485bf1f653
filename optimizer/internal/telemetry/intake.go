package telemetry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
)

// What becomes of a worker's report.
const (
	Accepted  = "accepted"
	OnStandby = "standby"
	Refused   = "refused"
	Foreign   = "foreign"
	Unknown   = "unknown_topology"
)

// Intake counts what has come in since the start.
type Intake struct {
	// Reports is by result: one of the constants, or why it was rejected. Polls is by ok or failed.
	Reports, Polls map[string]int64
	LastRejection  string
	// PollFailure is why Nimbus's statistics could last not be read, or nil.
	PollFailure error
}

// intake has a lock of its own, so that nobody waits for an observation to read it.
type intake struct {
	sync.Mutex
	Intake
}

func (i *intake) change(do func()) {
	i.Lock()
	defer i.Unlock()
	if i.Reports == nil {
		i.Reports, i.Polls = map[string]int64{}, map[string]int64{}
	}
	do()
}

// Intake returns a copy.
func (t *Telemetry) Intake() (counts Intake) {
	t.intake.change(func() {
		counts = t.intake.Intake
		counts.Reports, counts.Polls = maps.Clone(counts.Reports), maps.Clone(counts.Polls)
	})
	return counts
}

// Count notes a report's result, with the cause if that is a rejection.
func (t *Telemetry) Count(result, cause string) {
	t.intake.change(func() {
		t.intake.Reports[result]++
		if cause != "" {
			t.intake.LastRejection = fmt.Sprintf("%.300s", cause)
		}
	})
}

// Take collects a report, and counts it.
func (t *Telemetry) Take(report *exchange.Report, now time.Time) {
	err := t.Collect(report, now)
	switch {
	case err == nil:
		t.Count(Accepted, "")
	case errors.Is(err, ErrUnknownTopology):
		t.Count(Unknown, err.Error())
	case errors.Is(err, ErrUnassigned):
		t.Count("unassigned", err.Error())
	default:
		t.Count("absurd", fmt.Sprintf("%.60s:%d: %v", report.Host, report.Port, err))
	}
}

// Statistics reads Storm's own for a topology's id.
type Statistics func(ctx context.Context, id string) ([]nimbusclient.Counters, error)

// Poll reads those of the topologies that the plugin does not cover, one at a time.
// It fails only if none could be read: one that is slow or broken is merely unknown.
func (t *Telemetry) Poll(ctx context.Context, statistics Statistics, now func() time.Time) (failure error) {
	const failuresInARow = 3
	failed, read := 0, false
	for _, id := range t.Unreported(now()) {
		counters, err := statistics(ctx, id)
		result := "failed"
		if err == nil {
			result, failed, read = "ok", 0, true
			t.CollectFromNimbus(id, counters, now())
		} else if !errors.Is(err, nimbusclient.ErrNoTopology) {
			failed, failure = failed+1, err
		}
		t.intake.change(func() { t.intake.Polls[result]++ })
		if failed == failuresInARow {
			break
		}
	}
	if read {
		failure = nil
	}
	t.intake.change(func() { t.intake.PollFailure = failure })
	return failure
}
