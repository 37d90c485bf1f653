package optimizer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
)

// statistics is where Storm's own come from.
type statistics interface {
	Counters(ctx context.Context, topologyID string) ([]nimbusclient.Counters, error)
}

const (
	// restPerWork keeps our share of Nimbus's time low, however large the cluster.
	restPerWork = 4
	// longestRest is after failures in a row. A Nimbus that refuses us logs each attempt.
	longestRest = 5 * time.Minute
)

// pollNimbus reads the statistics of the topologies that the plugin does not cover, with one request in flight at a time.
func (o *Optimizer) pollNimbus(ctx context.Context) {
	var nimbus *nimbusclient.Nimbus
	var seeds []string
	for rest := time.Second; sleep(ctx, rest); {
		began := o.options.Now()
		round := o.leading(began)
		if round == nil || !round.config.InNimbus {
			rest = time.Second
			continue
		}
		var err error
		if nimbus == nil || !slices.Equal(seeds, round.config.NimbusSeeds) {
			seeds = round.config.NimbusSeeds
			nimbus, err = nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: seeds})
		}
		if err == nil {
			o.guarded(func() { err = o.poll(ctx, nimbus) })
		}
		o.notePoll(err)
		if err != nil {
			rest = min(2*rest, longestRest)
		} else {
			rest = max(round.config.Interval, restPerWork*o.options.Now().Sub(began))
		}
	}
}

// poll fails only if no topology could be read. One that is slow or broken is merely unknown.
func (o *Optimizer) poll(ctx context.Context, nimbus statistics) (failure error) {
	const failuresInARow = 3
	failed, read := 0, false
	for _, id := range o.telemetry.Unreported(o.options.Now()) {
		counters, err := nimbus.Counters(ctx, id)
		o.counters.Poll(err == nil)
		if err == nil {
			failed, read = 0, true
			o.telemetry.CollectFromNimbus(id, counters, o.options.Now())
		} else if !errors.Is(err, nimbusclient.ErrNoTopology) {
			if failed, failure = failed+1, err; failed == failuresInARow {
				break
			}
		}
	}
	if read {
		return nil
	}
	return failure
}

func (o *Optimizer) notePoll(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.pollFailure = ""; err != nil {
		o.pollFailure = "Topologies without the metrics plugin are not measured, because " + err.Error() + "."
	}
}
