package forecast

import (
	"cmp"
	"math"
	"slices"
)

const (
	// usualSteps is the memory of the error that chooses a method. With less, one burst would decide.
	usualSteps = 500
	// recentSteps is the memory of the error that sets an interval's width, which should follow calm and unrest.
	recentSteps = 12
)

// fading is a mean that forgets.
type fading struct{ value, square, count float64 }

func (f *fading) add(value, memory float64) {
	f.count = min(f.count+1, memory)
	f.value += (value - f.value) / f.count
	f.square += (value*value - f.square) / f.count
}

// doubt is the mean's standard error. It is large where a few bursts make up most of the mean.
func (f fading) doubt() float64 { return math.Sqrt(max(0, f.square-f.value*f.value) / max(1, f.count)) }

// record is a method's absolute one-step errors.
type record struct {
	usual, recent fading
	// stretch is the logarithm of a factor on the margin. Each miss raises it 19 times as far as a hit lowers it, so it rests at 5% misses.
	stretch float64
}

func (r *record) add(miss float64) {
	const pace, missShare, leastStretch, mostStretch = 0.05, 0.05, -0.5, 1.5
	if miss > r.margin() {
		r.stretch = min(r.stretch+pace*(1-missShare), mostStretch)
	} else {
		r.stretch = max(r.stretch-pace*missShare, leastStretch)
	}
	r.usual.add(miss, usualSteps)
	r.recent.add(miss, recentSteps)
}

// margin is half the width of the next step's interval.
func (r *record) margin() float64 {
	// 95% of normal errors are within so many mean absolute errors.
	const normal = 2.456
	// The first errors are few, and flatter a model that was fitted to them.
	caution := 1 + 5/max(1, r.usual.count)
	// The usual error has a share, so that a short calm does not close the interval.
	return normal * caution * math.Exp(r.stretch) * (0.8*r.recent.value + 0.2*r.usual.value)
}

type records [methods]record

// clearly is the ratio of recent errors that shows a change in the series' nature, long before the usual errors would.
const clearly = 1.5

func (r *records) choose() (chosen, naive method) {
	return r.best(byLastValue, byLastSeason, byModel, byTrend), r.best(byLastValue, byLastSeason, byTrend)
}

// best has the least usual error among those that have not lately done clearly worse than another. The first wins a tie.
// To displace the last value, a method must lead by more than its doubt: one that was lucky in a few bursts can lose far more in the next.
func (r *records) best(among ...method) method {
	var usual [methods]float64
	leader := math.Inf(1)
	for _, m := range among {
		usual[m] = r[m].usual.value
		if m != byLastValue {
			usual[m] += r[m].usual.doubt()
		}
		// The trend is never lucky in a spike, which it misses three times, and doubting it would make it late for a ramp.
		if m == byLastValue || m == byTrend {
			leader = min(leader, r[m].recent.value)
		} else {
			leader = min(leader, r[m].recent.value+r[m].recent.doubt())
		}
	}
	among = slices.DeleteFunc(among, func(m method) bool { return r[m].recent.value > clearly*leader })
	return slices.MinFunc(among, func(a, b method) int { return cmp.Compare(usual[a], usual[b]) })
}

func (r *records) modelIsLost() bool {
	return r[byModel].recent.value > clearly*min(r[byLastValue].recent.value, r[byTrend].recent.value)
}
