package main

import (
	"fmt"

	"github.com/stormvane/stormvane/scheduler"
)

// workNotes has what the table of components does not show: work outside execute, and the state of the JVMs.
func workNotes(o *scheduler.Observation) (notes []string) {
	for i := range o.Components {
		c := &o.Components[i]
		if c.Name != c.ID && c.Name != "" {
			notes = append(notes, fmt.Sprintf("Storm's id for %s is %s.", c.Name, c.ID))
		}
		if note := helperNote(c); note != "" {
			notes = append(notes, note)
		}
		// An executor holds one while it executes.
		if c.Held != nil && c.ProcessMillis != nil && *c.Held > float64(len(c.Executors)) {
			notes = append(notes, fmt.Sprintf("%s holds %.0f tuples unacked, and acks after %s ms.", c.Name, *c.Held,
				rate(*c.ProcessMillis)))
		}
	}
	return append(notes, workerNotes(o.Workers)...)
}

func helperNote(c *scheduler.ComponentLoad) string {
	var busy, cores float64
	what := ""
	for _, e := range c.Executors {
		if h := e.Helpers; h != nil {
			busy, cores, what = max(busy, h.Busy), cores+h.Cores+h.SubprocessCores, "threads of its own"
			if h.Subprocess || h.Threads == 0 {
				what = "subprocesses"
			}
		}
	}
	if what == "" {
		return ""
	}
	return fmt.Sprintf("%s works in %s, which are up to %.0f%% busy and use %.2f cores.", c.Name, what, 100*busy, cores)
}

func workerNotes(workers []scheduler.WorkerLoad) (notes []string) {
	var cores, polling, collecting float64
	var fullest *scheduler.WorkerLoad
	for i := range workers {
		w := &workers[i]
		if w.Cores != nil {
			cores, polling = cores+*w.Cores, polling+w.PollingCores
		}
		if w.LiveHeapMB == nil || w.MaxHeapMB == nil || w.Collecting == nil {
			continue
		}
		collecting = max(collecting, *w.Collecting)
		if fullest == nil || *w.LiveHeapMB / *w.MaxHeapMB > *fullest.LiveHeapMB / *fullest.MaxHeapMB {
			fullest = w
		}
	}
	if polling > 0 {
		notes = append(notes, fmt.Sprintf("Its workers use %.2f cores, of which %.2f are Storm's polling, and no load.",
			cores, polling))
	}
	if fullest != nil {
		notes = append(notes, fmt.Sprintf(
			"In its fullest worker up to %.0f of %.0f MB of heap are live. Garbage collection stops one for up to %.1f%% of the time.",
			*fullest.LiveHeapMB, *fullest.MaxHeapMB, 100*collecting))
	}
	return notes
}
