package tuning

import (
	"fmt"
	"slices"
	"strings"
)

// fewTrials is the first count at which an interval rests on observed errors alone.
const fewTrials = 9

// caveats are what the user should know before trusting the advice. It takes the trials best first.
func (a *Advice) caveats(trials []Result) (notes []string) {
	var failed, unjudged []int
	for _, t := range trials {
		if t.Throughput == 0 {
			failed = append(failed, t.Lines...)
		} else if a.MaxLatency > 0 && t.Latency == 0 {
			unjudged = append(unjudged, t.Lines...)
		}
	}
	var constant, highest, labels []string
	for setting, values := range valuesOf(configurationsOf(trials)) {
		name, numbers := a.Settings[setting], numbersIn(values)
		switch words := len(values) - len(numbers); {
		case len(values) == 1:
			constant = append(constant, name)
		case words > mostWords || words == len(trials) && words > 2 && len(a.Settings) > 1:
			labels = append(labels, name)
		case a.Best != nil && a.Source == Grid && len(numbers) > 2 && a.Best.Values[setting] == values[len(numbers)-1]:
			highest = append(highest, name)
		}
	}
	add := func(format, list string) {
		if list != "" {
			notes = append(notes, fmt.Sprintf(format, list))
		}
	}
	add("Failed: %s. The search steers away from failures, but predictions are for runs that succeed.", ListLines(failed))
	add("Without a latency, and so not held to meet the limit: %s.", ListLines(unjudged))
	if len(trials) > 1 {
		add("Never varied, so of unknown effect: %s.", strings.Join(constant, ", "))
	}
	add("More like labels than settings: %s. --setting-columns names the real ones.", strings.Join(labels, ", "))
	add("The best has the highest value tried of %s. To look further, add rows with higher values and no results.", strings.Join(highest, ", "))
	if len(trials) < fewTrials && len(a.Next) > 0 {
		notes = append(notes, "With so few configurations, the predictions are rough. Add each result to the table, and ask again.")
	}
	return notes
}

// ListLines names the first few of a file's lines, and is empty for none.
func ListLines(lines []int) string {
	if len(lines) == 0 {
		return ""
	}
	if len(lines) == 1 {
		return fmt.Sprint("line ", lines[0])
	}
	var numbers []string
	for _, line := range slices.Sorted(slices.Values(lines))[:min(len(lines), mostFaults)] {
		numbers = append(numbers, fmt.Sprint(line))
	}
	list := "lines " + strings.Join(numbers, ", ")
	if more := len(lines) - mostFaults; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}
