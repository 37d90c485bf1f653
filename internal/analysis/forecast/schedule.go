package forecast

type chore int

const (
	nothing chore = iota
	refit
	search
)

// firstBackoff is the least number of values between searches for a model that is lost. It doubles with each, since on some series
// no model will ever do.
const firstBackoff = 6

// schedule says when to fit, in known values. Its zero value asks for a search.
type schedule struct {
	untilSearch, untilRefit int
	sinceSearch, backoff    int
}

func (s *schedule) tick(lost bool) chore {
	s.untilSearch, s.untilRefit, s.sinceSearch = s.untilSearch-1, s.untilRefit-1, s.sinceSearch+1
	switch {
	case s.untilSearch <= 0:
		s.backoff = firstBackoff
		return search
	case lost && s.sinceSearch >= max(s.backoff, firstBackoff):
		s.backoff = 2 * max(s.backoff, firstBackoff)
		return search
	case s.untilRefit <= 0:
		return refit
	}
	return nothing
}

// fitted waits for a share of the history to be new, so that the cost for each value stays the same however long that is.
func (s *schedule) fitted(done chore, h *history, stagger float64) {
	points := float64(len(h.values)) * (1 - max(0, min(stagger, 1))/4)
	s.untilRefit = int(points / 8)
	if done == search {
		s.sinceSearch, s.untilSearch = 0, int(points/4)
		// While the history grows, a longer season may come into view. A full one has shown what it has.
		if len(h.values) >= h.limit {
			s.untilSearch = int(points)
		}
	}
}
