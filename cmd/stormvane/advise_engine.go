package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

func printEngineAdvice(p *page, a engines.Advice, table string) {
	question := fmt.Sprintf("For a count in windows of %g s at %d records a second", a.Case.WindowSecs, a.PerSecond)
	if a.PerSecond == 0 {
		question = fmt.Sprintf("For a count in windows of %g s at a light load", a.Case.WindowSecs)
	}
	among := strings.Join(slices.Sorted(maps.Keys(a.Training.Wins)), ", ")
	if a.Engine == "" {
		p.line("%s, there is no winner among %s: %s.", question, among, a.Undecided)
	} else {
		p.line("%s, %s should have the lowest latency among %s. Confidence: %.0f%%.", question, a.Engine, among, 100*a.Confidence)
	}
	rows := [][]string{{"ENGINE", "KEEPS UP", "SUSTAINS A SECOND", "LATENCY, MS"}}
	for _, s := range a.Standings {
		rows = append(rows, []string{s.Engine, string(s.KeepsUp), spanText(s.Sustained), spanText(s.LatencyMillis)})
	}
	if len(rows) > 1 {
		p.table("  ", rows)
	}
	p.bullets("  ", engineNotes(a, table))
}

func spanText(span []float64) string {
	switch {
	case span == nil:
		return "-"
	case span[0] == span[1]:
		return fmt.Sprintf("%.0f", span[0])
	}
	return fmt.Sprintf("%.0f to %.0f", span[0], span[1])
}

func engineNotes(a engines.Advice, table string) []string {
	t, near := a.Training, a.Nearest
	notes := []string{fmt.Sprintf("Cross-validated on the %d cases of %s, the forest is right in %.0f%%, and always naming %s in %.0f%%.",
		t.Cases, table, 100*t.Accuracy, t.Commonest, 100*t.CommonestAccuracy)}
	if t.Wins[t.Commonest] == t.Examples {
		notes = append(notes, t.Commonest+" wins every case there, so neither the keys nor the rate change the winner.")
	} else if t.Accuracy <= t.CommonestAccuracy {
		notes = append(notes, "So the forest has found nothing in the keys or the rate that tells the winner.")
	}
	for _, reason := range a.Outside {
		notes = append(notes, "This case lies outside the table: "+reason+".")
	}
	if len(a.Outside) == 0 {
		notes = append(notes, "This case lies within the table.")
	}
	notes = append(notes, "The nearest case has "+caseText(near.Case)+": "+resultText(near)+".")
	if near.Hardware != "" {
		notes = append(notes, "It was measured on "+near.Hardware+".")
	}
	return notes
}

func caseText(c engines.Case) string {
	if c.Distribution == keys.Zipf {
		return fmt.Sprintf("Zipf keys of the exponent %g, in windows of %g s", c.Exponent, c.WindowSecs)
	}
	return fmt.Sprintf("%.0f uniform keys, in windows of %g s", c.Cardinality, c.WindowSecs)
}

func resultText(row engines.Row) string {
	if row.Runs == nil {
		return row.Winner + " won"
	}
	var results []string
	for _, engine := range slices.Sorted(maps.Keys(row.LatencyMillis)) {
		results = append(results, fmt.Sprintf("%s %.0f ms", engine, row.LatencyMillis[engine]))
	}
	if results == nil {
		return "no engine is known to have kept up"
	}
	if row.PerSecond > 0 {
		results = append(results, fmt.Sprintf("at %d records a second", row.PerSecond))
	}
	return strings.Join(results, ", ")
}
