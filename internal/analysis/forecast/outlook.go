package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/format/table"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// Outlook is the forecast for a file, with its times.
type Outlook struct {
	Steps       int          `json:"steps"`
	StepSeconds float64      `json:"step_seconds"`
	Gaps        int          `json:"gaps"`
	Moved       int          `json:"moved"`
	Method      string       `json:"method"`
	SeasonSteps int          `json:"season_steps"`
	ModelError  float64      `json:"model_error"`
	Naive       string       `json:"naive"`
	NaiveError  float64      `json:"naive_error"`
	Points      []TimedPoint `json:"points"`
	Backtest    *Accuracy    `json:"backtest,omitempty"`
	// Notes say how the file was read.
	Notes []string `json:"notes"`

	Series Series `json:"-"`
}

// TimedPoint is a Point at its time.
type TimedPoint struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
	Low   float64   `json:"low"`
	High  float64   `json:"high"`
}

// FromFile forecasts a column of a table. Seasons are lengths such as 48, 90m or 7d.
func FromFile(path string, reading table.TraceOptions, seasons []string, horizon int, backtest bool) (*Outlook, error) {
	series, notes, err := readSeries(path, reading)
	if err != nil {
		return nil, err
	}
	if float64(horizon)*float64(series.Step) >= math.MaxInt64 {
		return nil, fmt.Errorf("--horizon %d is centuries ahead at steps of %s: ask for fewer",
			horizon, StepText(series.Step))
	}
	steps, err := seasonsInSteps(seasons, series)
	if err != nil {
		return nil, err
	}
	o, err := newOutlook(series, Options{Seasons: steps}, horizon, backtest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	o.Notes = notes
	return o, nil
}

func newOutlook(series Series, options Options, horizon int, backtest bool) (*Outlook, error) {
	forecaster := New(options)
	forecaster.ObserveAll(series.Values)
	next, err := forecaster.Forecast(horizon)
	if err != nil {
		return nil, err
	}
	o := &Outlook{
		Steps: len(series.Values), StepSeconds: series.Step.Seconds(), Moved: series.Moved, Series: series,
		Method: next.Method, SeasonSteps: next.Season, ModelError: next.ModelError,
		Naive: next.Naive, NaiveError: next.NaiveError,
	}
	for _, value := range series.Values {
		if math.IsNaN(value) {
			o.Gaps++
		}
	}
	for h, p := range next.Points {
		o.Points = append(o.Points, TimedPoint{series.Time(o.Steps + h), p.Value, p.Low, p.High})
	}
	if backtest {
		accuracy, err := Backtest(series.Values, options)
		if err != nil {
			return nil, err
		}
		o.Backtest = &accuracy
	}
	return o, nil
}

// hasDates is false where the file counts its times from about 0.
func (o *Outlook) hasDates() bool {
	return o.Series.Unit == 0 || o.Series.Time(0).Unix() > 1e8 && o.Series.Unit <= time.Second
}

// count is a time in the file's unit.
func (o *Outlook) count(at time.Time) float64 {
	return float64(at.UnixMilli()) / float64(o.Series.Unit.Milliseconds())
}

// TimeText words a time as the file does.
func (o *Outlook) TimeText(at time.Time) string {
	_, offset := at.Zone()
	switch {
	case !o.hasDates():
		return strconv.FormatFloat(o.count(at), 'f', -1, 64)
	case o.Series.Step < time.Second:
		return at.Format(time.DateTime + ".000")
	case offset != 0:
		return at.Round(time.Second).Format(time.DateTime + "Z07:00")
	}
	return at.Round(time.Second).Format(time.DateTime)
}

// StepText words the length of a step or a season.
func StepText(step time.Duration) string {
	if step >= 24*time.Hour {
		return fmt.Sprintf("%.4gd", step.Hours()/24)
	}
	if step >= time.Minute {
		step = step.Round(time.Second)
	}
	return yamldoc.Spell(step.Round(time.Microsecond))
}

// FigureText gives all figures the decimals that the largest needs for four digits, or their error for two.
func (o *Outlook) FigureText() func(float64) string {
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

// Comparison words the error beside the last value's, in brackets.
func (a *Accuracy) Comparison() string {
	switch {
	case a.LastValueError == 0:
		return ""
	case a.Error > a.LastValueError:
		return fmt.Sprintf(" (%.1f%% above the last value's)", 100*(a.Error/a.LastValueError-1))
	}
	return fmt.Sprintf(" (%.1f%% below the last value's)", 100*(1-a.Error/a.LastValueError))
}

const needsTimes = "A forecast needs a time, or a step's number, and a value in each row"

func readSeries(path string, reading table.TraceOptions) (series Series, notes []string, err error) {
	trace, err := table.ReadTrace(path, reading)
	if errors.Is(err, table.ErrNoFigures) {
		return series, nil, fmt.Errorf("%w. %s", err, needsTimes)
	} else if err != nil {
		return series, nil, err
	}
	// A lone column with decimal commas reads as seconds and values, which only their disorder gives away.
	byLine := func(a, b table.Point) int { return a.Line - b.Line }
	if !trace.HasHeader && trace.TimeUnit > 0 && !slices.IsSortedFunc(trace.Points, byLine) {
		return series, nil, fmt.Errorf("%s has no header, and its first column does not rise. %s", path, needsTimes)
	}
	series, err = Regular(path, trace.Points)
	series.Unit = trace.TimeUnit
	return series, trace.Notes, err
}

func seasonsInSteps(lengths []string, series Series) (seasons []int, err error) {
	if slices.Equal(lengths, []string{"none"}) {
		return []int{}, nil
	}
	for _, length := range lengths {
		steps, err := strconv.ParseFloat(strings.TrimSuffix(length, "d"), 64)
		if err != nil {
			duration, _ := time.ParseDuration(length)
			steps = float64(duration) / float64(series.Step)
		} else if strings.HasSuffix(length, "d") {
			steps *= float64(24*time.Hour) / float64(series.Step)
		}
		steps = math.Round(steps)
		if !(steps >= 2) {
			return nil, fmt.Errorf("--season %s must be at least 2 steps of %s, written like 48, 90m or 7d",
				length, StepText(series.Step))
		}
		if steps > float64(LongestSeason(len(series.Values))) {
			return nil, fmt.Errorf("--season %s is %.0f steps, and the file's %d allow at most %d: "+
				"give more history, or leave it out",
				length, steps, len(series.Values), LongestSeason(len(series.Values)))
		}
		seasons = append(seasons, int(steps))
	}
	return seasons, nil
}
