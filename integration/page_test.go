//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/browser"
)

// page is the dashboard in a browser. Its methods fail the test.
type page struct {
	*browser.Browser
	*harness
	pictures int
}

// newPage skips the test where there is no browser.
func newPage(t *testing.T) *page {
	t.Helper()
	b, err := browser.Start(t.Context())
	if errors.Is(err, browser.ErrMissing) {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return &page{Browser: b}
}

// inBrowser is for a test that also runs without one. The flags say which optimizer's page.
func (h *harness) inBrowser(look func(*page), flags ...string) {
	h.t.Run("dashboard", func(t *testing.T) {
		p := newPage(t)
		p.harness = &harness{Lab: h.Lab, t: t}
		require.NoError(t, p.Open(strings.TrimSpace(p.cli(append([]string{"dashboard"}, flags...)...))))
		p.awaitText("Overview")
		look(p)
		// A browser logs each refusal of the API, as for a topology that a standby does not know.
		assert.Empty(t, slices.DeleteFunc(p.Complaints(), func(text string) bool { return strings.Contains(text, "status of 404") }))
	})
}

func (p *page) eval(expression string) string {
	p.t.Helper()
	value, err := p.Evaluate(expression)
	require.NoError(p.t, err)
	return value
}

func (p *page) press(keys string) {
	p.t.Helper()
	require.NoError(p.t, p.Press(keys))
}

// awaitText waits until the page shows all the patterns at once.
func (p *page) awaitText(patterns ...string) {
	p.t.Helper()
	p.await("the page", func() error {
		text := p.eval("document.body.innerText")
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				return fmt.Errorf("it lacks %s. The console has %q, and the page:\n%s", pattern, p.Complaints(), text)
			}
		}
		return nil
	})
}

// view goes there, waits for the patterns, and takes a picture.
func (p *page) view(place string, patterns ...string) {
	p.t.Helper()
	p.eval(fmt.Sprintf("location.hash = %q", "#/"+place))
	name, _, _ := strings.Cut(place, "?")
	p.await("the view "+name, func() error {
		if shown := p.eval("document.querySelector('main').dataset.view"); !strings.HasPrefix(shown, name) {
			return fmt.Errorf("it is %s, and the console has %q", shown, p.Complaints())
		}
		return nil
	})
	p.awaitText(patterns...)
	assert.NotRegexp(p.t, unreadable, p.eval("document.body.innerText"))
	p.pictures++
	require.NoError(p.t, p.Photograph(regexp.MustCompile(`\W+`).ReplaceAllString(fmt.Sprintf("%.22s %02d %s", p.t.Name(), p.pictures, place), "-")))
}

// unreadable is what no page may show: a backtick, a raw timestamp, or a script's own words.
const unreadable = "`|\\d\\dT\\d\\d:|TypeError|undefined|NaN"

func allViews(topology string) []string {
	return []string{"overview", "nodes", "topologies", "topology?name=" + topology, "advice", "history", "energy", "plugins"}
}

// everyView requires the patterns on each of them.
func (p *page) everyView(topology string, patterns ...string) {
	p.t.Helper()
	for _, place := range allViews(topology) {
		p.view(place, patterns...)
	}
}

// agreesWithNimbus compares the tables of nodes and topologies with where Nimbus has the workers.
func (p *page) agreesWithNimbus(names ...string) {
	p.t.Helper()
	p.eval(`location.hash = "#/nodes"`)
	p.await("the nodes to be as Nimbus has them", func() error {
		counts := map[string]int{}
		for _, name := range names {
			topology, err := p.Topology(name)
			if err != nil {
				return err
			}
			for slot := range topology.Workers {
				host, _, _ := strings.Cut(slot, ":")
				counts[host+" "+name]++
			}
		}
		var truth []string
		for where, count := range counts {
			truth = append(truth, fmt.Sprint(where, " ", count))
		}
		slices.Sort(truth)
		shown := p.eval(`[...document.querySelectorAll("tbody li")].map((li) =>
			li.closest("tr").querySelector("b").textContent + " " + li.textContent.split(" worker")[0]).sort().join()`)
		if shown != strings.Join(truth, ",") {
			return fmt.Errorf("the page has %s, and Nimbus %v", shown, truth)
		}
		return nil
	})
	for _, name := range names {
		topology, err := p.Topology(name)
		require.NoError(p.t, err)
		p.view("topologies", fmt.Sprintf(`\n%s\s+[a-z ]+\s+%d\s`, name, len(topology.Workers)))
	}
}

// fitsAPhone looks at the view that is open.
func (p *page) fitsAPhone() {
	p.t.Helper()
	require.NoError(p.t, p.Resize(browser.Phone))
	defer func() { require.NoError(p.t, p.Resize(browser.Desktop)) }()
	p.await("the view to fit a phone", func() error {
		faults := p.eval(`(() => {
			const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
			const box = (e) => e.getBoundingClientRect();
			return [
				document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
				new Set(all("#tabs a").map((a) => box(a).top)).size > 1 && "the tabs take several rows",
				all("#tabs a, td").filter((e) => box(e).right > innerWidth).map((e) => e.textContent + " is off the screen"),
				all("svg text").some((e) => parseFloat(getComputedStyle(e).fontSize) * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b) < 10.5) &&
					"a label is too small",
				all(".proposal dd").some((e) => box(e).width < 200) && "the advice is too narrow",
			].flat().filter(Boolean).join("; ");
		})()`)
		if faults != "" {
			return errors.New(p.eval("location.hash") + ": " + faults)
		}
		return nil
	})
}

// tabTo presses Tab until the focus is on that text.
func (p *page) tabTo(text string) {
	p.t.Helper()
	for presses := 0; !strings.HasPrefix(p.eval("document.activeElement.textContent"), text); presses++ {
		require.Less(p.t, presses, 100, "the keyboard does not reach %q", text)
		p.press("\t")
	}
}
