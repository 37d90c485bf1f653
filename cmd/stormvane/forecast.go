package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/forecast"
	"github.com/stormvane/stormvane/internal/format/table"
)

const (
	longestHorizon = 100_000
	needsTimes     = "A forecast needs a time, or a step's number, and a value in each row"
)

func forecastCommand() *cobra.Command {
	var picture plotFile
	var horizon int
	var backtest bool
	var column string
	var seasons []string
	command := &cobra.Command{
		Use:   "forecast FILE.csv",
		Short: "Forecast a table of times and values, with no Storm needed",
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
			series, err := readSeries(args[0], column)
			if err != nil {
				return badInput{err}
			}
			if float64(horizon)*float64(series.Step) >= math.MaxInt64 {
				return badInputf("--horizon %d is centuries ahead at steps of %s: ask for fewer", horizon, stepText(series.Step))
			}
			var options forecast.Options
			if options.Seasons, err = seasonsInSteps(seasons, series); err != nil {
				return err
			}
			result, err := newOutlook(series, options, horizon, backtest)
			if err != nil {
				return badInputf("%s: %w", args[0], err)
			}
			if err := show(command, result, printOutlook); err != nil {
				return err
			}
			return picture.save(result.plot)
		},
	}
	command.Flags().IntVar(&horizon, "horizon", 12, "how many `steps` to forecast")
	command.Flags().BoolVar(&backtest, "backtest", false, "also forecast each value of the file from those before it, and report the errors")
	command.Flags().StringVar(&column, "column", "", "the `name` of the values' column, where there are several")
	command.Flags().StringSliceVar(&seasons, "season", nil, "`lengths` of seasons to try, such as 48 (steps), 90m or 7d, or none (default: find them)")
	picture.addFlag(command, "the last values and the forecast")
	addJSONFlag(command)
	return command
}

func readSeries(path, column string) (forecast.Series, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return forecast.Series{}, err
	}
	rows, err := table.Read(path, content)
	if err != nil {
		return forecast.Series{}, fmt.Errorf("%w. %s", err, needsTimes)
	}
	points, err := rows.Series(column)
	if err != nil && column == "" && len(rows.Header) > 2 {
		return forecast.Series{}, fmt.Errorf("%w (--column chooses among %.200q)", err, strings.Join(rows.Header, ", "))
	} else if err != nil {
		return forecast.Series{}, err
	}
	// A lone column with decimal commas reads as seconds and values, which only their disorder gives away.
	byLine := func(a, b table.Point) int { return a.Line - b.Line }
	if rows.Header == nil && points[0].Time.Year() == 1970 && !slices.IsSortedFunc(points, byLine) {
		return forecast.Series{}, fmt.Errorf("%s has no header, and its first column does not rise. %s", path, needsTimes)
	}
	return forecast.Regular(path, points)
}

func seasonsInSteps(lengths []string, series forecast.Series) (seasons []int, err error) {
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
		if steps = math.Round(steps); !(steps >= 2) {
			return nil, badInputf("--season %s must be at least 2 steps of %s, written like 48, 90m or 7d", length, stepText(series.Step))
		}
		if steps > float64(forecast.LongestSeason(len(series.Values))) {
			return nil, badInputf("--season %s is %.0f steps, and the file's %d allow at most %d: give more history, or leave it out",
				length, steps, len(series.Values), forecast.LongestSeason(len(series.Values)))
		}
		seasons = append(seasons, int(steps))
	}
	return seasons, nil
}
