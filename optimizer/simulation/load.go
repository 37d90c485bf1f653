package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/table"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// load is the tuples a second that are offered. It stays level before its first point and after its last.
type load struct {
	points []loadPoint
	scale  float64
	// hold keeps each point's rate until the next.
	hold bool
	// trace is a path as the scenario has it, in that line.
	trace   string
	line    int
	reading table.TraceOptions
	// notes say how the trace was read.
	notes []string
}

type loadPoint struct {
	at   time.Duration
	rate float64
}

func (l *load) at(elapsed time.Duration) float64 {
	next := sort.Search(len(l.points), func(i int) bool { return l.points[i].at > elapsed })
	from := l.points[max(0, next-1)]
	if l.hold || next == 0 || next == len(l.points) {
		return l.scale * from.rate
	}
	to := l.points[next]
	return l.scale * (from.rate + (to.rate-from.rate)*float64(elapsed-from.at)/float64(to.at-from.at))
}

// quantile is over the steps of a run, without noise.
func (l *load) quantile(share float64, steps int, step time.Duration) float64 {
	rates := make([]float64, steps)
	for i := range rates {
		rates[i] = l.at(time.Duration(i)*step + step/2)
	}
	slices.Sort(rates)
	return rates[int(math.Ceil(share*float64(steps)))-1]
}

func (d *document) load(l *load) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var interpolation, sum string
		kinds := 0
		kind := func(read yamldoc.Reader) yamldoc.Reader {
			return func(key string, value *yaml.Node) {
				kinds, l.line = kinds+1, value.Line
				read(key, value)
			}
		}
		d.Object(yamldoc.Fields{
			"constant": kind(func(key string, value *yaml.Node) {
				l.points = make([]loadPoint, 1)
				d.Number(&l.points[0].rate, 0, mostRate)(key, value)
			}),
			"steps": kind(d.List(d.loadPoint(l))), "trace": kind(d.Text(&l.trace)),
			"column": d.Text(&l.reading.Column), "series": d.Text(&l.reading.Series), "sum": d.OneOf(&sum, "true", "false"),
			"scale": d.Number(&l.scale, 1e-9, mostRate), "interpolation": d.OneOf(&interpolation, "linear", "hold"),
		})(what, n)
		l.reading.Sum = sum == "true"
		if l.hold = interpolation == "hold"; kinds != 1 {
			d.Fault(n, "load needs exactly one of constant, steps and trace")
		}
	}
}

func (d *document) loadPoint(l *load) yamldoc.Reader {
	return func(what string, n *yaml.Node) {
		var p loadPoint
		d.Object(yamldoc.Fields{"at": d.Duration(&p.at, 0, longestRun), "rate": d.Number(&p.rate, 0, mostRate)}, "at", "rate")(what, n)
		if len(l.points) > 0 && p.at <= l.points[len(l.points)-1].at {
			d.Fault(n, "%s must come later than the one above it", what)
		}
		l.points = append(l.points, p)
	}
}

// readTrace also sets the clock to the trace's, so that freeze windows fall where they would have.
func (s *Scenario) readTrace(scenarioPath, given string, reading table.TraceOptions) error {
	path := cmp.Or(given, s.load.trace)
	if path == "" {
		return nil
	} else if given == "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(scenarioPath), path)
	}
	trace, err := table.ReadTrace(path, s.load.readingWith(reading))
	if errors.As(err, new(*fs.PathError)) && given == "" {
		return fmt.Errorf("%s:%d: %w. Put the trace there, or name one with --trace", scenarioPath, s.load.line, err)
	} else if err != nil {
		return err
	}
	points := trace.Points
	s.load.describe(trace)
	s.cluster.Start, s.load.points = points[0].Time, nil
	for _, p := range points {
		if p.Value < 0 || p.Value/secondsIn(trace.Unit)*s.load.scale > mostRate {
			return fmt.Errorf("%s:%d: %g does not scale to a rate from 0 to %g", path, p.Line, p.Value, mostRate)
		}
		s.load.points = append(s.load.points, loadPoint{at: p.Time.Sub(s.cluster.Start), rate: p.Value / secondsIn(trace.Unit)})
	}
	if s.duration = cmp.Or(s.duration, s.load.points[len(points)-1].at); s.duration > longestRun {
		return fmt.Errorf("%s runs until line %d for more than %s: check its times, or give the scenario a duration",
			path, points[len(points)-1].Line, yamldoc.Spell(longestRun))
	}
	return nil
}

// readingWith lets flags take the place of the scenario's keys.
func (l *load) readingWith(flags table.TraceOptions) table.TraceOptions {
	flags.Column, flags.Series = cmp.Or(flags.Column, l.reading.Column), cmp.Or(flags.Series, l.reading.Series)
	flags.Sum = flags.Sum || l.reading.Sum
	return flags
}

func (l *load) describe(trace *table.Trace) {
	summary := fmt.Sprintf("The trace has %d rates, usually %s apart.", len(trace.Points), yamldoc.Spell(table.UsualStep(trace.Points)))
	l.notes = append([]string{summary}, trace.Notes...)
	if seconds := secondsIn(trace.Unit); seconds > 1 {
		l.notes = append(l.notes, fmt.Sprintf("The values are divided by %g, to give tuples a second.", seconds))
	}
}

var (
	perMinute = regexp.MustCompile(`(/m(in(ute)?)?|^[a-z]pm)$`)
	perHour   = regexp.MustCompile(`/h(r|our)?$`)
)

// secondsIn is the time over which a unit such as req/min counts.
func secondsIn(unit string) float64 {
	switch {
	case perMinute.MatchString(unit):
		return time.Minute.Seconds()
	case perHour.MatchString(unit):
		return time.Hour.Seconds()
	}
	return 1
}
