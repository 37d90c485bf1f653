package main

import (
	"context"
	"fmt"
)

// race lines the contenders up, runs them, and prints the result. Their entries stay on the track.
func (t *track) race(ctx context.Context, h heat, contenders []string, laps int) (race, error) {
	r, entries, err := t.lineUp(ctx, h.workload, contenders)
	if err == nil {
		err = t.run(entries, laps)
	}
	if err == nil {
		r.print(h.name, contenders)
	}
	return r, err
}

// lineUp gives each contender a warm entry, whose workers are stopped. Those that would place alike share one.
func (t *track) lineUp(ctx context.Context, w workload, contenders []string) (r race, entries []*entry, err error) {
	var planned map[string]string
	if !t.layout.watched {
		planned, err = t.askPreview(ctx, w, contenders).placements(ctx)
		if err != nil {
			return nil, nil, err
		}
	}
	r, byPlacement := race{}, map[string]*entry{}
	for _, contender := range contenders {
		e := byPlacement[planned[contender]]
		if e == nil {
			e, err = t.warmEntry(ctx, w, contender)
			if err != nil {
				return nil, nil, err
			}
			byPlacement[e.placement], entries = e, append(entries, e)
		}
		r[contender] = e
	}
	return r, entries, nil
}

// warmEntry lifts the caps, and returns the entry with its workers stopped.
func (t *track) warmEntry(ctx context.Context, w workload, contender string) (e *entry, err error) {
	err = t.capNodes(false)
	if err == nil {
		e, err = t.enter(ctx, t.newName(w.name), w, contender)
	}
	if err == nil {
		err = e.warmUp()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", contender, err)
	}
	return e, nil
}
