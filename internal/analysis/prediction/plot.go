package prediction

import (
	"fmt"
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/stormvane/stormvane/internal/format/chart"
)

// Plot draws the front as money against time, with the limits, and the present and the best size.
func (a *Answer) Plot(out io.Writer, format chart.Format) error {
	const width, height, headroom = 8 * vg.Inch, 5 * vg.Inch, 1.25
	unit, secsEach := timeUnit(a.Front[0].Secs)
	p := chart.Panel("Money")
	p.Title.Text = strings.TrimSpace(fmt.Sprintf("%s  %.0f tuples at %g a worker-hour", a.Topology, a.Limits.DataSize, a.Limits.Price))
	p.X.Label.Text = unit
	at := func(o *Option) plotter.XY { return plotter.XY{X: o.Secs / secsEach, Y: o.Money} }
	mark := func(name string, line int, shape draw.GlyphDrawer, radius vg.Length, points ...plotter.XY) {
		dots := &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: chart.Color(line), Shape: shape, Radius: radius}}
		p.Add(dots)
		p.Legend.Add(name, dots)
	}
	var front plotter.XYLabels
	for i := range a.Front {
		front.XYs, front.Labels = append(front.XYs, at(&a.Front[i])), append(front.Labels, fmt.Sprint(a.Front[i].Workers))
	}
	labels, err := plotter.NewLabels(front)
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 5, Y: 6}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font.Variant = "Sans"
	}
	p.Add(&plotter.Line{XYs: front.XYs, LineStyle: draw.LineStyle{Color: chart.Color(0), Width: 1.3}}, labels)
	mark("the front, by workers", 0, draw.CircleGlyph{}, 3, front.XYs...)
	if a.Present != nil {
		mark("as it is", 1, draw.CrossGlyph{}, 4, at(a.Present))
	}
	if a.Best != nil {
		mark("recommended", 2, draw.RingGlyph{}, 7, at(a.Best))
	}
	corner := plotter.XY{X: a.Limits.MostSecs / secsEach, Y: a.Limits.MostMoney}
	// A limit that is far off would squeeze the front into a corner.
	p.X.Max, p.Y.Max = headroom*max(p.X.Max, min(corner.X, 2*p.X.Max)), headroom*max(p.Y.Max, min(corner.Y, 2*p.Y.Max))
	p.X.Min, p.Y.Min = 0, 0
	if corner.X > 0 && corner.X < p.X.Max {
		addLimit(p, "time limit", 4, plotter.XY{X: corner.X}, plotter.XY{X: corner.X, Y: p.Y.Max})
	}
	if corner.Y > 0 && corner.Y < p.Y.Max {
		addLimit(p, "money limit", 1, plotter.XY{Y: corner.Y}, plotter.XY{X: p.X.Max, Y: corner.Y})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker, p.Legend.Top, p.Legend.Padding = chart.RoundTicks(p.X.Max), chart.RoundTicks(p.Y.Max), false, 4
	return chart.Write(out, format, width, height, [][]*plot.Plot{{p}})
}

func addLimit(p *plot.Plot, name string, dash vg.Length, from, to plotter.XY) {
	line := &plotter.Line{XYs: plotter.XYs{from, to}, LineStyle: draw.LineStyle{Color: color.Gray{Y: 90}, Width: 1, Dashes: []vg.Length{dash, 3}}}
	p.Add(line)
	p.Legend.Add(name, line)
}

func timeUnit(secs float64) (name string, secsEach float64) {
	switch {
	case secs > 3*secsPerHour:
		return "Hours", secsPerHour
	case secs > 180:
		return "Minutes", 60
	default:
		return "Seconds", 1
	}
}
