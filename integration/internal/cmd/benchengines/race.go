package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/engines"
)

// race is a table that is saved after every trial, so that an interrupted run goes on from it.
type race struct {
	path    string
	rows    []engines.Row
	checked int
}

func openRace(path string) (*race, error) {
	r := &race{path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err == nil {
		r.rows, err = engines.Read(path, content)
	}
	if err == nil && slices.ContainsFunc(r.rows, func(row engines.Row) bool { return row.Hardware != hardware() || row.PerSecond > 0 }) {
		err = errors.New("it is from other hardware, or an earlier release")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot go on from %s: %w. Delete it, or choose another -out", path, err)
	}
	return r, nil
}

// runsOf is the case's, by engine, and may be added to.
func (r *race) runsOf(c engines.Case) map[string]engines.Runs {
	at := slices.IndexFunc(r.rows, func(row engines.Row) bool { return row.Case == c })
	if at < 0 {
		at, r.rows = len(r.rows), append(r.rows, engines.Row{Case: c, Runs: map[string]engines.Runs{}, Hardware: hardware()})
	}
	return r.rows[at].Runs
}

// guess is what the engine sustained in the first case that has the same keys, or else in the case before.
func (r *race) guess(engine string, c engines.Case) int {
	sameKeys, before := 0, 0
	for _, row := range r.rows {
		held, _ := row.Runs[engine].Limits()
		if row.WindowSecs == c.WindowSecs {
			before = cmp.Or(held, before)
		} else if row.Cardinality == c.Cardinality {
			sameKeys = cmp.Or(held, sameKeys)
		}
	}
	return cmp.Or(sameKeys, before, contenders[engine].firstGuess)
}

// measure runs the trials that are left. An engine that one has brought down is started afresh.
func (r *race) measure(ctx context.Context, engine string, window time.Duration) (err error) {
	for _, s := range shapesIn(window) {
		for err == nil && r.next(engine, s.features(window)) > 0 {
			err = r.measureInLab(ctx, engine, window)
		}
	}
	return err
}

func (r *race) next(engine string, c engines.Case) int {
	rate, _ := nextRate(r.runsOf(c)[engine], r.guess(engine, c))
	return rate
}

// measureInLab keeps the lab's folder if it fails.
func (r *race) measureInLab(ctx context.Context, engine string, window time.Duration) error {
	options := lab.Options{Nodes: []lab.Node{{Slots: 1}}, StockWorkers: true, Conf: quietDaemons}
	return lab.Use("bench", options, func(l *lab.Lab) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		j := &job{feed: newFeed(window), contender: contenders[engine], tallyFile: l.Path("tally"), checked: &r.checked}
		err := j.start(ctx, l, engine)
		if err == nil {
			err = j.warm(ctx, j.firstGuess/2)
		}
		if err != nil {
			return err
		}
		for _, s := range shapesIn(window) {
			if err := r.measureCase(ctx, j, engine, s, window); errors.Is(err, errStuck) {
				fmt.Println("It did not come back from that, and starts again.")
				return nil
			} else if err != nil {
				return fmt.Errorf("%s: %w", s, err)
			}
		}
		return nil
	})
}

func (r *race) measureCase(ctx context.Context, j *job, engine string, s shape, window time.Duration) error {
	c := s.features(window)
	for runs := r.runsOf(c); ; {
		rate, searching := nextRate(runs[engine], r.guess(engine, c))
		if rate == 0 {
			return nil
		}
		fmt.Printf("%s, %s, %s, %d a second: ", engine, window, s, rate)
		run, err := j.try(ctx, load{s.draws(), rate}, searching)
		if err != nil && !errors.Is(err, errStuck) {
			return err
		}
		fmt.Println(map[bool]string{true: "keeps up", false: "falls behind"}[run.KeepsUp])
		runs[engine] = append(runs[engine], run)
		if err = cmp.Or(renameio.WriteFile(r.path, engines.Encode(r.rows), 0o644), err); err != nil {
			return err
		}
	}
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
