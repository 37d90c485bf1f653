package bat

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slottime"
)

const (
	swarmSize    = 20
	maxFrequency = 1.0
	// inertia keeps velocities bounded. Without it, bats overshoot further with every flight.
	inertia = 0.5
	// A bat that accepts a better position grows quieter and pulses more, as in the textbook.
	loudnessDecay = 0.9
	pulseGrowth   = 0.9
	// finalPulseRate leaves half of the steps to the local walk, which does the fine work.
	finalPulseRate = 0.5
)

type bat struct {
	position  []int
	score     slottime.Score
	velocity  []float64
	loudness  float64
	pulseRate float64
}

type swarm struct {
	model     *slottime.Model
	random    *rand.Rand
	bats      []bat
	best      []int
	bestScore slottime.Score
	// target and trial are scratch space: a real-valued position, and that position repaired.
	target []float64
	trial  []int
}

func search(m *slottime.Model, seed uint64, budget *scheduler.Budget) []int {
	s := &swarm{
		model:  m,
		random: rand.New(rand.NewPCG(seed, 0)), //nolint:gosec // The search must be repeatable.
		target: make([]float64, len(m.Slots)),
		trial:  make([]int, len(m.Slots)),
	}
	s.hatch()
	if len(m.Slots) == 1 || len(m.Slots) == m.Executors {
		return s.best
	}
	for len(s.bats) < swarmSize && budget.Spend() {
		s.hatch()
	}
	for step := 0; budget.Spend(); step++ {
		s.fly(&s.bats[step%swarmSize], step/swarmSize+1)
	}
	return s.best
}

// hatch adds a bat at a random position.
func (s *swarm) hatch() {
	for i := range s.target {
		s.target[i] = s.random.Float64() * float64(s.model.Executors)
	}
	s.repair()
	s.bats = append(s.bats, bat{
		position: slices.Clone(s.trial), score: s.judge(),
		velocity: make([]float64, len(s.trial)), loudness: 1,
	})
}

func (s *swarm) fly(b *bat, generation int) {
	frequency := s.random.Float64() * maxFrequency
	for i, x := range b.position {
		b.velocity[i] = inertia*b.velocity[i] + float64(s.best[i]-x)*frequency
		s.target[i] = float64(x) + b.velocity[i]
	}
	if s.random.Float64() > b.pulseRate {
		s.walk(b.loudness)
	} else {
		s.repair()
	}
	if score := s.judge(); score.Beats(b.score) && s.random.Float64() < b.loudness {
		copy(b.position, s.trial)
		b.score = score
		b.loudness *= loudnessDecay
		b.pulseRate = finalPulseRate * (1 - math.Exp(-pulseGrowth*float64(generation)))
	}
}

// walk makes the trial a neighbour of the best position by moving executors between two slots.
// Shaking every slot at once, as the textbook does, almost always spoils more than it mends.
func (s *swarm) walk(loudness float64) {
	copy(s.trial, s.best)
	from, to := s.random.IntN(len(s.trial)), s.random.IntN(len(s.trial))
	room := min(s.trial[from]-1, s.model.Slots[to].Max-s.trial[to])
	n := min(room, 1+int(loudness*s.random.Float64()*s.random.Float64()*float64(room)))
	s.trial[from] -= n
	s.trial[to] += n
}

// repair makes the trial the valid vector that keeps the target's proportions.
func (s *swarm) repair() {
	slots := s.model.Slots
	excess := 0.0
	for i, x := range s.target {
		s.target[i] = max(0, x-1)
		excess += s.target[i]
	}
	left := s.model.Executors - len(slots)
	scale := float64(left) / max(excess, 1e-9)
	carry := 0.5
	for i, x := range s.target {
		carry += x * scale
		extra := min(int(carry), slots[i].Max-1, left)
		carry -= math.Floor(carry)
		s.trial[i] = 1 + extra
		left -= extra
	}
	for i := s.random.IntN(len(slots)); left > 0; i = (i + 1) % len(slots) {
		if s.trial[i] < slots[i].Max {
			s.trial[i]++
			left--
		}
	}
}

// judge scores the trial, and keeps it if it is the best so far.
func (s *swarm) judge() slottime.Score {
	score := s.model.Score(s.trial)
	if s.best == nil || score.Beats(s.bestScore) {
		s.best, s.bestScore = append(s.best[:0], s.trial...), score
	}
	return score
}
