package engines

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stormvane/stormvane/internal/analysis/keys"
)

// Advice says which engines keep up with a stream, and which of those is soonest.
type Advice struct {
	Case Case `json:"case"`
	// PerSecond is zero for a light load.
	PerSecond int `json:"records_per_second"`
	// Engine is empty unless the table tells. Undecided then says why.
	Engine    string `json:"engine"`
	Undecided string `json:"undecided,omitempty"`
	// Confidence is the engine's share of the forest's votes, drawn towards a half as far as the table is small.
	Confidence float64    `json:"confidence"`
	Standings  []Standing `json:"standings"`
	// Outside has a sentence for each way in which the table has no case like this one.
	Outside  []string `json:"outside"`
	Nearest  Row      `json:"nearest"`
	Training Training `json:"training"`
}

// Standing is an engine's in the cases next to the stream's. Its figures are the least and the most in those.
type Standing struct {
	Engine string `json:"engine"`
	// KeepsUp is unknown unless the cases agree.
	KeepsUp Answer `json:"keeps_up"`
	// Sustained is absent unless the engine was taken to its limit, and the latency unless it keeps up.
	Sustained     []float64 `json:"sustained_per_second,omitempty"`
	LatencyMillis []float64 `json:"latency_ms,omitempty"`
}

// Advise takes a rate of zero for a light load.
func (p *Predictor) Advise(shape keys.Shape, windowSecs float64, perSecond int) Advice {
	c := Case{Distribution: keys.Uniform, Cardinality: shape.PerMillion.Estimate, Exponent: shape.Exponent.Estimate, WindowSecs: windowSecs}
	if c.Exponent > 0 {
		c.Distribution = keys.Zipf
	}
	near := p.neighbours(c, perSecond)
	a := Advice{Case: c, PerSecond: perSecond, Standings: []Standing{}, Outside: p.outside(c, shape), Training: p.training}
	a.Nearest = p.at(near[0], perSecond)
	if perSecond > 0 && (p.rivals == nil || slices.Equal(p.ratesOf(near[0]), []int{0})) && near[0].PerSecond < perSecond {
		a.Outside = append(a.Outside, fmt.Sprintf("it does not say that any engine kept up with %d records a second", perSecond))
	}
	if len(a.Outside) > 0 {
		a.Undecided = "this case lies outside the table"
		return a
	}
	for _, engine := range p.rivals {
		a.Standings = append(a.Standings, standingOf(engine, near, perSecond))
	}
	engine, share := p.forest.Predict(append(c.features(), rateFeature(cmp.Or(perSecond, p.ratesOf(near[0])[0]))))
	if a.Undecided = p.doubt(a.Standings, near, perSecond, engine); a.Undecided == "" {
		cases := float64(p.training.Cases)
		a.Engine, a.Confidence = engine, (share*cases+1)/(cases+2)
	}
	return a
}

// neighbours has the nearest case first, and the others that are not much further. Between two cases, that is both.
func (p *Predictor) neighbours(c Case, perSecond int) []Row {
	const ratio, slack = 1.5, 0.1
	distance := func(r Row) float64 {
		d := floats.Distance(c.features(), r.features(), 2)
		if r.PerSecond > 0 && perSecond > 0 {
			d = math.Hypot(d, rateFeature(r.PerSecond)-rateFeature(perSecond))
		}
		return d
	}
	rows := slices.SortedStableFunc(slices.Values(p.rows), func(a, b Row) int { return cmp.Compare(distance(a), distance(b)) })
	furthest := ratio*distance(rows[0]) + slack
	return slices.DeleteFunc(rows, func(r Row) bool { return distance(r) > furthest })
}

func standingOf(engine string, near []Row, perSecond int) Standing {
	s := Standing{Engine: engine, KeepsUp: near[0].Runs[engine].At(perSecond).KeepsUp}
	var sustained, latencies []float64
	for _, row := range near {
		o := row.Runs[engine].At(perSecond)
		if latencies = append(latencies, math.Round(o.LatencyMillis)); o.KeepsUp != s.KeepsUp {
			s.KeepsUp = Unknown
		}
		if held, failed := row.Runs[engine].Limits(); failed > 0 {
			sustained = append(sustained, float64(held))
		}
	}
	if len(sustained) == len(near) {
		s.Sustained = []float64{slices.Min(sustained), slices.Max(sustained)}
	}
	if s.KeepsUp == Yes {
		s.LatencyMillis = []float64{slices.Min(latencies), slices.Max(latencies)}
	}
	return s
}

// doubt is empty if the forest's choice is clearly the soonest in each of the nearest cases.
func (p *Predictor) doubt(standings []Standing, near []Row, perSecond int, choice string) string {
	answers := func(a Answer) bool {
		return slices.ContainsFunc(standings, func(s Standing) bool { return s.KeepsUp == a })
	}
	switch {
	case p.rivals != nil && !answers(Yes) && !answers(Unknown):
		return "none of them kept up with this rate"
	case p.rivals != nil && !answers(Yes):
		return "the table does not show that any of them keeps up with this rate"
	}
	var level []string
	for _, row := range near {
		winner := p.at(row, perSecond).Winner
		level = append(level, winner)
		for _, engine := range p.rivals {
			if !row.Runs[winner].At(perSecond).clearlyBefore(row.Runs[engine].At(perSecond)) {
				level = append(level, engine)
			}
		}
	}
	if level = slices.Compact(slices.Sorted(slices.Values(append(level, choice)))); len(level) > 1 {
		return "the table cannot tell " + strings.Join(level, " and ") + " apart here"
	}
	return ""
}

// outside goes by the sample's intervals, so that chance does not put one of the table's own edge cases outside it.
func (p *Predictor) outside(c Case, shape keys.Shape) []string {
	// A table's cardinality was itself counted in one draw of a million records.
	const countingSlack = 1.25
	reasons := []string{}
	if shape.Distribution == keys.Neither {
		reasons = append(reasons, "the keys follow neither law")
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
