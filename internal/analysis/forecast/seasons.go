package forecast

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

// findSeasons looks for lags at which the series comes back to itself. It returns the shortest, and the closest if that is another.
func findSeasons(values []float64) []int {
	// A dip must fall to this share of the highest distance before it, and a later one to this share of the last dip.
	const firstDip, laterDip = 0.6, 0.8
	distance := distances(values)
	var dips []int
	highest := 0.0
	for lag := 2; lag < len(distance)-1; lag++ {
		highest = max(highest, distance[lag-1])
		if distance[lag] >= firstDip*highest || distance[lag] > min(distance[lag-1], distance[lag+1]) {
			continue
		}
		// A thousandth keeps the multiples of an exact season from winning by rounding.
		if len(dips) > 0 && distance[lag]+highest/1000 >= laterDip*distance[dips[len(dips)-1]] {
			continue
		}
		// Noise makes small dips on the slopes of a large one.
		if distance[lag] == slices.Min(distance[lag-lag/4:min(lag+lag/4+1, len(distance))]) {
			dips = append(dips, lag)
		}
	}
	if len(dips) == 0 {
		return nil
	}
	return slices.Compact([]int{sharpened(dips[0], distance), sharpened(dips[len(dips)-1], distance)})
}

// sharpened settles a flat dip by its multiples, at which a step too many or too few adds up.
func sharpened(lag int, distance []float64) int {
	slack := lag / 20
	multiples := max(1, (len(distance)-1)/(lag+slack))
	total := func(season int) (sum float64) {
		for k := 1; k <= multiples; k++ {
			sum += distance[k*season]
		}
		return sum
	}
	best := lag
	for season := lag - slack; season <= min(lag+slack, len(distance)-1); season++ {
		if total(season) < total(best) {
			best = season
		}
	}
	return best
}

// distances has, for each lag up to half the series, the mean squared difference between values that far apart, without their trend.
func distances(values []float64) []float64 {
	n := len(values)
	steps := make([]float64, n)
	for i := range steps {
		steps[i] = float64(i)
	}
	level, slope := stat.LinearRegression(steps, values, nil, false)
	padded, squares := make([]float64, 2<<bits.Len(uint(n))), make([]float64, n+1)
	for i, value := range values {
		padded[i] = value - level - slope*steps[i]
		squares[i+1] = squares[i] + padded[i]*padded[i]
	}
	fft := fourier.NewFFT(len(padded))
	spectrum := fft.Coefficients(nil, padded)
	for i, c := range spectrum {
		spectrum[i] = complex(real(c)*real(c)+imag(c)*imag(c), 0)
	}
	products := fft.Sequence(padded, spectrum)
	distance := make([]float64, n/2+1)
	for lag := range distance {
		distance[lag] = (squares[n-lag] + squares[n] - squares[lag] - 2*products[lag]/float64(len(padded))) / float64(n-lag)
	}
	return distance
}
