package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/stormvane/stormvane/internal/analysis/engines"
)

const progressVersion = 1

// conditions must be the same for all of a table.
type conditions struct {
	Hardware  string `json:"hardware"`
	PerSecond int    `json:"records_per_second"`
	Windows   int    `json:"windows"`
}

// result is one engine's on one case.
type result struct {
	LatencyMillis []float64 `json:"latency_ms"`
	WrongWindows  int       `json:"wrong_windows"`
}

// progress is saved after every case.
type progress struct {
	Version int `json:"version"`
	conditions
	Results map[string]result `json:"results"`

	path string
}

func openProgress(path string, now conditions) (*progress, error) {
	p := &progress{Version: progressVersion, conditions: now, Results: map[string]result{}, path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err == nil {
		err = json.Unmarshal(content, p)
	}
	if err == nil && (p.Version != progressVersion || p.conditions != now) {
		err = fmt.Errorf("it has version %d and %+v, and this run version %d and %+v", p.Version, p.conditions, progressVersion, now)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot go on from %s: %w. Delete it, or choose another -out", path, err)
	}
	return p, nil
}

func caseName(engine string, window time.Duration, s shape) string {
	return fmt.Sprintf("%s, %s, %s", engine, window, s)
}

// pending includes the cases that were counted wrong.
func (p *progress) pending(engine string, window time.Duration) (left []shape) {
	for _, s := range shapes {
		if r, done := p.Results[caseName(engine, window, s)]; !done || r.WrongWindows > 0 {
			left = append(left, s)
		}
	}
	return left
}

func (p *progress) record(name string, r result) error {
	fmt.Printf("%-36s %6.0f ms, from %.0f; %d windows wrong\n",
		name, stat.Mean(r.LatencyMillis, nil), r.LatencyMillis, r.WrongWindows)
	p.Results[name] = r
	content, err := json.MarshalIndent(p, "", " ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(p.path, content, 0o644)
}

// table leaves out a case in which any engine counted wrong.
func (p *progress) table(names []string) (rows []engines.Row, wrongWindows int) {
	for _, window := range windows {
		for _, s := range shapes {
			row := engines.Row{Case: s.features(window), LatencyMillis: map[string]float64{}, Hardware: p.Hardware, PerSecond: p.PerSecond}
			before := wrongWindows
			for _, engine := range names {
				r := p.Results[caseName(engine, window, s)]
				row.LatencyMillis[engine] = math.Round(stat.Mean(r.LatencyMillis, nil))
				wrongWindows += r.WrongWindows
			}
			if wrongWindows == before {
				rows = append(rows, row)
			}
		}
	}
	return rows, wrongWindows
}

func hardware() string {
	find := func(file, pattern string) string {
		content, _ := os.ReadFile(file)
		if match := regexp.MustCompile(pattern).FindSubmatch(content); match != nil {
			return string(match[1])
		}
		return runtime.GOARCH
	}
	kiB, _ := strconv.ParseFloat(find("/proc/meminfo", `MemTotal:\s*(\d+)`), 64)
	return fmt.Sprintf("%d cores of %s with %.0f GiB", runtime.NumCPU(), find("/proc/cpuinfo", `model name\s*: (.*)`), math.Ceil(kiB/(1<<20)))
}
