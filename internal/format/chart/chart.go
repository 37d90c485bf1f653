// Package chart gives the product's plots one look, and writes them as SVG or PNG.
package chart

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

// colors are Okabe and Ito's, which stay apart for the colour-blind.
var colors = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
	color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
}

// Color is that of a plot's line, by its number.
func Color(line int) color.Color { return colors[line%len(colors)] }

// Text makes a name fit to draw: one short line, without what XML forbids or what turns the direction of writing.
func Text(name string) string {
	const longest = 200
	return fmt.Sprintf("%.*s", longest, strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, name))
}

// Write draws rows of panels, with their axes aligned, on one page. It applies [Text] to titles and labels, but cannot reach a legend.
func Write(out io.Writer, format Format, width, height vg.Length, panels [][]*plot.Plot) error {
	const margin = 12
	var canvas vg.CanvasWriterTo
	switch format {
	case SVG:
		canvas = vgsvg.New(width, height)
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.New(width, height)}
	default:
		return fmt.Errorf("a plot is %s or %s, not %q", SVG, PNG, format)
	}
	cleanLabels(panels)
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: len(panels), Cols: len(panels[0]), PadX: margin, PadY: margin}
	areas := plot.Align(panels, tiles, draw.Crop(page, margin, -margin, margin, -margin))
	for row, plots := range panels {
		for column, p := range plots {
			p.Draw(areas[row][column])
		}
	}
	_, err := canvas.WriteTo(out)
	return err
}

func cleanLabels(panels [][]*plot.Plot) {
	for _, p := range slices.Concat(panels...) {
		p.Title.Text, p.X.Label.Text, p.Y.Label.Text = Text(p.Title.Text), Text(p.X.Label.Text), Text(p.Y.Label.Text)
	}
}

// Panel is an empty plot with a grid.
func Panel(yLabel string) *plot.Plot {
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

// RoundTicks are at multiples of 1, 2 or 5, up to the last.
func RoundTicks(last float64) plot.TickerFunc {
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
			// Adding 0 turns the -0 of an axis that starts below zero into 0.
			ticks = append(ticks, plot.Tick{Value: i * step, Label: strconv.FormatFloat(i*step+0, 'f', -1, 32)})
		}
		return ticks
	}
}
