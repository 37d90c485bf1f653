package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/format/table"
)

func profileListCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the classes that have a profile, with their costs and the learner that predicts them best",
		Example: "  stormvane profile list --storm-home /opt/storm",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			library, err := where.ExistingLibrary()
			if err != nil {
				return err
			}
			fits, err := prediction.FitAll(library)
			return shown(command, printFits)(fits, badInput(err))
		},
	}
	where.addLibraryFlags(command)
	return command
}

func printFits(p *page, fits []*prediction.Fit) {
	if len(fits) == 0 {
		p.line("The library has no profile yet: see `stormvane profile --help`.")
		return
	}
	rows := [][]string{{"COMPONENT", "CLASS", "ROWS", "CPU", "BLOCKED", "LEARNER"}}
	for _, f := range fits {
		learner := cmp.Or(f.Learner, "none: the cost was given")
		if f.TimeLearner != f.Learner {
			learner += ", and " + f.TimeLearner + " for its waiting"
		}
		component := cmp.Or(strings.TrimPrefix(f.Topology+"/"+f.Component, "/"), "any")
		rows = append(rows, []string{component, f.Class, fmt.Sprint(f.Rows), micros(f.CPUMicros), micros(f.BlockedMicros), learner})
	}
	p.table("", rows)
}

// transferred is the result of an import or an export.
type transferred struct {
	Class string `json:"class"`
	Rows  int    `json:"rows"`
	To    string `json:"to"`
}

func printTransferred(p *page, t transferred) {
	p.line("%d rows of %s are in %s.", t.Rows, t.Class, t.To)
}

func profileImportCommand() *cobra.Command {
	var where location
	var decimal table.Decimal
	command := &cobra.Command{
		Use:     "import CLASS FILE",
		Short:   "Add the rows of an ARFF or CSV file to a class's profile",
		Example: "  stormvane profile import com.example.SplitBolt split.arff --storm-home /opt/storm",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			library, err := where.Library()
			if err != nil {
				return err
			}
			rows, err := profiles.ReadImport(args[1], decimal)
			switch {
			case err != nil:
				return badInput(err)
			case len(rows) == 0:
				return badInputf("%s has no rows", args[1])
			case args[0] == "":
				return badInputf("the class needs a name")
			}
			// The optimizer may not have made its folder yet, which only its user may read.
			if where.LibraryDir == "" {
				err = datadir.Dir(filepath.Dir(string(library))).Ensure()
			}
			if err == nil {
				err = library.Add(args[0], rows...)
			}
			if err != nil {
				return err
			}
			return show(command, transferred{Class: args[0], Rows: len(rows), To: string(library)}, printTransferred)
		},
	}
	addDecimalFlag(command, &decimal)
	where.addLibraryFlags(command)
	return command
}

func profileExportCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:     "export CLASS FILE",
		Short:   "Write a class's profile as .arff or .csv",
		Example: "  stormvane profile export com.example.SplitBolt split.csv --storm-home /opt/storm",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			library, err := where.ExistingLibrary()
			if err != nil {
				return err
			}
			format := strings.ToLower(filepath.Ext(args[1]))
			rows, err := library.Rows(args[0])
			switch {
			case format != profiles.ARFF && format != profiles.CSV:
				return badInputf("%s must end in %s or %s", args[1], profiles.ARFF, profiles.CSV)
			case err != nil:
				return badInput(err)
			case len(rows) == 0:
				return badInputf("there is no profile of %s: `stormvane profile list` shows the classes", args[0])
			}
			if err := os.WriteFile(args[1], profiles.Encode(format, args[0], rows), 0o644); err != nil {
				return err
			}
			return show(command, transferred{Class: args[0], Rows: len(rows), To: args[1]}, printTransferred)
		},
	}
	where.addLibraryFlags(command)
	return command
}
