package arima

import (
	"cmp"
	"slices"
)

// lattice fits orders that difference alike, each from several starts, since likelihoods with both AR and MA terms have many maxima.
type lattice struct {
	*sample
	fitted map[Order]estimate
}

func newLattice(s *sample) *lattice { return &lattice{s, map[Order]estimate{}} }

func (l *lattice) fit(order Order) estimate {
	if e, done := l.fitted[order]; done {
		return e
	}
	starts := []estimate{l.start(order, estimate{})}
	for _, fewer := range [][2]int{{1, 0}, {0, 1}} {
		if smaller := order.plus(-fewer[0], -fewer[1]); min(order.P, order.Q) > 0 {
			starts = append(starts, l.start(order, l.fit(smaller)))
		}
	}
	if min(order.P, order.Q) > 0 {
		// A root that both polynomials share changes nothing, but maxima hide where the two nearly cancel, close to ±1.
		for _, root := range []float64{0.9, -0.9} {
			starts = append(starts, l.start(order, l.fit(order.plus(-1, -1))).withSharedRoot(root))
		}
	}
	for i, start := range starts {
		starts[i] = l.maximize(l.quickLikelihood(order), start, rough/5)
	}
	best := slices.MinFunc(starts, func(a, b estimate) int { return cmp.Compare(a.deviance, b.deviance) })
	l.fitted[order] = l.maximize(l.quickLikelihood(order), best, fine)
	return l.fitted[order]
}

func (o Order) plus(p, q int) Order {
	o.P, o.Q = o.P+p, o.Q+q
	return o
}

// withSharedRoot multiplies the AR and MA polynomials, whose last terms must be zero, by the same factor.
func (e estimate) withSharedRoot(root float64) estimate {
	groups := e.partials()
	for _, partials := range groups[:2] {
		c := fromPartials(partials)
		partials[0] = c[0] + root
		for i := 1; i < len(c); i++ {
			partials[i] = c[i] - root*c[i-1]
		}
		toPartials(partials)
		for i := range partials {
			partials[i] = max(-edge, min(partials[i], edge))
		}
	}
	return e
}

// Search fits every order that is like the largest but for a smaller P or Q, and returns the models from the best BIC to the worst.
func Search(series []float64, largest Order) ([]*Model, error) {
	s, err := newSample(series, largest)
	if err != nil {
		return nil, err
	}
	var models []*Model
	orders := newLattice(s)
	for p := range largest.P + 1 {
		for q := range largest.Q + 1 {
			models = append(models, s.finish(orders.fit(largest.plus(-p, -q))))
		}
	}
	slices.SortStableFunc(models, func(a, b *Model) int { return cmp.Compare(a.BIC, b.BIC) })
	return models, nil
}
