package optimizer

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/energy"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/statefile"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/trends"
)

// tallies is what is added up over weeks, and outlives the process. But for the meter, only the loop's goroutine touches it.
type tallies struct {
	trends     trends.Trends
	meter      energy.Meter
	seriesFile statefile.File[map[string]trends.Kept]
	energyFile statefile.File[energy.Ledger]
	saved      time.Time
}

func (o *Optimizer) recallTallies() {
	if o.options.DataDir == "" {
		return
	}
	t := &o.tallies
	t.seriesFile.Path, t.seriesFile.Version = filepath.Join(o.options.DataDir, "series.json"), 1
	t.energyFile.Path, t.energyFile.Version = filepath.Join(o.options.DataDir, "energy.json"), 1
	series, errSeries := t.seriesFile.Load()
	ledger, errEnergy := t.energyFile.Load()
	t.trends.Recall(series)
	t.meter.Recall(ledger)
	if err := errors.Join(errSeries, errEnergy); err != nil {
		o.Warn(fmt.Sprintf("Forecasts or energy figures start afresh, because %v.", err))
	}
}

func (o *Optimizer) saveTallies() {
	// A process that has counted nothing has nothing to add.
	if t := &o.tallies; !t.saved.IsZero() {
		if err := errors.Join(t.seriesFile.Save(t.trends.Kept()), t.energyFile.Save(t.meter.Ledger())); err != nil {
			o.options.Log.Warn("the series of input and the energy figures were not saved", "cause", err)
		}
	}
}

// tally counts only while this Nimbus leads, since the last round says nothing of the cluster otherwise.
func (o *Optimizer) tally(round *lastRound, picture *telemetry.Picture, rec *record.Record) {
	const savePeriod = 10 * time.Minute
	t, c := &o.tallies, &round.config.Control
	if o.leading(picture.Time) == nil {
		o.forecasts.Store(nil)
		return
	}
	timeUp := o.options.Now().Add(time.Duration(reviewShare * float64(c.Interval)))
	o.forecasts.Store(new(t.trends.Observe(round.snapshot, picture, c, func() bool { return o.options.Now().After(timeUp) })))
	t.meter.Observe(round.snapshot, picture, rec, c)
	if picture.Time.Sub(t.saved) >= savePeriod && t.seriesFile.Path != "" {
		t.saved = picture.Time
		o.saveTallies()
	}
}

func (o *Optimizer) outlooks() trends.Outlooks {
	if known := o.forecasts.Load(); known != nil {
		return *known
	}
	return trends.Outlooks{}
}

func (o *Optimizer) describeForecast(topologyID string) *api.Forecast {
	outlook := o.outlooks().Inputs[topologyID]
	if outlook == nil || len(outlook.Points) == 0 {
		return nil
	}
	f := &api.Forecast{Method: outlook.Method, StepSecs: outlook.Step.Seconds(), Error: outlook.Error, NaiveError: outlook.NaiveError}
	for i, p := range outlook.Points {
		f.Points = append(f.Points, api.ForecastPoint{Time: outlook.From.Add(time.Duration(i) * outlook.Step), Value: p.Value, Low: p.Low, High: p.High})
	}
	return f
}

func (o *Optimizer) describeEnergy() api.Energy {
	fresh := o.options.Now()
	if round := o.leading(fresh); round != nil {
		fresh = time.Time{}
	}
	return o.tallies.meter.Report(fresh)
}
