package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/learn"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

const (
	mostTrials = 12
	// MostRestarts is of each worker in one search, those for going back included.
	MostRestarts = 8
	// A trial must promise so much, as the logarithm of a gain. One that restarts nothing costs next to nothing.
	worthARestart, worthALook = 0.09, 0.05
	// Doubt draws the search to what is unknown, but no further than this.
	doubtCounts, mostDoubt = 0.5, 0.1
	// Levers that each bring less than the noise show only together, so the first restart may pull them all.
	// Each later trial changes at most so many.
	mostLeversAtOnce = 3
)

// trial is a setting with what it promises beyond the best so far, as a logarithm.
type trial struct {
	choice  []int
	setting knob.Setting
	promise float64
}

// nextTrial is nil if none is worth it. It notes what it finds in the verdict.
func (r *review) nextTrial() *trial {
	levers, search := r.levers(), &r.tuning.Search
	if search.Tried >= mostTrials {
		return nil
	}
	var next *trial
	for _, t := range r.ranked(levers) {
		if t.promise < worthALook {
			break
		}
		t.setting = levers.apply(t.choice, r.tuning.Best, r.conf.Owners)
		restarts := r.conf.Restarts(t.setting)
		if !r.admits(&t, restarts) {
			continue
		}
		if restarts == 0 {
			// The cheapest lever comes first.
			next = &t
			break
		}
		next = cmp.Or(next, &t)
	}
	next = cmp.Or(r.again(levers), r.orEarlier(next))
	if next != nil {
		r.Tuning.Next, r.Tuning.Gain = next.setting, math.Exp(next.promise)
		r.Tuning.ShortensQueues = next.setting[knob.QueueWaitMillis] != "" && r.tuning.Best[knob.QueueWaitMillis] == ""
		if r.Tuning.ShortensQueues {
			r.Tuning.Gain = math.Exp(max(0, next.promise-shortQueuesPromise))
		}
		r.Tuning.Restarts = r.conf.Restarts(next.setting)
	}
	return next
}

func (r *review) admits(t *trial, restarts int) bool {
	const backAtMost = 2
	if refusal := r.Unstoppable(r.t); restarts > 0 && refusal != nil {
		r.sayOnce(refusal.Text)
		return false
	}
	if t.setting[knob.QueueWaitMillis] == "" && r.tuning.Best[knob.QueueWaitMillis] != "" {
		// Short queues were kept for their own sake, and no trial would see their loss.
		return false
	}
	search := &r.tuning.Search
	tried := maps.Equal(t.setting, r.tuning.Best) || maps.Equal(t.setting, r.changed)
	for _, earlier := range search.Trials {
		tried = tried || maps.Equal(t.setting, earlier.Setting)
	}
	affordable := t.promise >= worthARestart && search.Restarts+restarts+backAtMost <= MostRestarts
	return !tried && (restarts == 0 || affordable) && r.conf.Check(t.setting) == nil
}

// again repeats, once, a trial that promised much and cost no restart. The machines may just have had a slow minute.
func (r *review) again(levers levers) *trial {
	const much = 0.2
	search := &r.tuning.Search
	if len(search.Trials) != 1 || search.Load != state.Saturated {
		return nil
	}
	first := search.Trials[0].Setting
	promise := levers.promise(levers.choiceIn(first)) - levers.promise(levers.choiceIn(r.tuning.Best))
	if promise < much || r.conf.Restarts(first) > 0 {
		return nil
	}
	return &trial{setting: first, promise: promise}
}

// orEarlier starts a search with what the last submission's found, if that is allowed now.
func (r *review) orEarlier(next *trial) *trial {
	earlier := &trial{setting: r.tuning.Earlier, promise: max(worthARestart, cmp.Or(next, &trial{}).promise)}
	s := earlier.setting
	if len(s) == 0 || r.tuning.Search.Tried > 0 || r.conf.Check(s) != nil || !r.mayChange(s.Keys()...) {
		return next
	}
	unsafe := s[knob.BoltWait] == knob.OurWait && !r.equipped() || s[knob.ProducerBatch] != "" && hasHelpers(r.o) ||
		s[knob.Collector] != "" && !r.mayPickCollector()
	if unsafe || !r.admits(earlier, r.conf.Restarts(s)) {
		return next
	}
	return earlier
}

// ranked has the choices near the best, the most promising first. What the levers promise is the start,
// and a Gaussian process learns from the trials by how much that is off.
func (r *review) ranked(levers levers) []trial {
	best, trials := levers.choiceIn(r.tuning.Best), r.tuning.Search.Trials
	reach := len(levers)
	if len(trials) > 0 && r.tuning.Search.Restarts > 0 {
		reach = mostLeversAtOnce
	}
	var ranked []trial
	for _, choice := range levers.near(best, reach) {
		ranked = append(ranked, trial{choice: choice, promise: levers.promise(choice) - levers.promise(best)})
	}
	if len(trials) > 0 && len(levers) > 0 {
		r.correct(ranked, levers, best)
	}
	slices.SortStableFunc(ranked, func(a, b trial) int { return cmp.Compare(b.promise, a.promise) })
	return ranked
}

func (r *review) correct(ranked []trial, levers levers, best []int) {
	search := &r.tuning.Search
	sample := func(setting knob.Setting, gain float64) learn.Sample {
		choice := levers.choiceIn(setting)
		return learn.Sample{X: levers.place(choice), Y: math.Log(gain) - levers.promise(choice)}
	}
	samples := []learn.Sample{sample(search.Start, 1)}
	for _, t := range search.Trials {
		samples = append(samples, sample(t.Setting, t.Gain))
	}
	points := [][]float64{levers.place(best)}
	for _, t := range ranked {
		points = append(points, levers.place(t.choice))
	}
	belief := learn.Believe(samples, points, 1)
	for i := range ranked {
		at := belief.At(i + 1)
		ranked[i].promise += at.Mu - belief.At(0).Mu + doubtCounts*min(at.Sigma, mostDoubt)
	}
}
