package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// heat is one case of the benchmark: a workload of one size on one layout.
type heat struct {
	// name is words between slashes, from the part to the workload.
	name string
	// nodes is set where a part has several layouts.
	nodes    int
	workload workload
}

// selection is the value of -only.
type selection string

// has says whether the name holds every word of one of the alternatives.
func (s selection) has(name string) bool {
	words := strings.Split(name, "/")
	lacking := func(word string) bool { return !slices.Contains(words, word) }
	return s == "" || slices.ContainsFunc(strings.Split(string(s), ","), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, "/"), lacking)
	})
}

func chosen(only selection, heats []heat) []heat {
	return slices.DeleteFunc(heats, func(h heat) bool { return !only.has(h.name) })
}

// each runs the heats in turn, and clears the track after each. One that fails does not keep the others from running.
func (t *track) each(ctx context.Context, heats []heat, run func(heat) error) (failures error) {
	for _, h := range heats {
		began := time.Now()
		err := errors.Join(run(h), t.clear(ctx, slices.Clone(t.entered)))
		if err != nil {
			fmt.Printf("\nFAILED %s: %v\n", h.name, err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", h.name, err))
		}
		fmt.Printf("  %s took %s.\n", h.name, time.Since(began).Round(time.Second))
	}
	return failures
}

func heatsOf(part string, all []workload) (heats []heat) {
	for _, w := range all {
		heats = append(heats, heat{name: part + "/" + w.name, workload: w})
	}
	return heats
}
