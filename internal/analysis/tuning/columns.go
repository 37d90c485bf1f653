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
}

var (
	throughputTitle = regexp.MustCompile(`(?i)throughput|thruput|(^|[^a-z])(tput|tps|qps|(tuples|records|events|messages|msgs|ops|acked)` +
		`[ _]*(/|per)[ _]*s(ec|econd)?)([^a-z]|$)`)
	latencyTitle = regexp.MustCompile(`(?i)latency|response[ _]?time|(^|[^a-z])(lat|p(50|9\d+))([^a-z]|$)`)
	// asideTitle matches bookkeeping, and other results, which tables for optimisers mark with the direction that is better.
	asideTitle = regexp.MustCompile(`(?i)^(|#|no\.?|id|index|unnamed: \d+|(run|trial|test|experiment)([ _]?(id|no\.?|#))?|` +
		`date|time|timestamp|notes?|comments?|remarks?|status|.*[-+])$`)
)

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
	return throughputTitle.MatchString(title) && !c.isSetting(title) && !titled(c.Latency)(title)
}

func (c Columns) isLatency(title string) bool {
	if c.Latency != "" {
		return titled(c.Latency)(title)
	}
	return latencyTitle.MatchString(title) && !c.isSetting(title) && !c.isThroughput(title)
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
		isAside := asideTitle.MatchString(title) || throughputTitle.MatchString(title) || latencyTitle.MatchString(title)
		switch {
		case column == l.throughput || column == l.latency:
		case c.isSetting(title) || len(c.Settings) == 0 && !isAside:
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
	return l, nil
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
