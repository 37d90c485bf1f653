package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/install"
)

func installCommand() *cobra.Command {
	var where location
	var shadow, live, keep, force, hooks, filesOnly bool
	command := &cobra.Command{
		Use:   "install",
		Short: "Make Stormvane the scheduler of a Storm home, or upgrade it",
		Example: "  stormvane install --storm-home /opt/storm                    # show the change\n" +
			"  stormvane install --storm-home /opt/storm --shadow --apply   # only watch\n" +
			"  stormvane install --storm-home /opt/storm --live --apply     # decide\n" +
			"  stormvane install --storm-home /opt/storm --hooks --apply    # measure, once supervisors have the bundle\n" +
			"  stormvane install --files-only --apply                       # in an image's build",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options := install.Options{Force: force}
			if command.Flags().Changed("hooks") {
				options.Hooks = &hooks
			}
			switch {
			case shadow && live:
				return badInputf("--shadow and --live contradict each other")
			case keep && (shadow || live):
				return badInputf("--keep-scheduler contradicts --shadow and --live")
			case filesOnly && (shadow || live || keep || options.Hooks != nil):
				return badInputf("--files-only changes no setting, so it takes no flag that would")
			case keep:
				options.Mode = install.KeepScheduler
			case shadow:
				options.Mode = install.Shadow
			case live:
				options.Mode = install.Live
			}
			var err error
			if options.Home, err = where.Home(); err != nil {
				return err
			}
			if options.Binary, err = ownBinary(); err != nil {
				return err
			}
			plan := install.Install
			if filesOnly {
				plan = install.PlaceFiles
			}
			change, err := plan(options)
			if err != nil {
				return err
			}
			return carryOut(command, change)
		},
	}
	addChangeFlags(command, &where)
	command.Flags().BoolVar(&shadow, "shadow", false, "let the present scheduler go on deciding, and only record Stormvane's plans")
	command.Flags().BoolVar(&live, "live", false, "end shadow mode, or take placement over")
	command.Flags().BoolVar(&keep, "keep-scheduler", false, "leave placement to the present scheduler, and measure, resize and tune")
	command.Flags().BoolVar(&filesOnly, "files-only", false, "place the files for Nimbus and supervisors, and leave storm.yaml alone")
	command.Flags().BoolVar(&hooks, "hooks", false, "switch the metrics plugin on for new topologies; --hooks=false switches it off")
	command.Flags().BoolVar(&force, "force", false, "replace a scheduler even though its rules are lost")
	return command
}

func uninstallCommand() *cobra.Command {
	var where location
	var force bool
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Give a Storm home its earlier scheduler back",
		Example: "  stormvane uninstall --storm-home /opt/storm --apply",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := where.Home()
			if err != nil {
				return err
			}
			change, err := install.Uninstall(command.Context(), home)
			if err != nil {
				return err
			}
			err = change.PlanWaking(command.Context(), home)
			if err != nil && !force {
				return fmt.Errorf("released hosts must be woken first, and only the leading optimizer knows them: %w.\n"+
					"Uninstall on the leading Nimbus's host while it runs. Where that is done, or none is released, add --force", err)
			}
			return carryOut(command, change)
		},
	}
	addChangeFlags(command, &where)
	command.Flags().BoolVar(&force, "force", false, "go on though it is unknown whether hosts are switched off")
	return command
}

func ownBinary() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func addChangeFlags(command *cobra.Command, where *location) {
	where.addHomeFlags(command)
	command.Flags().Bool("apply", false, "make the change, instead of only showing it")
	addJSONFlag(command)
}

func carryOut(command *cobra.Command, change *install.Change) error {
	if apply, _ := command.Flags().GetBool("apply"); apply {
		err := change.WakeHosts(command.Context())
		if err == nil {
			err = change.Apply(time.Now())
		}
		if err != nil {
			return err
		}
	}
	return show(command, change, printChange)
}

func printChange(p *page, c *install.Change) {
	for _, host := range c.Wake {
		p.line("wake   %s", host)
	}
	for _, path := range c.Write {
		p.line("write  %s", path)
	}
	for _, path := range c.Remove {
		p.line("remove %s", path)
	}
	if p.WriteString(c.Diff); !c.Empty() {
		p.line("")
	}
	for _, note := range c.Notes {
		p.line("%s", note)
	}
	switch {
	case c.Empty():
		p.line("Nothing to change.")
	case !c.Applied:
		p.line("Nothing was changed. Add --apply to make this change.")
	case c.RestartNimbus:
		if c.Backup != "" {
			p.line("The earlier storm.yaml is kept as %s.", c.Backup)
		}
		p.line("Done. Restart Nimbus for it to take effect. Supervisors and workers need no restart.")
	default:
		p.line("Done. Nimbus needs no restart.")
	}
}
