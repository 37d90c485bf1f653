package pareto

import "math"

// child crosses the winners of two tournaments. The parents are sorted, best first.
func (s *search) child(parents []member) []int {
	winner := func() []int { return parents[min(s.random.IntN(len(parents)), s.random.IntN(len(parents)))].Genes }
	genes := s.cross(winner(), winner())
	if s.random.IntN(2) == 0 {
		s.mutate(genes)
	}
	return genes
}

// cross mixes genes, or moves all of them together: behind several equal bottlenecks, no change of one gene gains anything.
func (s *search) cross(a, b []int) []int {
	switch s.random.IntN(4) {
	case 0:
		return s.vector(func(i int, _ Range) int {
			if s.random.IntN(2) == 0 {
				return b[i]
			}
			return a[i]
		})
	case 1:
		// The line through the parents goes on for half their distance beyond each.
		along := 2*s.random.Float64() - 0.5
		return s.vector(func(i int, _ Range) int { return a[i] + int(math.Round(along*float64(b[i]-a[i]))) })
	case 2:
		// Most factors lie between 0.7 and 1.4. Rounding up keeps a small gene from becoming the bottleneck.
		factor := math.Exp(s.random.NormFloat64() / 3)
		return s.vector(func(i int, _ Range) int { return int(math.Ceil(factor * float64(a[i]))) })
	default:
		return s.vector(func(i int, _ Range) int { return a[i] })
	}
}

// mutate changes one gene, and each further one with a chance of a third: mostly by a small step, else to any value.
func (s *search) mutate(genes []int) {
	for more := true; more; more = s.random.IntN(3) == 0 {
		i := s.random.IntN(len(genes))
		r := s.Ranges[i]
		if s.random.IntN(4) == 0 {
			genes[i] = r.Min + s.random.IntN(r.count())
			continue
		}
		step := 1 + int(s.random.ExpFloat64()*float64(r.count())/20)
		genes[i] = r.clamp(genes[i] + step*(2*s.random.IntN(2)-1))
	}
}

func (s *search) randomVector() []int {
	return s.vector(func(_ int, r Range) int { return r.Min + s.random.IntN(r.count()) })
}
