package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/tuning"
)

// truth is a table with all of its results.
type truth struct {
	name     string
	settings []string
	rows     []tuning.Result
	position map[string]int
}

func key(c tuning.Configuration) string { return fmt.Sprintf("%q", c) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readTruth(path string) *truth {
	m := must(tuning.Read(path, must(os.ReadFile(path)), tuning.Columns{}))
	t := &truth{name: filepath.Base(path), settings: must(m.Advise(tuning.Request{})).Settings, rows: m.Trials(), position: map[string]int{}}
	if len(t.rows) < 10 {
		log.Fatalf("%s has %d configurations, too few to train on a tenth", path, len(t.rows))
	}
	for i, row := range t.rows {
		t.position[key(row.Values)] = i
	}
	return t
}

// ask writes the file that a user would have after trying those rows, and does with it what the command does.
func (t *truth) ask(tried []int, request tuning.Request) []tuning.Suggestion {
	records := [][]string{slices.Concat(t.settings, []string{"throughput", "latency"})}
	for i, row := range t.rows {
		var cells []string
		for _, value := range row.Values {
			cells = append(cells, value.String())
		}
		if slices.Contains(tried, i) {
			cells = append(cells, fmt.Sprint(row.Throughput), fmt.Sprint(row.Latency))
		}
		records = append(records, cells)
	}
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(records)
	return must(must(tuning.Read(t.name, file.Bytes(), tuning.Columns{})).Advise(request)).Next
}

func (t *truth) draw(count int, seed uint64) []int {
	return rand.New(rand.NewPCG(seed, 1)).Perm(len(t.rows))[:min(count, len(t.rows))] //nolint:gosec // Results must repeat.
}

// accuracy is in percent.
type accuracy struct{ medianError, coverage float64 }

func (t *truth) accuracy(seed uint64) accuracy {
	var errors []float64
	inside := 0.0
	for _, s := range t.ask(t.draw(len(t.rows)/10, seed), tuning.Request{Next: len(t.rows), Seed: seed}) {
		measured := t.rows[t.position[key(s.Values)]].Throughput
		errors = append(errors, 100*math.Abs(s.Throughput.Value-measured)/measured)
		if s.Throughput.Low <= measured && measured <= s.Throughput.High {
			inside++
		}
	}
	return accuracy{medianError: report.Median(errors), coverage: 100 * inside / float64(len(errors))}
}

// search returns the rows that it tried.
func (t *truth) search(limit float64, seed uint64) []int {
	budget := min(*trials, len(t.rows))
	tried := t.draw(min(*initial, budget), seed)
	for len(tried) < budget {
		for _, s := range t.ask(tried, tuning.Request{MaxLatency: limit, Next: min(*next, budget-len(tried)), Seed: seed}) {
			tried = append(tried, t.position[key(s.Values)])
		}
	}
	return tried
}

// gap is the percentage by which the best of the tried rows falls short of the best of all, both within the limit if there is one.
func (t *truth) gap(tried []int, limit float64) float64 {
	var best, found float64
	for i, row := range t.rows {
		if limit > 0 && (row.Latency == 0 || row.Latency > limit) {
			continue
		}
		if best = max(best, row.Throughput); slices.Contains(tried, i) {
			found = max(found, row.Throughput)
		}
	}
	return 100 * (1 - found/best)
}

func (t *truth) medianLatency() float64 {
	var latencies []float64
	for _, row := range t.rows {
		if row.Latency > 0 {
			latencies = append(latencies, row.Latency)
		}
	}
	if len(latencies) == 0 {
		return 0
	}
	return report.Median(latencies)
}
