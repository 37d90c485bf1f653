// Package arima fits seasonal ARIMA models by Gaussian maximum likelihood, chooses their orders, and forecasts with them.
// Its series are regular and have no gaps. Signs are those of R and statsmodels: y[t] = AR·y[t-1] + e[t] + MA·e[t-1].
package arima

import "fmt"

// Order is the shape of a model.
type Order struct {
	P, D, Q                         int
	SeasonalP, SeasonalD, SeasonalQ int
	// Season is in steps, and 0 for none.
	Season int
	// Mean gives the differenced series one. After one difference, that is a drift.
	Mean bool
}

func (o Order) String() string {
	text := fmt.Sprintf("ARIMA(%d,%d,%d)", o.P, o.D, o.Q)
	if o.Season > 0 {
		text += fmt.Sprintf("(%d,%d,%d)[%d]", o.SeasonalP, o.SeasonalD, o.SeasonalQ, o.Season)
	}
	switch {
	case !o.Mean:
		return text
	case o.lost() == 0:
		return text + " with mean"
	default:
		return text + " with drift"
	}
}

func (o Order) check() error {
	if min(o.P, o.D, o.Q, o.SeasonalP, o.SeasonalD, o.SeasonalQ, o.Season) < 0 {
		return fmt.Errorf("%v has a negative order", o)
	}
	if o.Season < 2 && o.SeasonalP+o.SeasonalD+o.SeasonalQ > 0 {
		return fmt.Errorf("%v has seasonal terms, which need a season of at least 2 steps", o)
	}
	return nil
}

// terms counts the coefficients of each polynomial, in the order in which parameters hold them.
func (o Order) terms() [4]int { return [4]int{o.P, o.Q, o.SeasonalP, o.SeasonalQ} }

func (o Order) coefficients() int { return o.P + o.Q + o.SeasonalP + o.SeasonalQ }

// parameters leaves out the variance, which follows from the others.
func (o Order) parameters() int {
	if o.Mean {
		return o.coefficients() + 1
	}
	return o.coefficients()
}

// lost is the number of points that differencing uses up.
func (o Order) lost() int { return o.D + o.SeasonalD*o.Season }

// reach is the longest lag of the differenced series' model.
func (o Order) reach() int { return max(o.P+o.SeasonalP*o.Season, o.Q+o.SeasonalQ*o.Season) }

func (o Order) differencing() (product lags) {
	for range o.D {
		product = product.times(lags{{1, -1}})
	}
	for range o.SeasonalD {
		product = product.times(lags{{o.Season, -1}})
	}
	return product
}
