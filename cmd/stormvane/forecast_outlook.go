package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
)

// outlook is what `forecast` prints.
type outlook struct {
	Steps       int              `json:"steps"`
	StepSeconds float64          `json:"step_seconds"`
	Gaps        int              `json:"gaps"`
	Moved       int              `json:"moved"`
	Method      string           `json:"method"`
	SeasonSteps int              `json:"season_steps"`
	ModelError  float64          `json:"model_error"`
	Naive       string           `json:"naive"`
	NaiveError  float64          `json:"naive_error"`
	Points      []outlookPoint   `json:"points"`
	Backtest    *outlookAccuracy `json:"backtest,omitempty"`

	series forecast.Series
}

type outlookPoint struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
	Low   float64   `json:"low"`
	High  float64   `json:"high"`
}

type outlookAccuracy struct {
	Scored         int              `json:"scored"`
	Error          float64          `json:"error"`
	LastValueError float64          `json:"last_value_error"`
	CoveredPercent float64          `json:"covered_percent"`
	NaivePercent   float64          `json:"naive_percent"`
	Forecasts      []forecast.Point `json:"-"`
}

func newOutlook(series forecast.Series, options forecast.Options, horizon int, backtest bool) (*outlook, error) {
	forecaster := forecast.New(options)
	forecaster.ObserveAll(series.Values)
	next, err := forecaster.Forecast(horizon)
	if err != nil {
		return nil, err
	}
	o := &outlook{
		Steps: len(series.Values), StepSeconds: series.Step.Seconds(), Moved: series.Moved, series: series,
		Method: next.Method, SeasonSteps: next.Season, ModelError: next.ModelError, Naive: next.Naive, NaiveError: next.NaiveError,
	}
	for _, value := range series.Values {
		if math.IsNaN(value) {
			o.Gaps++
		}
	}
	for h, p := range next.Points {
		o.Points = append(o.Points, outlookPoint{series.Time(o.Steps + h), p.Value, p.Low, p.High})
	}
	if backtest {
		accuracy, err := forecast.Backtest(series.Values, options)
		if err != nil {
			return nil, err
		}
		o.Backtest = (*outlookAccuracy)(&accuracy)
	}
	return o, nil
}

// hasDates is false where the file counts seconds or steps from about 0, which a table takes for Unix time.
func (o *outlook) hasDates() bool {
	first := o.series.Time(0).Unix()
	return first < 0 || first > 1e8 || o.series.Step >= 24*time.Hour
}

func (o *outlook) timeText(at time.Time) string {
	_, offset := at.Zone()
	switch {
	case !o.hasDates():
		return strconv.FormatFloat(float64(at.UnixMilli())/1000, 'f', -1, 64)
	case o.series.Step < time.Second:
		return at.Format(time.DateTime + ".000")
	case offset != 0:
		return at.Round(time.Second).Format(time.DateTime + "Z07:00")
	}
	return at.Round(time.Second).Format(time.DateTime)
}

func stepText(step time.Duration) string {
	if step >= 24*time.Hour {
		return fmt.Sprintf("%.4gd", step.Hours()/24)
	}
	if step >= time.Minute {
		step = step.Round(time.Second)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(step.Round(time.Microsecond).String())
}

// figureText gives all figures the decimals that the largest needs for four digits, or their error for two.
func (o *outlook) figureText() func(float64) string {
	largest := o.NaiveError
	for _, p := range o.Points {
		largest = max(largest, math.Abs(p.Value))
	}
	decimals := 0.0
	if largest > 0 {
		decimals = 3 - math.Floor(math.Log10(largest))
	}
	if o.NaiveError > 1e-9*largest {
		decimals = max(decimals, 1-math.Floor(math.Log10(o.NaiveError)))
	}
	return func(figure float64) string { return strconv.FormatFloat(figure, 'f', int(max(0, decimals)), 64) }
}

func printOutlook(p *page, o *outlook) {
	figure := o.figureText()
	p.line("Read %d steps of %s, up to %s.", o.Steps, stepText(o.series.Step), o.timeText(o.series.Last))
	if o.Gaps > 0 {
		p.line("Steps without a value, taken as unknown: %d.", o.Gaps)
	}
	if o.Moved > 0 {
		p.line("The times are uneven. Values moved to the nearest step, and averaged where they share one: %d.", o.Moved)
	}
	if o.SeasonSteps > 0 {
		p.line("The season is %d steps, or %s.", o.SeasonSteps, stepText(time.Duration(o.SeasonSteps)*o.series.Step))
	}
	if o.Method == o.Naive {
		p.line("The forecast is naive, by %s: ARIMA has not done clearly better.", o.Method)
	} else {
		p.line("The forecast is by %s.", o.Method)
	}
	p.line("Recent mean error one step ahead: ARIMA %s, %s %s.", figure(o.ModelError), o.Naive, figure(o.NaiveError))
	p.line("")
	rows := [][]string{{"TIME", "FORECAST", "95% FROM", "TO"}}
	for _, point := range o.Points {
		rows = append(rows, []string{o.timeText(point.Time), figure(point.Value), figure(point.Low), figure(point.High)})
	}
	p.table("", rows)
	if b := o.Backtest; b != nil {
		p.line("")
		p.line("Backtest of %d values, each forecast from those before it:", b.Scored)
		p.table("  ", [][]string{
			{"Mean absolute error", figure(b.Error) + b.comparison()},
			{"That of the last value", figure(b.LastValueError)},
			{"Within the 95% interval", fmt.Sprintf("%.1f%%", b.CoveredPercent)},
			{"Forecast naively", fmt.Sprintf("%.1f%%", b.NaivePercent)},
		})
	}
}

func (a *outlookAccuracy) comparison() string {
	switch {
	case a.LastValueError == 0:
		return ""
	case a.Error > a.LastValueError:
		return fmt.Sprintf(" (%.1f%% above the last value's)", 100*(a.Error/a.LastValueError-1))
	}
	return fmt.Sprintf(" (%.1f%% below the last value's)", 100*(1-a.Error/a.LastValueError))
}
