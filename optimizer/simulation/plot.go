package simulation

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Format is a kind of picture, named by its files' extension.
type Format string

// The formats of a plot.
const (
	SVG Format = ".svg"
	PNG Format = ".png"
)

// policyColors are Okabe and Ito's, which stay apart for the colour-blind.
var policyColors = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
	color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
}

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

// Plot draws the load against each policy's capacity, and below it their executors.
func (r *Report) Plot(out io.Writer, format Format) error {
	const width, height, margin, legendStrip = 12 * vg.Inch, 7 * vg.Inch, 12, 0.11
	plots := make([][]*plot.Plot, 2)
	views := r.views()
	for _, v := range views {
		rates, executors := r.panels(v, legendStrip*float64(len(views)))
		plots[0], plots[1] = append(plots[0], rates), append(plots[1], executors)
	}
	var canvas vg.CanvasWriterTo
	switch format {
	case SVG:
		canvas = vgsvg.New(width, height)
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.New(width, height)}
	default:
		return fmt.Errorf("a plot is %s or %s, not %q", SVG, PNG, format)
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: 2, Cols: len(plots[0]), PadX: margin, PadY: margin}
	for row, areas := range plot.Align(plots, tiles, draw.Crop(page, margin, -margin, margin, -margin)) {
		for column, area := range areas {
			plots[row][column].Draw(area)
		}
	}
	_, err := canvas.WriteTo(out)
	return err
}

func (r *Report) panels(v view, legendStrip float64) (rates, executors *plot.Plot) {
	unit, hoursEach := "Hours", 1.0
	if r.Hours > 72 {
		unit, hoursEach = "Days", 24
	}
	rates, executors = panel("Tuples a second"), panel("Executors")
	rates.Title.Text, executors.X.Label.Text = v.title, unit
	for i, result := range r.Results {
		course := averager{every: v.every}
		for _, m := range result.course[v.from:v.to] {
			course.add(m)
		}
		line := func(y func(moment) float64) *plotter.Line {
			l := &plotter.Line{LineStyle: draw.LineStyle{Color: policyColors[i%len(policyColors)], Width: 1.3}}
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
		rates.Legend.Add(result.Policy, capacity)
		executors.Add(line(func(m moment) float64 { return m.executors }))
	}
	// The legend gets a strip of its own on the right.
	const headroom = 1.08
	for _, p := range []*plot.Plot{rates, executors} {
		p.X.Min, p.Y.Min, p.Y.Max = math.Floor(p.X.Min), 0, max(1, headroom*p.Y.Max)
		p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks(p.X.Max), roundTicks(p.Y.Max)
		p.X.Max += legendStrip * (p.X.Max - p.X.Min)
	}
	return rates, executors
}

func panel(yLabel string) *plot.Plot {
	p := plot.New()
	p.Y.Label.Text, p.Legend.Top = yLabel, true
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label,
	} {
		style.Font.Variant = "Sans"
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 235}, color.Gray{Y: 235}
	p.Add(grid)
	return p
}

// roundTicks are at multiples of 1, 2 or 5, up to the last.
func roundTicks(last float64) plot.TickerFunc {
	const mostTicks = 12
	return func(first, _ float64) (ticks []plot.Tick) {
		if last <= first {
			return nil
		}
		step := math.Pow10(int(math.Floor(math.Log10((last - first) / mostTicks))))
		for _, factor := range []float64{2, 2.5, 2} {
			if (last-first)/step > mostTicks {
				step *= factor
			}
		}
		for i := math.Ceil(first / step); i*step <= last; i++ {
			ticks = append(ticks, plot.Tick{Value: i * step, Label: strconv.FormatFloat(i*step, 'f', -1, 32)})
		}
		return ticks
	}
}
