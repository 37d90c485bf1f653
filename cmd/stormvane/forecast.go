package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
	"github.com/stormvane/stormvane/internal/format/table"
)

const longestHorizon = 100_000

func forecastCommand() *cobra.Command {
	var picture plotFile
	var horizon int
	var backtest bool
	var reading table.TraceOptions
	var seasons []string
	command := &cobra.Command{
		Use:   "forecast FILE",
		Short: "Forecast a table of times and values, or a reply from Prometheus, with no Storm needed",
		Example: "  stormvane forecast examples/load.csv --horizon 48 --plot load.svg\n" +
			"  stormvane forecast load.csv --column rate --season 1d,7d --backtest",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if horizon < 1 || horizon > longestHorizon {
				return badInputf("--horizon is a number of steps from 1 to %d, not %d", longestHorizon, horizon)
			}
			if err := picture.check(); err != nil {
				return err
			}
			result, err := forecast.FromFile(args[0], reading, seasons, horizon, backtest)
			if err != nil {
				return badInput(err)
			}
			if err := show(command, result, printOutlook); err != nil {
				return err
			}
			return picture.save(result.Plot)
		},
	}
	command.Flags().IntVar(&horizon, "horizon", 12, "how many `steps` to forecast")
	command.Flags().BoolVar(&backtest, "backtest", false, "also forecast each value of the file from those before it, and report the errors")
	addTraceFlags(command, &reading)
	command.Flags().StringSliceVar(&seasons, "season", nil, "`lengths` of seasons to try, such as 48 (steps), 90m or 7d, or none (default: find them)")
	picture.addFlag(command, "the last values and the forecast")
	addJSONFlag(command)
	return command
}

func printOutlook(p *page, o *forecast.Outlook) {
	figure := o.FigureText()
	p.line("Read %d steps of %s, up to %s.", o.Steps, forecast.StepText(o.Series.Step), o.TimeText(o.Series.Last))
	for _, note := range o.Notes {
		p.line("%s", note)
	}
	if o.Gaps > 0 {
		p.line("Steps without a value, taken as unknown: %d.", o.Gaps)
	}
	if o.Moved > 0 {
		p.line("The times are uneven. Values moved to the nearest step, and averaged where they share one: %d.", o.Moved)
	}
	if o.SeasonSteps > 0 {
		p.line("The season is %d steps, or %s.", o.SeasonSteps, forecast.StepText(time.Duration(o.SeasonSteps)*o.Series.Step))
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
		rows = append(rows, []string{o.TimeText(point.Time), figure(point.Value), figure(point.Low), figure(point.High)})
	}
	p.table("", rows)
	if b := o.Backtest; b != nil {
		p.line("")
		p.line("Backtest of %d values, each forecast from those before it:", b.Scored)
		p.table("  ", [][]string{
			{"Mean absolute error", figure(b.Error) + b.Comparison()},
			{"That of the last value", figure(b.LastValueError)},
			{"Within the 95% interval", fmt.Sprintf("%.1f%%", b.CoveredPercent)},
			{"Forecast naively", fmt.Sprintf("%.1f%%", b.NaivePercent)},
		})
	}
}
