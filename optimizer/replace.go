package optimizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// replaceChange starts the replacement that the admin asked for. Its time tells it from any other.
type replaceChange struct {
	round    actions.Round
	topology *scheduler.Topology
	resizing actions.Resizing
}

func (c replaceChange) subject() string { return "replace " + c.topology.FirstName() }

func (c replaceChange) shownIn(r *record.Record) bool {
	return r.ChangedSince(c.topology.Name, c.round.Now)
}

func (c replaceChange) applyTo(r *record.Record) {
	if !c.shownIn(r) {
		c.round.AddResize(r, c.topology, c.resizing)
	}
}

// replace checks that a copy could take over, and orders that if the request says so.
func (o *Optimizer) replace(ctx context.Context, nameOrID string, request api.ReplaceRequest) (api.Replacement, error) {
	now := o.options.Now()
	round, err := o.roundToChange(now)
	if err != nil {
		return api.Replacement{}, err
	}
	t := round.snapshot.Find(nameOrID)
	if t == nil {
		return api.Replacement{}, errNoTopology(nameOrID)
	}
	result := api.Replacement{Topology: t.Name, From: t.Size(), Mode: request.Mode}
	if result.To, err = resized(t, request.Workers, request.Executors); err != nil {
		return result, err
	}
	if result.Mode == "" {
		result.Mode = map[bool]string{false: "handover", true: "overlap"}[t.Settings.Scaling.Overlap]
	}
	if err := o.mayReplace(ctx, round, t, result.To, request.Consent); err != nil {
		return result, fmt.Errorf("%s is not replaced, because %w", t.Name, err)
	}
	if request.Apply {
		resizing := actions.Resizing{
			Topology: t.ID, ByCopy: true, Resize: record.Resize{From: result.From, To: result.To, ByAdmin: true},
			Reasons: []string{fmt.Sprintf("The admin ordered a copy with %s, by %s.", result.To.Changes(result.From), result.Mode)},
		}
		resizing.Copy.Overlap, result.Ordered = result.Mode == "overlap", now.UTC()
		o.orders.mutex.Lock()
		defer o.orders.mutex.Unlock()
		o.orders.ask(replaceChange{round: actions.Round{Snapshot: round.snapshot, Now: now}, topology: t, resizing: resizing}, now)
	}
	return result, nil
}

// resized is the topology's size with the figures that are given.
func resized(t *scheduler.Topology, workers int, executors map[string]int) (scheduler.Size, error) {
	size := t.Size()
	for id, n := range executors {
		if size.Executors[id] == 0 {
			return size, notFoundError{fmt.Errorf("%s has no component %q, but %s", t.Name, id,
				strings.Join(slices.Sorted(maps.Keys(size.Executors)), ", "))}
		}
		size.Executors[id] = n
	}
	size.Workers = cmp.Or(workers, size.Workers)
	return size, nil
}

// mayResize has the guards that hold for the admin too.
func (o *Optimizer) mayResize(s *scheduler.Snapshot, t *scheduler.Topology) error {
	rec := o.orders.current()
	switch last, rival := rec.Change(t.Name), s.Rival(t); {
	case t.Settings.Pinned:
		return errors.New("it is pinned")
	case rival != nil:
		return fmt.Errorf("%s goes by the same first name: kill one of the two", rival.Name)
	case rec.Paused(t.Name):
		return errors.New("it is paused: see `stormvane resume`")
	case last != nil && last.Open():
		return fmt.Errorf("action %s is open, at the stage %s", last.ActionID, last.Last().Stage)
	case rec.SpoutStop(t.ID) != nil:
		return errors.New("its spouts are stopped while workers move")
	case !t.Complete():
		return errors.New("not every executor of it has a worker")
	default:
		return nil
	}
}

func (o *Optimizer) mayReplace(ctx context.Context, round *lastRound, t *scheduler.Topology, size scheduler.Size, consent bool) error {
	if err := o.mayResize(round.snapshot, t); err != nil {
		return err
	}
	if change := autoscale.OwnerChange(t, round.nimbusUser); change != "" {
		return errors.New(change)
	}
	if err := o.checkPartitions(t, size); err != nil {
		return err
	}
	nimbus, err := o.connect(round)
	if err != nil {
		return err
	}
	if status, err := nimbus.Status(ctx, t.ID); err != nil {
		return err
	} else if status != nimbusclient.Active {
		return fmt.Errorf("it is %s", strings.ToLower(status))
	}
	if blueprint, err := nimbus.Inspect(ctx, t.ID); err != nil {
		return err
	} else if obstacles := obstaclesTo(size, blueprint); obstacles != "" {
		return errors.New(obstacles)
	}
	if !consent && !t.Settings.Scaling.Consent {
		return errors.New("its owner has not said that its spouts resume from committed offsets, and that what its bolts hold in memory may be lost. " +
			"Once you have that word, add --owner-agrees, or set topology.stormvane.replace.consent")
	}
	sizing, err := scheduler.NewReview(round.snapshot).Sizing(t, o.options.Round)
	if err != nil {
		return err
	}
	fit, err := sizing.Fit(size, true)
	if bounds := t.Bounds(o.termsFor(round, t, consent)); err == nil && bounds.OneWorker {
		err = bounds.Workers.Check("workers", fit.Workers)
	}
	return cmp.Or(o.checkRoom(round.snapshot, t, size, true), err)
}

// obstaclesTo is a clause that says why no copy can have the size, or is empty.
func obstaclesTo(size scheduler.Size, b nimbusclient.Blueprint) string {
	obstacles := slices.Clone(b.Obstacles)
	for _, id := range slices.Sorted(maps.Keys(b.MostTasks)) {
		if size.Executors[id] > b.MostTasks[id] {
			obstacles = append(obstacles, fmt.Sprintf("%s allows itself only %d tasks in topology.max.task.parallelism", id, b.MostTasks[id]))
		}
	}
	return strings.Join(obstacles, ", and ")
}

func (o *Optimizer) checkPartitions(t *scheduler.Topology, size scheduler.Size) error {
	observed := o.picture.Load().Of(t.ID, o.options.Now()).Observation
	for i := 0; observed != nil && i < len(observed.Components); i++ {
		c := &observed.Components[i]
		if n := size.Executors[c.ID]; c.Partitions > 0 && c.Completeness == 1 && n > max(c.Partitions, len(c.Executors)) {
			return fmt.Errorf("%s reads %d partitions, so %d of its %d executors would be idle", c.ID, c.Partitions, n-c.Partitions, n)
		}
	}
	return nil
}
