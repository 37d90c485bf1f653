//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"regexp"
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

// inBrowser is for a test that also runs without one.
func (h *harness) inBrowser(look func(*page)) {
	h.t.Run("dashboard", func(t *testing.T) {
		p := newPage(t)
		p.harness = &harness{Lab: h.Lab, t: t}
		require.NoError(t, p.Open(strings.TrimSpace(p.cli("dashboard"))))
		p.awaitText("Overview")
		look(p)
		assert.Empty(t, p.Complaints())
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
	require.NoError(p.t, p.Photograph(regexp.MustCompile(`\W+`).ReplaceAllString(fmt.Sprintf("%.16s %s", p.t.Name(), place), "-")))
}

// tabTo presses Tab until the focus is on that text.
func (p *page) tabTo(text string) {
	p.t.Helper()
	for presses := 0; !strings.HasPrefix(p.eval("document.activeElement.textContent"), text); presses++ {
		require.Less(p.t, presses, 100, "the keyboard does not reach %q", text)
		p.press("\t")
	}
}
