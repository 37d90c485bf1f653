package action

import (
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// bare is a path on an empty cluster.
type bare struct {
	*Path
	now     time.Time
	entries []history.Entry
}

func newBare() *bare {
	b := &bare{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	b.Path = NewPath(Options{
		Now: func() time.Time { return b.now }, Log: slog.New(slog.DiscardHandler),
		Measurements: func() *telemetry.Measurements { return nil },
		Mode:         func(string, *settings.Control, *scheduler.Topology) scheduler.Mode { return scheduler.Act },
		Remember:     func(entries ...history.Entry) { b.entries = append(b.entries, entries...) },
	})
	b.round("")
	return b
}

func (b *bare) round(stored string) (toStore string) {
	v := View{Snapshot: &scheduler.Snapshot{}, Config: &settings.Config{}, Began: b.now, Now: b.now, Nimbus: "here:6627"}
	toStore, _ = b.Enter(v, &exchange.Request{Record: stored})
	b.Finish(v)
	return toStore
}

func (b *bare) command(change Change) *Refusal {
	v, _ := b.View()
	return b.Propose(v, Proposal{Origin: ByCommand, Change: change, Reasons: []string{"The admin said so."}})
}

// slowGuard stands for the survey of a drain.
type slowGuard struct {
	Pause
	entered, letGo chan struct{}
}

func (g slowGuard) refusal(request) *Refusal {
	close(g.entered)
	<-g.letGo
	return nil
}

func TestNoRoundWaitsForAGuard(t *testing.T) {
	b, guard := newBare(), slowGuard{entered: make(chan struct{}), letGo: make(chan struct{})}
	var proposing sync.WaitGroup
	proposing.Go(func() { assert.Nil(t, b.command(guard)) })
	<-guard.entered
	assert.Empty(t, b.round(""))
	close(guard.letGo)
	proposing.Wait()
	assert.Contains(t, b.round(""), "pauses")
}

func TestOrderThatLapsesLeavesATrace(t *testing.T) {
	for cause, then := range map[string]func(*bare){
		"in time":       func(b *bare) { b.now = b.now.Add(2 * time.Minute); b.round("") },
		"took the lead": func(b *bare) { b.StandBy("there:6627") },
		"has changed":   func(b *bare) { b.round(`{"version": 4, "taken": "by another leader"}`) },
	} {
		b := newBare()
		require.Nil(t, b.command(Pause{}))
		then(b)
		require.Len(t, b.entries, 1, cause)
		assert.Equal(t, "lapsed", b.entries[0].Event)
		assert.Contains(t, b.entries[0].Reasons[1], cause)
		assert.Empty(t, b.Record().Pauses)
	}
}

func TestOnlyAnotherLeaderEndsTheLease(t *testing.T) {
	b := newBare()
	b.StandBy("here:6627:0")
	require.Nil(t, b.command(Pause{}))
	b.StandBy("here:66270")
	assert.Equal(t, NotLeading, b.command(Pause{}).Code)
}
