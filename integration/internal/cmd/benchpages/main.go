// Command benchpages times each page of the dashboard in Chromium, with a large cluster loaded.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/browser"
	"github.com/stormvane/stormvane/integration/internal/clusterfile"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/scheduler"
)

const token, mostMillis = "benchmark", 300

// timing goes to a view from one that asks for next to nothing, and gives the milliseconds until its last reply, and until it is painted.
const timing = `(async () => {
	const main = document.querySelector("main"), painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
	const go = (place) => new Promise((done) => {
		const watch = new MutationObserver(() => main.dataset.view.startsWith(place.split("?")[0]) && (watch.disconnect(), done()));
		watch.observe(main, {attributes: true});
		location.hash = "#/" + place;
	});
	await go("none").then(painted);
	performance.clearResourceTimings();
	const began = performance.now();
	await go(%q).then(painted);
	return [Math.max(...performance.getEntriesByType("resource").map((r) => r.responseEnd)) - began, performance.now() - began];
})()`

func main() {
	log.SetFlags(0)
	path, laps := flag.String("cluster", "", "a cluster file; without it, one is generated"), flag.Int("laps", 21, "visits to each page")
	flag.Parse()
	var targets report.Targets
	if err := run(context.Background(), *path, max(1, *laps), &targets); err != nil {
		log.Fatal(err)
	}
	targets.Exit()
}

func run(ctx context.Context, path string, laps int, targets *report.Targets) error {
	file, err := clusterfile.ReadOrGenerate(path, 1)
	if err != nil {
		return err
	}
	fmt.Println(file)
	b, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	for _, shadow := range []bool{false, true} {
		if err := timePages(ctx, b, file.Snapshot(), shadow, laps, targets); err != nil {
			return err
		}
	}
	if complaints := b.Complaints(); len(complaints) > 0 {
		return fmt.Errorf("the browser complained: %q", complaints)
	}
	return nil
}

func timePages(ctx context.Context, b *browser.Browser, s *scheduler.Snapshot, shadow bool, laps int, targets *report.Targets) error {
	dir, err := os.MkdirTemp("", "stormvane-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	o, stop, err := load(ctx, s, dir, shadow)
	defer stop()
	if err != nil {
		return err
	}
	server := httptest.NewServer(o.Handler(token))
	defer server.Close()
	if err := b.Open(server.URL + "/#token=" + token); err != nil {
		return err
	}
	defer func() { _ = b.Open("about:blank") }()
	places := []string{"shadow"}
	if !shadow {
		largest := slices.MaxFunc(s.Topologies, func(a, b scheduler.Topology) int { return a.ExecutorCount() - b.ExecutorCount() })
		widest := slices.MaxFunc(s.Topologies, func(a, b scheduler.Topology) int { return len(a.Components) - len(b.Components) })
		places = []string{"overview", "nodes", "topologies", "advice", "history", "energy?by=host", "plugins"}
		places = slices.Compact(append(places, "topology?name="+url.QueryEscape(largest.Name), "topology?name="+url.QueryEscape(widest.Name)))
	}
	for i, place := range places {
		var served, painted []float64
		for range laps {
			figures, err := b.Evaluate(fmt.Sprintf(timing, place))
			first, second, _ := strings.Cut(figures, ",")
			one, errOne := strconv.ParseFloat(first, 64)
			other, errOther := strconv.ParseFloat(second, 64)
			if err = errors.Join(err, errOne, errOther); err != nil {
				return fmt.Errorf("%s: %w; the console has %q", place, err, b.Complaints())
			}
			served, painted = append(served, one), append(painted, other)
		}
		targets.AtMost(fmt.Sprintf("%-28s median %3.0f ms, painted after %3.0f; served at the slowest in ms", place, report.Median(served),
			report.Median(painted)), slices.Max(served), mostMillis)
		if err := b.Photograph(fmt.Sprint("large-", i, "-", strings.Split(place, "?")[0])); err != nil {
			return err
		}
	}
	return nil
}
