package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

const mostKeys = 1_000_000

// shape is a distribution of keys. An exponent of 0 makes it uniform.
type shape struct {
	keys     uint64
	exponent float64
	// draws are made beforehand, since that takes longer than to write them. Every engine gets the same. Keys count from 1.
	draws func() []uint32
}

// shapes go from few distinct keys to many, so that each one's rate is a good first guess for the next.
var shapes = []shape{
	newShape(10, 0), newShape(mostKeys, 3), newShape(1000, 0), newShape(mostKeys, 2),
	newShape(mostKeys, 1.5), newShape(100_000, 0), newShape(mostKeys, 1.00001), newShape(mostKeys, 0),
}

// shapesIn has only each law's extremes for a long window, whose trials take minutes.
func shapesIn(window time.Duration) []shape {
	if window < 10*time.Second {
		return shapes
	}
	return []shape{shapes[0], shapes[1], shapes[6], shapes[7]}
}

// idle is what an engine gets between two trials. It keeps each partition's watermark moving.
var idle = load{keys: []uint32{1, 2, 3, 4, 5, 6, 7}, perSecond: parallelism * 1000 / tickMillis}

func newShape(distinct uint64, exponent float64) shape {
	return shape{keys: distinct, exponent: exponent, draws: sync.OnceValue(func() []uint32 {
		random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // Runs must repeat.
		draw := func() uint64 { return random.Uint64N(distinct) }
		if exponent > 0 {
			draw = rand.NewZipf(random, exponent, 1, distinct-1).Uint64
		}
		all := make([]uint32, 10*keys.Million)
		for i := range all {
			all[i] = 1 + uint32(draw())
		}
		return all
	})}
}

func (s shape) String() string {
	if s.exponent == 0 {
		return fmt.Sprint("uniform over ", s.keys)
	}
	return fmt.Sprint("Zipf ", s.exponent)
}

func (s shape) features(window time.Duration) engines.Case {
	seen := map[uint32]bool{}
	for _, key := range s.draws()[:keys.Million] {
		seen[key] = true
	}
	c := engines.Case{Distribution: keys.Uniform, Cardinality: float64(len(seen)), Exponent: s.exponent, WindowSecs: window.Seconds()}
	if s.exponent > 0 {
		c.Distribution = keys.Zipf
	}
	return c
}
