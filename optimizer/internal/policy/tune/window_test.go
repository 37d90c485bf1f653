package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

// pipe does its capacity once it has its knee of tuples in flight.
type pipe struct {
	capacity, knee, ceiling float64
	// holds is the share of the tuples in flight that a bolt keeps, up to the knee.
	holds, limitMillis float64
	// toll is the share of the rate that any window costs.
	toll   float64
	window window
	now    time.Time
	gate   exchange.GateCounts
	random *rand.Rand
}

func newPipe(seed uint64, capacity, knee, ceiling float64) *pipe {
	return &pipe{capacity: capacity, knee: knee, ceiling: ceiling, now: time.Unix(1e9, 0),
		random: rand.New(rand.NewPCG(seed, 0))}
}

func (p *pipe) rate(inFlight float64) float64 {
	return p.capacity * min(1, inFlight/p.knee) * (1 - p.toll*min(1, p.window.size))
}

func (p *pipe) inFlight() float64 { return cmp.Or(p.window.size, p.ceiling, 32768) }

func (p *pipe) latencyMillis() float64 { return 1000 * p.inFlight() / p.rate(p.inFlight()) }

func (p *pipe) run(d time.Duration) {
	const interval = 10 * time.Second
	for end := p.now.Add(d); p.now.Before(end); p.now = p.now.Add(interval) {
		order := cmp.Or(p.window.order(), &exchange.Window{})
		if order.Order != p.gate.Order {
			p.gate = exchange.GateCounts{Order: order.Order, Window: order.Size}
		}
		acks := func(size int32) int64 {
			return int64(p.rate(float64(size)) * interval.Seconds() / 4 * (1 + 0.005*p.random.NormFloat64()))
		}
		if order.Probe > 0 {
			p.gate.WindowAcks, p.gate.ProbeAcks = p.gate.WindowAcks+acks(order.Size), p.gate.ProbeAcks+acks(order.Probe)
			p.gate.WindowNanos, p.gate.ProbeNanos = p.gate.WindowNanos+int64(interval/4),
				p.gate.ProbeNanos+int64(interval/4)
		}
		p.window.follow(flight{
			gates: map[string][]exchange.GateCounts{"spout": {p.gate}}, busy: true, rate: p.rate(p.inFlight()),
			latencyMillis: p.latencyMillis(), limitMillis: p.limitMillis, inFlight: p.inFlight(),
			held: p.holds * min(p.knee, p.inFlight()), ceiling: p.ceiling, queued: p.inFlight() - p.knee,
			steadyRate: p.rate(p.inFlight()),
		}, p.now)
	}
}

func TestTheWindowFindsTheKneeAndFollowsATenfoldChange(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		capacity, knee := math.Pow(10, 3+2*random.Float64()), math.Pow(10, 1+random.Float64())
		p := newPipe(seed, capacity, knee, []float64{0, 5000}[seed%2])
		for _, change := range [][2]float64{{1, 1}, {1, 10}, {0.1, 0.1}, {10, 1}} {
			p.capacity, p.knee = change[0]*p.capacity, change[1]*p.knee
			// A probe lasts 144 latencies.
			p.run(20*time.Minute + time.Duration(2000*p.knee/p.capacity)*time.Second)
			require.GreaterOrEqual(t, p.rate(p.inFlight()), 0.95*p.capacity, "seed %d", seed)
			require.LessOrEqual(t, p.inFlight(), 2*p.knee, "seed %d", seed)
		}
	}
}

func TestTheOwnersLimitIsTheCeiling(t *testing.T) {
	p := newPipe(1, 1e4, 500, 100)
	p.run(time.Hour)
	assert.InDelta(t, 100, p.window.size, 0)
}

func TestALatencyLimitBindsTheWindow(t *testing.T) {
	p := newPipe(1, 1e3, 50, 5000)
	p.limitMillis = 100
	p.run(time.Minute)
	assert.LessOrEqual(t, p.latencyMillis(), 100.0)
}

func TestTheWindowNeverGoesBelowWhatBoltsHold(t *testing.T) {
	p := newPipe(1, 100, 1000, 0)
	p.holds = 1
	for range 500 {
		p.run(10 * time.Second)
		require.GreaterOrEqual(t, p.inFlight(), p.knee)
	}
}

func TestWhatAGateHadToLetThroughBecomesTheFloor(t *testing.T) {
	p := newPipe(1, 1e4, 20, 0)
	p.run(20 * time.Minute)
	p.gate.Order, p.gate.Needed = p.window.id, 800
	p.run(5 * time.Minute)
	assert.GreaterOrEqual(t, p.window.size, 800.0)
}

func TestANewOptimizerGoesOnFromTheWorkersWindow(t *testing.T) {
	var w window
	w.follow(flight{gates: map[string][]exchange.GateCounts{"spout": {{Order: 7, Window: 40}}}}, time.Unix(1e9, 0))
	assert.Equal(t, int32(40), w.order().Size)
}

func TestAWindowThatCostsRateAtAnySizeIsTakenBack(t *testing.T) {
	p := newPipe(1, 1e5, 50, 0)
	p.toll = 0.4
	p.run(time.Minute)
	for range 100 {
		p.run(time.Minute)
		require.Nil(t, p.window.order())
		require.True(t, p.window.settled())
	}

	p.capacity, p.toll = 1e4, 0
	p.run(30 * time.Minute)
	assert.LessOrEqual(t, p.inFlight(), 2*p.knee, "with other costs it is tried again")
}

func TestAWindowIsNotBlamedForARateThatFellAnyway(t *testing.T) {
	p := newPipe(1, 1e5, 50, 0)
	p.run(10 * time.Second)
	p.capacity *= 0.8
	p.run(30 * time.Minute)
	assert.LessOrEqual(t, p.inFlight(), 2*p.knee)
}

func TestAProbeThatSpansAChangeOfCostDecidesNothing(t *testing.T) {
	p := newPipe(1, 2000, 50, 200)
	for p.window.probe == 0 || p.window.probe > p.knee/2 {
		p.run(10 * time.Second)
	}
	size := p.window.size
	// The last fast seconds fell to the smaller size.
	p.capacity, p.gate = 200, exchange.GateCounts{Order: p.window.id, Window: int32(size), ProbeAcks: 2000}
	for range 30 {
		p.run(10 * time.Second)
		require.GreaterOrEqual(t, p.window.size, 0.95*p.knee)
	}
}
