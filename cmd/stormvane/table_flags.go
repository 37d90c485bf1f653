package main

import (
	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/format/table"
)

const decimalHelp = "the table's decimal sign, point or comma, where a number such as 3.400 leaves doubt"

func addDecimalFlag(command *cobra.Command, decimal *table.Decimal) {
	command.Flags().Var(decimal, "decimal", decimalHelp)
}

func addTraceFlags(command *cobra.Command, o *table.TraceOptions) {
	flags := command.Flags()
	flags.StringVar(&o.Column, "column", "", "the `name` of the values' column, where there are several")
	flags.StringVar(&o.Series, "series", "", "the `name` or a label of the series, where several share the values' column")
	flags.BoolVar(&o.Sum, "sum", false, "add up all series, or those that --series matches")
	flags.StringSliceVar(&o.TimeColumns, "time-column", nil, "the `name` of the times' column, or those of the date and the time of day")
	flags.StringVar(&o.TimeUnit, "time-unit", "", "the `unit` of times that are numbers: ms, s, m, h, d, w or spreadsheet")
	flags.StringVar(&o.DateOrder, "date-order", "", "the `order` of a date such as 01/02/2024: day-first or month-first")
	addDecimalFlag(command, &o.Decimal)
}
