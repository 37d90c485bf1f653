package simulation

import (
	"cmp"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/stormvane/stormvane/internal/format/chart"
)

// Format is a kind of picture, named by its files' extension.
type Format string

// The formats of a plot.
const (
	SVG Format = ".svg"
	PNG Format = ".png"
)

// view is a column of the plot: the moments from one to before another, in means of every so many.
type view struct {
	title           string
	from, to, every int
}

// views shows a long run by its daily means, since its days would blur into a band, and the week of its peak in full.
func (r *Report) views() []view {
	const mostPoints, longestInFull, week = 720, 21, 7
	course := r.Results[0].course
	days := r.Hours / 24
	if days <= longestInFull {
		return []view{{"Load and true capacity", 0, len(course), (len(course) + mostPoints - 1) / mostPoints}}
	}
	perDay := max(1, int(math.Round(float64(len(course))/days)))
	peak := slices.Index(course, slices.MaxFunc(course, func(a, b moment) int { return cmp.Compare(a.offered, b.offered) }))
	from := max(0, min(peak-week*perDay/2, len(course)-week*perDay))
	return []view{
		{"Load and true capacity: daily means", 0, len(course), perDay},
		{"The week of the peak", from, from + week*perDay, (week*perDay + mostPoints - 1) / mostPoints},
	}
}

// Plot draws the load against each policy's capacity, and below it their executors or, if all are policies for nodes, those.
func (r *Report) Plot(out io.Writer, format Format) error {
	const width, height, legendStrip = 12 * vg.Inch, 7 * vg.Inch, 0.11
	plots := make([][]*plot.Plot, 2)
	views := r.views()
	for _, v := range views {
		rates, executors := r.panels(v, legendStrip*float64(len(views)))
		plots[0], plots[1] = append(plots[0], rates), append(plots[1], executors)
	}
	return chart.Write(out, chart.Format(format), width, height, plots)
}

func (r *Report) panels(v view, legendStrip float64) (rates, executors *plot.Plot) {
	unit, hoursEach := "Hours", 1.0
	if r.Hours > 72 {
		unit, hoursEach = "Days", 24
	}
	counted, count := "Executors", func(m moment) float64 { return m.executors }
	if !slices.ContainsFunc(r.Results, func(result Result) bool { return result.Nodes == nil }) {
		counted, count = "Nodes on", func(m moment) float64 { return m.nodes }
	}
	rates, executors = chart.Panel("Tuples a second"), chart.Panel(counted)
	rates.Title.Text, executors.X.Label.Text = v.title, unit
	for i, result := range r.Results {
		course := averager{every: v.every}
		for _, m := range result.course[v.from:v.to] {
			course.add(m)
		}
		line := func(y func(moment) float64) *plotter.Line {
			l := &plotter.Line{LineStyle: draw.LineStyle{Color: chart.Color(i), Width: 1.3}}
			for _, m := range course.means {
				l.XYs = append(l.XYs, plotter.XY{X: m.hours / hoursEach, Y: y(m)})
			}
			return l
		}
		if i == 0 {
			load := line(func(m moment) float64 { return m.offered })
			load.Color, load.Width, load.FillColor = color.Gray{Y: 140}, 0.5, color.Gray{Y: 220}
			rates.Add(load)
			rates.Legend.Add("load", load)
		}
		capacity := line(func(m moment) float64 { return m.capacity })
		rates.Add(capacity)
		rates.Legend.Add(chart.Text(result.Policy), capacity)
		executors.Add(line(count))
	}
	// The legend gets a strip of its own on the right.
	const headroom = 1.08
	for _, p := range []*plot.Plot{rates, executors} {
		p.X.Min, p.Y.Min, p.Y.Max = math.Floor(p.X.Min), 0, max(1, headroom*p.Y.Max)
		p.X.Tick.Marker, p.Y.Tick.Marker = chart.RoundTicks(p.X.Max), chart.RoundTicks(p.Y.Max)
		p.X.Max += legendStrip * (p.X.Max - p.X.Min)
	}
	return rates, executors
}
