// Command stormvane is the optimizer, and the command line that installs and inspects it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

const (
	exitFailed   = 1
	exitBadInput = 2
)

// Most commands check their flags with these.
var badInput, badInputf = input.Bad, input.Badf

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	understood := false
	root := &cobra.Command{
		Use:   "stormvane",
		Short: "Stormvane places Apache Storm's executors, and explains why",
		Example: "  stormvane install --storm-home /opt/storm --apply\n" +
			"  stormvane status --storm-home /opt/storm",
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { understood = true },
	}
	root.AddCommand(serveCommand(), installCommand(), uninstallCommand(), doctorCommand(),
		statusCommand(), explainCommand(), snapshotCommand(), planCommand(), drainCommand(), undrainCommand(),
		adviceCommand(), historyCommand(), pauseCommand(), resumeCommand(), scaleCommand(), tuneCommand(), replaceCommand(),
		profileCommand(), predictCommand(), pluginCommand(), simulateCommand(), forecastCommand(), energyCommand(),
		adviseCommand(), dashboardCommand(), versionCommand())
	addCompletions(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "stormvane:", presentable(err))
	if !understood {
		_, _ = fmt.Fprintf(stderr, "See `%s --help`.\n", command.CommandPath())
		return exitBadInput
	}
	if input.IsBad(err) || errors.As(err, new(*stormyaml.Error)) || errors.Is(err, api.ErrNotFound) {
		return exitBadInput
	}
	return exitFailed
}
