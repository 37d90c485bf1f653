package engines

import (
	"cmp"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
)

// StreamAdvice is all that a stream's keys tell.
type StreamAdvice struct {
	Source   string        `json:"source"`
	Records  int64         `json:"records"`
	LeftOut  string        `json:"left_out,omitempty"`
	Keys     keys.Shape    `json:"keys"`
	Grouping keys.Grouping `json:"grouping"`
	Engine   Advice        `json:"engine"`

	// Table names the results that were learned from.
	Table string `json:"-"`
}

// Question is what to compare for a stream.
type Question struct {
	// Table is a file of results to learn from, in place of the built-in ones. Engines, if any, narrows it.
	Table   string
	Engines []string
	Decimal table.Decimal
	Tasks   []int
	Window  time.Duration
	// PerSecond is zero for a light load.
	PerSecond int
}

// Advise finds every fault that it can before it draws the sample, whose source may be long or readable only once.
func (q Question) Advise(draw func() (source string, sample keys.Sample, err error)) (a StreamAdvice, err error) {
	a.Table = cmp.Or(q.Table, "the built-in table")
	predictor, err := q.train(a.Table)
	if err != nil {
		return a, err
	}
	source, sample, err := draw()
	if err != nil {
		return a, err
	}
	a.Keys, err = keys.Fit(sample.Counts())
	if err != nil {
		return a, fmt.Errorf("%s: %w", source, err)
	}
	a.Source, a.Records, a.LeftOut = source, sample.Records, sample.LeftOut
	a.Grouping, a.Engine = keys.Group(sample, a.Keys, q.Tasks), predictor.Advise(a.Keys, q.Window.Seconds(), q.PerSecond)
	return a, nil
}

func (q Question) train(name string) (predictor *Predictor, err error) {
	content := Measured
	if q.Table != "" {
		content, err = input.ReadFile(q.Table, table.MostMB)
	}
	if err != nil {
		return nil, err
	}
	rows, err := read(name, content, q.Decimal)
	if err != nil {
		return nil, err
	}
	predictor, err = Train(rows, q.Engines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return predictor, nil
}
