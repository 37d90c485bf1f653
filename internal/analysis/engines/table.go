// Package engines learns from a table of measured rates and latencies which stream engine suits a stream.
package engines

import (
	"maps"
	"slices"
	"strconv"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/format/table"
)

// Version is that of the columns, and stands in each line. The first had a line for each case, and has no column engine.
const Version = 2

// Case is a stream, and the window in which its keys are counted.
type Case struct {
	// Distribution is Uniform or Zipf in a table.
	Distribution keys.Distribution `json:"distribution"`
	// Cardinality is the distinct keys in a million records.
	Cardinality float64 `json:"cardinality"`
	// Exponent is 0 for uniform keys.
	Exponent   float64 `json:"exponent"`
	WindowSecs float64 `json:"window_secs"`
}

// Row is a measured case. It has runs, by engine, or only names its winner.
type Row struct {
	Case
	Runs map[string]Runs `json:"runs,omitempty"`
	// In advice, the latencies and the winner are those at the rate in question.
	LatencyMillis map[string]float64 `json:"latency_ms,omitempty"`
	Winner        string             `json:"winner"`
	// PerSecond is set where a table of the first version has the one rate of the case.
	PerSecond int    `json:"records_per_second,omitempty"`
	Hardware  string `json:"hardware,omitempty"`
}

// Encode writes the rows' runs.
func Encode(rows []Row) []byte {
	figure := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	lines := [][]string{{
		"distribution", "cardinality", "exponent", "window_secs", "engine", "records_per_second", "keeps_up", "latency_ms", "spread_ms",
		"hardware", "version",
	}}
	for _, r := range rows {
		c := []string{string(r.Distribution), figure(r.Cardinality), figure(r.Exponent), figure(r.WindowSecs)}
		for _, engine := range slices.Sorted(maps.Keys(r.Runs)) {
			for _, run := range r.Runs[engine] {
				result := []string{string(No), "", ""}
				if run.KeepsUp {
					result = []string{string(Yes), figure(run.LatencyMillis), figure(run.SpreadMillis)}
				}
				lines = append(lines, slices.Concat(c, []string{engine, strconv.Itoa(run.PerSecond)}, result, []string{r.Hardware, strconv.Itoa(Version)}))
			}
		}
	}
	return table.WriteCSV(lines)
}
