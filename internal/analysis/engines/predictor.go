package engines

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/analysis/learn"
)

// Measured is the table that `make bench-engines` wrote.
//
//go:embed measured.csv
var Measured []byte

const (
	// fewestRows gives each fold of the cross-validation one.
	fewestRows = 5
	// mostEngines stops a column that names no engines from growing a forest for each row.
	mostEngines = 10
)

// Training says what a predictor learned from, and how well.
type Training struct {
	Cases int `json:"cases"`
	// Wins has every engine that competes.
	Wins              map[string]int `json:"wins"`
	Accuracy          float64        `json:"accuracy"`
	Commonest         string         `json:"commonest_winner"`
	CommonestAccuracy float64        `json:"commonest_winner_accuracy"`
}

// Advice names the engine with the lowest expected latency.
type Advice struct {
	Case   Case   `json:"case"`
	Engine string `json:"engine"`
	// Confidence is the engine's share of the forest's votes, drawn towards a half as far as the table is small.
	Confidence float64 `json:"confidence"`
	// Outside has a sentence for each way in which the table has no case like this one.
	Outside  []string `json:"outside"`
	Nearest  Row      `json:"nearest"`
	Training Training `json:"training"`
}

// Predictor is a forest that has learned a table.
type Predictor struct {
	rows     []Row
	training Training
	forest   *learn.Classifier
}

// Train lets only the chosen engines compete, or all if none is chosen.
func Train(rows []Row, chosen []string) (*Predictor, error) {
	if len(rows) < fewestRows {
		return nil, fmt.Errorf("it has %d cases, and cross-validation needs at least %d", len(rows), fewestRows)
	}
	rivals, err := rivalsIn(rows[0], chosen)
	if err != nil {
		return nil, err
	}
	p := &Predictor{training: Training{Cases: len(rows), Wins: map[string]int{}}}
	for _, engine := range rivals {
		p.training.Wins[engine] = 0
	}
	var examples []learn.Example
	for _, row := range rows {
		if rivals != nil {
			row.Winner = slices.MinFunc(rivals, func(a, b string) int { return cmp.Compare(row.LatencyMillis[a], row.LatencyMillis[b]) })
		}
		p.training.Wins[row.Winner]++
		p.rows, examples = append(p.rows, row), append(examples, learn.Example{X: row.features(), Class: row.Winner})
	}
	if len(p.training.Wins) > mostEngines {
		return nil, fmt.Errorf("it names %d engines, and at most %d can compete", len(p.training.Wins), mostEngines)
	}
	p.forest = learn.Classify(examples, 1)
	p.training.Accuracy, p.training.Commonest, p.training.CommonestAccuracy = p.forest.Accuracy, p.forest.Commonest, p.forest.Baseline
	return p, nil
}

// rivalsIn is nil for a table that only names winners.
func rivalsIn(row Row, chosen []string) (rivals []string, err error) {
	all := slices.Sorted(maps.Keys(row.LatencyMillis))
	if len(chosen) == 0 {
		return all, nil
	} else if all == nil {
		return nil, errors.New("it only names winners, so it cannot tell which of the --engines would win")
	}
	for _, engine := range chosen {
		if engine = strings.ToLower(strings.TrimSpace(engine)); !slices.Contains(all, engine) {
			return nil, fmt.Errorf("it has no engine %q, only %s", engine, strings.Join(all, ", "))
		}
		rivals = append(rivals, engine)
	}
	if rivals = slices.Compact(slices.Sorted(slices.Values(rivals))); len(rivals) < 2 {
		return nil, fmt.Errorf("--engines needs at least two of %s", strings.Join(all, ", "))
	}
	return rivals, nil
}

// features are on scales where a step of 1 is about an equal change.
func (c Case) features() []float64 {
	zipf := 0.0
	if c.Distribution == keys.Zipf {
		zipf = 1
	}
	return []float64{zipf, math.Log10(c.Cardinality), c.Exponent, math.Log2(c.WindowSecs)}
}

// Advise takes keys that follow neither law as following the nearer one.
func (p *Predictor) Advise(shape keys.Shape, windowSecs float64) Advice {
	c := Case{Distribution: keys.Uniform, Cardinality: shape.PerMillion.Estimate, Exponent: shape.Exponent.Estimate, WindowSecs: windowSecs}
	if c.Exponent > 0 {
		c.Distribution = keys.Zipf
	}
	x, cases := c.features(), float64(len(p.rows))
	engine, share := p.forest.Predict(x)
	nearest := slices.MinFunc(p.rows, func(a, b Row) int {
		return cmp.Compare(floats.Distance(x, a.features(), 2), floats.Distance(x, b.features(), 2))
	})
	return Advice{
		Case: c, Engine: engine, Confidence: (share*cases + 1) / (cases + 2), Outside: p.outside(c, shape), Nearest: nearest, Training: p.training,
	}
}

// outside goes by the sample's intervals, so that chance does not put one of the table's own edge cases outside it.
func (p *Predictor) outside(c Case, shape keys.Shape) []string {
	// A table's cardinality was itself counted in one draw of a million records.
	const countingSlack = 1.25
	reasons := []string{}
	if shape.Distribution == keys.Neither {
		reasons = append(reasons, fmt.Sprintf("the keys follow neither law, and are taken as %s", c.Distribution))
	}
	alike := slices.DeleteFunc(slices.Clone(p.rows), func(r Row) bool { return r.Distribution != c.Distribution })
	if len(alike) == 0 {
		return append(reasons, fmt.Sprintf("it has no case with %s keys", c.Distribution))
	}
	check := func(what string, sample keys.Range, slack float64, of func(Row) float64) {
		least, most := math.Inf(1), math.Inf(-1)
		for _, row := range alike {
			least, most = min(least, of(row)), max(most, of(row))
		}
		if sample.Low > most*slack || sample.High != nil && *sample.High < least/slack {
			reasons = append(reasons, fmt.Sprintf("its %s cases have %s from %.7g to %.7g", c.Distribution, what, least, most))
		}
	}
	check("distinct keys in a million records", shape.PerMillion, countingSlack, func(r Row) float64 { return r.Cardinality })
	check("exponents", shape.Exponent, 1, func(r Row) float64 { return r.Exponent })
	check("windows, in seconds,", keys.Range{Low: c.WindowSecs, High: &c.WindowSecs}, 1, func(r Row) float64 { return r.WindowSecs })
	return reasons
}
