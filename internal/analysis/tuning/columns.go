package tuning

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/table"
)

// Columns has titles from the header. Those left empty are found by their names.
type Columns struct {
	Throughput, Latency string
	Settings            []string
	// Decimal settles numbers such as 3.400.
	Decimal table.Decimal
}

var (
	throughputTitle = regexp.MustCompile(`(?i)throughput|thruput|(^|[^a-z])(tput|tps|qps|(tuples|records|events|messages|msgs|ops|acked)` +
		`[ _]*(/|per)[ _]*s(ec|econd)?)([^a-z]|$)`)
	latencyTitle = regexp.MustCompile(`(?i)latency|response[ _]?time|(^|[^a-z])(lat|p(50|9\d+))([^a-z]|$)`)
	// asideTitle matches bookkeeping, and other results, which tables for optimisers mark with the direction that is better.
	asideTitle = regexp.MustCompile(`(?i)^(|#|no\.?|id|index|unnamed: \d+|(run|trial|test|experiment)([ _]?(id|no\.?|#))?|` +
		`date|time|timestamp|notes?|comments?|remarks?|status|.*[-+])$`)
	// goalTitle matches what was asked of a run, such as target_tps, which is a setting whatever else it says.
	goalTitle = wordsIn(`target|offered|requested|limit|goal|cap|sla|slo|budget|expected|desired|configured|throttle|threshold`)
	// resultTitle matches what a run gives, unless boundTitle matches too, as in max_errors or window_duration.
	resultTitle = wordsIn(`errors?|err|fail(s|ed|ures?)|acked|emitted|transferred|executed|processed|dropped|lost|replayed|duration|elapsed|` +
		`runtime|(run|wall|gc|cpu)[ _]?(time|ms|secs?)|pauses?|capacity|lag|backlog|rss|` +
		`std(dev)?|cost|score|result|outcome|success|passed|restarts|(cpu|mem|memory|heap|gc)[ _(]*(%|percent|pct|load)`)
	boundTitle = wordsIn(`max|min|timeout|window|batch|interval|size|pending|buffer|queue|cache|tolerance|allowed|enabled?`)
	// measuredTitle is a result whatever else it says.
	measuredTitle = wordsIn(`util(i[sz]ation)?|usage|used|peak|avg|mean|median`)
	// knownSetting needs no question, wherever it stands.
	knownSetting = wordsIn(`workers?|executors?|tasks?|threads?|parallelism|spouts?|bolts?|ackers?|partitions?|nodes?|cores?|heap|version|storm`)
	camelHump    = regexp.MustCompile(`([a-z])([A-Z])`)
)

// wordsIn matches a title that has one of the words, however they are joined.
func wordsIn(words string) func(title string) bool {
	pattern := regexp.MustCompile(`(?i)(^|[^a-z])(` + words + `)([^a-z]|$)`)
	return func(title string) bool { return pattern.MatchString(camelHump.ReplaceAllString(title, "$1 $2")) }
}

func isAside(title string) bool {
	isMain := throughputTitle.MatchString(title) || latencyTitle.MatchString(title)
	isOther := measuredTitle(title) || resultTitle(title) && !boundTitle(title)
	return asideTitle.MatchString(title) || (isMain || isOther) && !goalTitle(title)
}

// layout has positions of columns. That of the latency is negative if there is none.
type layout struct {
	throughput, latency int
	settings            []int
	// aside has the titles of columns that were left out without the user's saying so.
	aside []string
}

// titled ignores case, and whether words are joined by spaces or underscores.
func titled(name string) func(string) bool {
	plain := func(title string) string { return strings.ReplaceAll(strings.TrimSpace(title), "_", " ") }
	return func(title string) bool { return strings.EqualFold(plain(title), plain(name)) }
}

func (c Columns) isSetting(title string) bool { return slices.ContainsFunc(c.Settings, titled(title)) }

