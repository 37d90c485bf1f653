package engines

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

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
	// ratesInADecade is how many examples a case gives the forest for each tenfold rate.
	ratesInADecade = 2
)

// Training says what a predictor learned from, and how well.
type Training struct {
	Cases int `json:"cases"`
	// Examples are the cases at each of several rates. Wins counts these, and has every engine that competes.
	Examples          int            `json:"examples"`
	Wins              map[string]int `json:"wins"`
	Accuracy          float64        `json:"accuracy"`
	Commonest         string         `json:"commonest_winner"`
	CommonestAccuracy float64        `json:"commonest_winner_accuracy"`
}

// Predictor is a forest that has learned a table.
type Predictor struct {
	rows []Row
	// rivals is nil for a table that only names winners.
	rivals   []string
	training Training
	forest   *learn.Classifier
}

// Train lets only the chosen engines compete, or all if none is chosen.
func Train(rows []Row, chosen []string) (*Predictor, error) {
	rivals, err := rivalsIn(rows, chosen)
	if err != nil {
		return nil, err
	}
	p := &Predictor{rows: rows, rivals: rivals, training: Training{Wins: map[string]int{}}}
	for _, engine := range rivals {
		p.training.Wins[engine] = 0
	}
	var examples []learn.Example
	for _, row := range rows {
		before := len(examples)
		for _, rate := range p.ratesOf(row) {
			if winner := p.at(row, rate).Winner; winner != "" {
				p.training.Wins[winner]++
				examples = append(examples, learn.Example{X: append(row.features(), rateFeature(rate)), Class: winner, Group: p.training.Cases})
			}
		}
		p.training.Cases += min(1, len(examples)-before)
	}
	if p.training.Cases < fewestRows {
		return nil, fmt.Errorf("it has %d cases in which an engine keeps up, and cross-validation needs at least %d", p.training.Cases, fewestRows)
	}
	if len(p.training.Wins) > mostEngines {
		return nil, fmt.Errorf("it names %d engines, and at most %d can compete", len(p.training.Wins), mostEngines)
	}
	p.forest, p.training.Examples = learn.Classify(examples, 1), len(examples)
	p.training.Accuracy, p.training.Commonest, p.training.CommonestAccuracy = p.forest.Accuracy, p.forest.Commonest, p.forest.Baseline
	return p, nil
}

// Training says how well it learned.
func (p *Predictor) Training() Training { return p.training }

func rivalsIn(rows []Row, chosen []string) (rivals []string, err error) {
	named := map[string]Runs{}
	for _, row := range rows {
		maps.Copy(named, row.Runs)
	}
	all := slices.Sorted(maps.Keys(named))
	switch {
	case len(all) == 1:
		return nil, fmt.Errorf("it has only the engine %.80q", all[0])
	case len(chosen) == 0:
		return all, nil
	case all == nil:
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

// ratesOf goes in even ratios from the case's lightest load to the most that any engine sustained. They favour no engine.
func (p *Predictor) ratesOf(row Row) (rates []int) {
	least, most := math.MaxInt, 0
	for _, engine := range p.rivals {
		held, _ := row.Runs[engine].Limits()
		most = max(most, held)
		for _, run := range row.Runs[engine] {
			least = min(least, run.PerSecond)
		}
	}
	if most == 0 {
		return []int{row.PerSecond}
	}
	for rate := float64(least); rate <= float64(most); rate *= math.Pow(10, 1.0/ratesInADecade) {
		rates = append(rates, int(rate))
	}
	return rates
}

// at gives the row the latencies of the rivals that keep up with the rate, and the soonest as its winner.
func (p *Predictor) at(row Row, perSecond int) Row {
	if p.rivals == nil {
		return row
	}
	row.LatencyMillis = map[string]float64{}
	for _, engine := range p.rivals {
		if o := row.Runs[engine].At(perSecond); o.KeepsUp == Yes {
			row.LatencyMillis[engine] = math.Round(100*o.LatencyMillis) / 100
			if row.Winner == "" || row.LatencyMillis[engine] < row.LatencyMillis[row.Winner] {
				row.Winner = engine
			}
		}
	}
	return row
}

func rateFeature(perSecond int) float64 { return math.Log10(float64(max(1, perSecond))) }

// features are on scales where a step of 1 is about an equal change.
func (c Case) features() []float64 {
	zipf := 0.0
	if c.Distribution == keys.Zipf {
		zipf = 1
	}
	return []float64{zipf, math.Log10(c.Cardinality), c.Exponent, math.Log2(c.WindowSecs)}
}
