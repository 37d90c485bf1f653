package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

// shape is a distribution of keys. An exponent of 0 makes it uniform.
type shape struct {
	keys     uint64
	exponent float64
}

var shapes = []shape{{10, 0}, {1e6, 3}, {1000, 0}, {1e6, 2}, {1e6, 1.5}, {1e5, 0}, {1e6, 1.00001}, {1e6, 0}}

// idle is what an engine gets between two cases. It keeps the watermark moving.
var idle = shape{keys: 1000}

func (s shape) String() string {
	if s.exponent == 0 {
		return fmt.Sprint("uniform over ", s.keys)
	}
	return fmt.Sprint("Zipf ", s.exponent)
}

// draws gives every engine the same keys, which count from 1.
func (s shape) draws() func() uint64 {
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // Runs must repeat.
	if s.exponent == 0 {
		return func() uint64 { return 1 + random.Uint64N(s.keys) }
	}
	zipf := rand.NewZipf(random, s.exponent, 1, s.keys-1)
	return func() uint64 { return 1 + zipf.Uint64() }
}

func (s shape) features(window time.Duration) engines.Case {
	seen, draw := map[uint64]bool{}, s.draws()
	for range keys.Million {
		seen[draw()] = true
	}
	c := engines.Case{Distribution: keys.Uniform, Cardinality: float64(len(seen)), Exponent: s.exponent, WindowSecs: window.Seconds()}
	if s.exponent > 0 {
		c.Distribution = keys.Zipf
	}
	return c
}
