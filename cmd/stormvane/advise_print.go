package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

func printStreamAdvice(p *page, a engines.StreamAdvice) {
	p.line("Sampled %d of %d records from %s, and found %d distinct keys.", a.Keys.Sampled, a.Records, a.Source, a.Keys.Seen)
	if a.LeftOut != "" {
		p.line("%s.", a.LeftOut)
	}
	if a.Keys.Seen == a.Keys.Sampled {
		p.line("No key came twice. If these are whole records, name the key with --field; if they are keys, a larger --sample tells more.")
	}
	p.line("")
	printKeyShape(p, a.Keys)
	p.line("")
	printGrouping(p, a.Grouping)
	p.line("")
	printEngineAdvice(p, a.Engine, a.Table)
}

func printKeyShape(p *page, s keys.Shape) {
	distribution := map[keys.Distribution]string{
		keys.Uniform: "uniform", keys.Zipf: "Zipf, with the exponent " + rangeText(s.Exponent, 2), keys.Neither: "neither uniform nor Zipf",
	}
	p.line("Keys")
	p.table("  ", [][]string{
		{"Distribution", distribution[s.Distribution]},
		{"Distinct in the stream", rangeText(s.Cardinality, 0)},
		{"Distinct in a million records", rangeText(s.PerMillion, 0)},
	})
}

func rangeText(r keys.Range, decimals int) string {
	switch {
	case r.Settled():
		return fmt.Sprintf("%.*f", decimals, r.Estimate)
	case r.High == nil:
		return fmt.Sprintf("at least %.*f; the sample sets no upper bound", decimals, r.Low)
	}
	return fmt.Sprintf("%.[1]*[2]f (from %.[1]*[3]f to %.[1]*[4]f)", decimals, r.Estimate, r.Low, *r.High)
}

func shareText(share float64) string {
	if share > 0 && share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func printGrouping(p *page, g keys.Grouping) {
	p.line("A fields grouping can keep at most %d executors busy.", g.MostExecutors)
	if g.HottestKey != "" {
		p.line("The key %.80q has %s of the tuples, and one task gets them all.", g.HottestKey, shareText(g.HottestKeyShare))
	}
	rows, helped := [][]string{{"TASKS", "EVEN SHARE", "HOTTEST TASK", "WITH PARTIAL KEYS", "THEIR GAIN"}}, []string(nil)
	for _, load := range g.Loads {
		tasks, gain := strconv.Itoa(load.Tasks), fmt.Sprintf("%.2f times", load.Fields/load.PartialKey)
		rows = append(rows, []string{tasks, shareText(1 / float64(load.Tasks)), shareText(load.Fields), shareText(load.PartialKey), gain})
		if load.PartialKeyHelps {
			helped = append(helped, tasks)
		}
	}
	p.table("  ", rows)
	switch len(helped) {
	case 0:
		p.line("Partial-key grouping would not help.")
		return
	case len(g.Loads):
		helped = []string{"any of these counts of"}
	}
	p.line("Partial-key grouping would help with %s tasks. It splits each key over two, so a later bolt must merge their results.",
		strings.Join(helped, ", "))
}
