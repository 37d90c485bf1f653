package main

import "github.com/spf13/cobra"

func predictCommand() *cobra.Command {
	var measurements measurementFlags
	var seed uint64
	command := &cobra.Command{
		Use:     "predict",
		Short:   "Recommend a configuration, and the next ones worth trying",
		Example: "  stormvane predict --measurements runs.csv --max-latency 200",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !measurements.given() {
				return badInputf("name a table with --measurements")
			}
			return measurements.run(command, seed)
		},
	}
	measurements.add(command)
	command.Flags().Uint64Var(&seed, "seed", 1, "the same seed gives the same answer")
	addJSONFlag(command)
	return command
}