func (c Columns) isThroughput(title string) bool {
	if c.Throughput != "" {
		return titled(c.Throughput)(title)
	}
	return throughputTitle.MatchString(title) && !goalTitle(title) && !c.isSetting(title) && !titled(c.Latency)(title)
}

func (c Columns) isLatency(title string) bool {
	if c.Latency != "" {
		return titled(c.Latency)(title)
	}
	return latencyTitle.MatchString(title) && !goalTitle(title) && !c.isSetting(title) && !c.isThroughput(title)
}

func (c Columns) locate(name string, t *table.Table) (l layout, err error) {
	if t.Header == nil {
		return l, fmt.Errorf("%s has no header: add a first row that names the settings, the throughput and the latency", name)
	}
	if l.throughput, err = findColumn(name, t, c.isThroughput, "the throughput", "--throughput-column"); err != nil {
		return l, err
	}
	l.latency = -1
	if c.Latency != "" || slices.ContainsFunc(t.Header, c.isLatency) {
		if l.latency, err = findColumn(name, t, c.isLatency, "the latency", "--latency-column"); err != nil {
			return l, err
		}
	}
	if l.latency == l.throughput {
		return l, fmt.Errorf("%s: %q cannot be both the throughput and the latency", name, t.Header[l.latency])
	}
	for _, setting := range c.Settings {
		if _, err := findColumn(name, t, titled(setting), fmt.Sprintf("the setting %q", setting), "--setting-columns"); err != nil {
			return l, err
		}
	}
	for column, title := range t.Header {
		switch {
		case column == l.throughput || column == l.latency:
		case c.isSetting(title) || len(c.Settings) == 0 && !isAside(title):
			if slices.ContainsFunc(t.Header[:column], titled(title)) {
				return l, fmt.Errorf("%s has two columns named %q: rename one", name, title)
			}
			l.settings = append(l.settings, column)
		case len(c.Settings) == 0 && title != "":
			l.aside = append(l.aside, title)
		}
	}
	if len(l.settings) == 0 {
		return l, fmt.Errorf("%s has no column of settings: add one, or name them with --setting-columns. %s", name, headerOf(t))
	}
	if len(l.settings) > mostSettings {
		return l, fmt.Errorf("%s has more than %d settings, the limit: name those that matter with --setting-columns", name, mostSettings)
	}
	if doubtful := slices.IndexFunc(l.settings, func(column int) bool { return l.mayBeResult(t, column) }); doubtful >= 0 && len(c.Settings) == 0 {
		return l, fmt.Errorf("%s: column %d, %q, may be a setting or a result: name the settings with --setting-columns",
			name, l.settings[doubtful]+1, t.Header[l.settings[doubtful]])
	}
	return l, nil
}

// mayBeResult is true of an unknown title on the results' side of the table, above figures that hardly repeat.
func (l layout) mayBeResult(t *table.Table, column int) bool {
	const fewestToTell = 3
	title := t.Header[column]
	if l.settings[0] > l.throughput || column < l.throughput || knownSetting(title) || boundTitle(title) || goalTitle(title) {
		return false
	}
	figures, rows := map[string]bool{}, 0
	for _, row := range t.Rows {
		if cell := row.Cells[column]; strings.IndexAny(cell, "0123456789") == 0 {
			figures[cell], rows = true, rows+1
		}
	}
	return len(figures) >= fewestToTell && 4*len(figures) >= 3*rows
}

func findColumn(name string, t *table.Table, matches func(string) bool, what, flag string) (int, error) {
	first := slices.IndexFunc(t.Header, matches)
	if first < 0 {
		return 0, fmt.Errorf("%s has no column for %s: name it with %s. %s", name, what, flag, headerOf(t))
	}
	if other := slices.IndexFunc(t.Header[first+1:], matches); other >= 0 {
		return 0, fmt.Errorf("%s: both %q and %q may be %s: name one with %s", name, t.Header[first], t.Header[first+1+other], what, flag)
	}
	return first, nil
}

func headerOf(t *table.Table) string {
	return fmt.Sprintf("Its header is %.200q", strings.Join(t.Header, ", "))
}
