package arima

const (
	mostTerms = 3
	// pointsPerParameter holds short series to small models, since BIC's penalty is too light for them.
	pointsPerParameter = 5
)

// Select chooses a whole order. It takes one seasonal difference unless the season is 0, and as many plain ones as Differences asks for.
// It then moves to the neighbouring order with the best BIC until there is no better, which takes a fraction of Search's fits.
func Select(series []float64, season int) (*Model, error) {
	order := Order{Season: season, SeasonalD: min(season, 1)}
	if _, err := newSample(series, order); err != nil {
		return nil, err
	}
	order.D = Differences(order.differencing().apply(series))
	order.Mean = order.lost() == 0
	s, err := newSample(series, order)
	if err != nil {
		return nil, err
	}
	best := s.maximize(exact, s.start(order, estimate{}), rough)
	tried := map[Order]bool{order: true}
	for {
		from := best
		for _, next := range from.order.neighbours(len(s.values)) {
			if tried[next] {
				continue
			}
			tried[next] = true
			if e := s.maximize(s.quickLikelihood(next), s.start(next, from), rough); s.bic(e) < s.bic(best) {
				best = e
			}
		}
		if best.order == from.order {
			return s.finish(best), nil
		}
	}
}

func (o Order) neighbours(points int) (allowed []Order) {
	all := []Order{o.plus(1, 0), o.plus(0, 1), o.plus(1, 1), o.plus(-1, 0), o.plus(0, -1), o.plus(-1, 1), o.plus(1, -1)}
	if o.D+o.SeasonalD == 1 {
		// Noise around a ramp shows only in a drift and an MA term together.
		other := o
		other.Mean = !o.Mean
		all = append(all, other, other.plus(0, 1))
	}
	// Seasonal terms are told from pairs of points that lie a season apart.
	if o.Season > 0 && points > o.Season+pointsPerParameter {
		ar, ma := o, o
		ar.SeasonalP, ma.SeasonalQ = 1-o.SeasonalP, 1-o.SeasonalQ
		if all = append(all, ma); points > 4*o.Season {
			all = append(all, ar)
		}
	}
	for _, n := range all {
		if min(n.P, n.Q) >= 0 && max(n.P, n.Q) <= mostTerms && n.parameters()*pointsPerParameter <= points {
			allowed = append(allowed, n)
		}
	}
	return allowed
}
