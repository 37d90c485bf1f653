package forecast

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/stormvane/stormvane/internal/format/chart"
)

// Plot draws the forecast after enough of the past to judge it by, and below that the same stretch of a backtest.
func (o *Outlook) Plot(out io.Writer, format chart.Format) error {
	const width, panelHeight, leastPast = 12 * vg.Inch, 4.2 * vg.Inch, 72
	from := max(0, o.Steps-max(leastPast, 3*len(o.Points), o.SeasonSteps+o.SeasonSteps/8))
	last := o.Series.Values[o.Steps-1]
	ahead := []Point{{Value: last, Low: last, High: last}}
	for _, p := range o.Points {
		ahead = append(ahead, Point{Value: p.Value, Low: p.Low, High: p.High})
	}
	panels := [][]*plot.Plot{{o.panel("Forecast by "+o.Method, from, o.Steps-1, ahead, chart.Color(0))}}
	if b := o.Backtest; b != nil {
		title := fmt.Sprintf("Backtest, one step ahead. Over the whole file, the mean error is %s%s",
			o.FigureText()(b.Error), b.Comparison())
		panels = append(panels, []*plot.Plot{o.panel(title, from, from, b.Forecasts[from:], chart.Color(1))})
	}
	return chart.Write(out, format, width, panelHeight*vg.Length(len(panels)), panels)
}

// panel draws the values from one step on, and forecasts from another. Its x is the step's index.
func (o *Outlook) panel(title string, from, firstForecast int, forecasts []Point, ink color.Color) *plot.Plot {
	const headroom, legendStrip = 0.04, 0.14
	p := chart.Panel("")
	p.Title.Text = title
	r, g, b, _ := ink.RGBA()
	band := plotter.Polygon{
		Color:     color.NRGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), 55},
		LineStyle: draw.LineStyle{Color: color.Transparent},
	}
	expected, values := draw.LineStyle{Color: ink, Width: 1.5}, draw.LineStyle{Color: color.Gray{Y: 70}, Width: 1}
	along := func(y func(Point) float64) []plotter.XYs {
		return stretches(firstForecast, len(forecasts), func(i int) float64 { return y(forecasts[i]) })
	}
	highs := along(func(p Point) float64 { return p.High })
	for i, lows := range along(func(p Point) float64 { return p.Low }) {
		slices.Reverse(lows)
		band.XYs = append(band.XYs, append(highs[i], lows...))
	}
	p.Add(&band)
	for _, xys := range along(func(p Point) float64 { return p.Value }) {
		p.Add(&plotter.Line{XYs: xys, LineStyle: expected})
	}
	for _, xys := range stretches(from, o.Steps-from, func(i int) float64 { return o.Series.Values[from+i] }) {
		p.Add(&plotter.Line{XYs: xys, LineStyle: values})
		if len(xys) == 1 {
			dot := draw.GlyphStyle{Color: values.Color, Radius: 1.2, Shape: draw.CircleGlyph{}}
			p.Add(&plotter.Scatter{XYs: xys, GlyphStyle: dot})
		}
	}
	p.Legend.Add("values", &plotter.Line{LineStyle: values})
	p.Legend.Add("forecast", &plotter.Line{LineStyle: expected})
	p.Legend.Add("95% interval", &band)

	margin := headroom * (p.Y.Max - p.Y.Min)
	if margin <= 1e-9*math.Abs(p.Y.Max) {
		margin = max(1, headroom*math.Abs(p.Y.Max))
	}
	p.Y.Max += margin
	if p.Y.Min < 0 || p.Y.Min > margin {
		p.Y.Min -= margin
	} else {
		p.Y.Min = 0
	}
	p.X.Min, p.X.Max = float64(from), float64(o.Steps-1+len(o.Points))
	p.X.Tick.Marker, p.Y.Tick.Marker = o.timeTicks(from, int(p.X.Max)), chart.RoundTicks(p.Y.Max)
	p.X.Max += legendStrip * (p.X.Max - p.X.Min)
	return p
}

// stretches breaks a line at its gaps.
func stretches(firstX, count int, y func(int) float64) (lines []plotter.XYs) {
	for i := range count {
		if math.IsNaN(y(i)) {
			continue
		}
		if i == 0 || math.IsNaN(y(i-1)) {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], plotter.XY{X: float64(firstX + i), Y: y(i)})
	}
	return lines
}

// timeTicks are at round times of the file's own clock.
func (o *Outlook) timeTicks(from, to int) (ticks plot.ConstantTicks) {
	const mostTicks, day = 10, 24 * time.Hour
	first, last := o.Series.Time(from), o.Series.Time(to)
	x := func(at time.Time) float64 { return float64(from) + float64(at.Sub(first))/float64(o.Series.Step) }
	if !o.hasDates() {
		for _, tick := range chart.RoundTicks(o.count(last))(o.count(first), 0) {
			ticks = append(ticks, plot.Tick{Value: x(time.UnixMilli(int64(float64(o.Series.Unit.Milliseconds()) * tick.Value))), Label: tick.Label})
		}
		return ticks
	}
	least := last.Sub(first) / mostTicks
	every, layout := least.Truncate(day)+day, time.DateOnly
	for _, round := range []time.Duration{
		12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour,
		30 * time.Minute, 10 * time.Minute, 5 * time.Minute, time.Minute, 10 * time.Second,
	} {
		if round >= least {
			every, layout = round, "Jan 2 15:04"
		}
	}
	if every < time.Minute {
		layout = time.TimeOnly
	}
	_, offset := first.Zone()
	zone := time.Duration(offset) * time.Second
	for at := first.Add(zone).Truncate(every).Add(-zone); !at.After(last); at = at.Add(every) {
		if !at.Before(first) {
			ticks = append(ticks, plot.Tick{Value: x(at), Label: at.Format(layout)})
		}
	}
	return ticks
}
