package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLongWorkShowsEachPercentOnce(t *testing.T) {
	ticks, stopped, shares := make(chan time.Time), make(chan struct{}), []float64{0.001, 0.002, 0.5, 7}
	go func() {
		for range 4 {
			ticks <- time.Now()
		}
		close(stopped)
	}()
	var out strings.Builder
	showShares(&out, "Working", func() (share float64) {
		share, shares = shares[0], shares[1:]
		return share
	}, ticks, stopped)
	assert.Regexp(t, `^Working: 0% after \S+\nWorking: 50% after \S+\nWorking: 100% after \S+\n$`, out.String())
}
