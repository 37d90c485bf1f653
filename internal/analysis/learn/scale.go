package learn

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// box is the range of each feature over some samples.
type box struct{ low, high []float64 }

func boxAround(samples []Sample) box {
	var b box
	values := make([]float64, len(samples))
	for feature := range samples[0].X {
		for i, s := range samples {
			values[i] = s.X[feature]
		}
		b.low, b.high = append(b.low, floats.Min(values)), append(b.high, floats.Max(values))
	}
	return b
}

// unit maps the box to [-1, 1]. A feature that never varied teaches nothing, and is always 0.
func (b box) unit(x []float64) []float64 {
	// Further out, a squared distance could overflow.
	const farthest = 1e6
	scaled := make([]float64, len(x))
	for i, value := range x {
		if width := b.high[i] - b.low[i]; width > 0 {
			scaled[i] = max(-farthest, min(2*(value-b.low[i])/width-1, farthest))
		}
	}
	return scaled
}

// outside lists the features in which x leaves the box, and sums by how many of its widths.
func (b box) outside(x []float64) (features []int, widths float64) {
	for i, value := range x {
		beyond := max(b.low[i]-value, value-b.high[i])
		if beyond <= 0 {
			continue
		}
		features = append(features, i)
		if width := b.high[i] - b.low[i]; width > 0 {
			widths += beyond / width
		} else {
			widths++
		}
	}
	return features, widths
}

// scale frees a learner's constants from the units of its samples.
type scale struct {
	box
	mean, deviation float64
}

func standardise(samples []Sample) (scale, []Sample) {
	ys := make([]float64, len(samples))
	for i, s := range samples {
		ys[i] = s.Y
	}
	sc := scale{box: boxAround(samples)}
	sc.mean, sc.deviation = stat.PopMeanStdDev(ys, nil)
	scaled := make([]Sample, len(samples))
	for i, s := range samples {
		scaled[i].X = sc.unit(s.X)
		if sc.deviation > 0 {
			scaled[i].Y = (s.Y - sc.mean) / sc.deviation
		}
	}
	return sc, scaled
}

func (s scale) restore(y float64) float64 { return s.mean + s.deviation*y }
