package keys

import "math"

const (
	// mostKeys stands for any number: a sample tells no more apart.
	mostKeys = 1e10
	// steepest leaves a thousandth of the records to all keys but the first.
	steepest = 10
	// plausible is how far below the greatest log-likelihood a 99% interval ends.
	plausible = 3.32
)

// candidate is a law with its log-likelihood.
type candidate struct {
	law
	score float64
}

// lawFitter is the best law for each number of keys.
type lawFitter func(keys float64) candidate

func (t tally) judge(l law) candidate { return candidate{l, t.logLikelihood(l)} }

func (t tally) uniform(keys float64) candidate { return t.judge(law{keys: keys}) }

// zipf climbs from the exponent that gives the first key its share. Further off lie false peaks, where keys fit each other's ranks.
func (t tally) zipf(keys float64) candidate {
	const firstStep, lastStep = 0.02, 0.0005
	start := bisect(0, steepest, firstStep/2, func(exponent float64) bool {
		return math.Exp(law{keys, exponent}.bands(t.sampled)[0].logChance) < float64(t.sorted[0])/t.sampled
	})
	return climb(start, 0, steepest, firstStep, lastStep, func(exponent float64) candidate { return t.judge(law{keys, exponent}) })
}

// Numbers of keys are searched by the logarithm of one more than the unseen.
func (t tally) keysAt(position float64) float64 { return t.seen() + math.Round(math.Expm1(position)) }

var farthest = math.Log(mostKeys)

const finestPosition = 0.004

func (t tally) best(f lawFitter) candidate {
	const stride = 2
	at := func(position float64) candidate { return f(t.keysAt(position)) }
	start, best := farthest, at(farthest)
	for position := 0.0; position < farthest; position += stride {
		if c := at(position); c.score > best.score {
			start, best = position, c
		}
	}
	return climb(start, 0, farthest, stride/2, finestPosition, at)
}

// extremes are the laws with the fewest and the most keys that are still plausible. Open says that no number is too many.
func (t tally) extremes(f lawFitter, best candidate) (fewest, most candidate, open bool) {
	within := func(position float64) bool { return f(t.keysAt(position)).score >= best.score-plausible }
	edge := func(limit float64) candidate {
		if !within(limit) {
			limit = bisect(math.Log1p(best.keys-t.seen()), limit, finestPosition, within)
		}
		return f(t.keysAt(limit))
	}
	return edge(0), edge(farthest), within(farthest)
}

// bisect returns the last place at which something holds, on the way from where it does to where it does not.
func bisect(holds, fails, precision float64, test func(float64) bool) float64 {
	for math.Abs(holds-fails) > precision {
		if middle := (holds + fails) / 2; test(middle) {
			holds = middle
		} else {
			fails = middle
		}
	}
	return holds
}

// climb finds the nearest peak between two bounds.
func climb(x, low, high, step, lastStep float64, at func(float64) candidate) candidate {
	best := at(x)
	for math.Abs(step) >= lastStep {
		moved := false
		for _, direction := range []float64{step, -step} {
			next := min(max(x+direction, low), high)
			if c := at(next); c.score > best.score {
				x, best, step, moved = next, c, direction, true
				break
			}
		}
		if moved {
			step *= 1.25
		} else {
			step /= 3
		}
	}
	return best
}
