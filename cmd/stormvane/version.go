package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/version"
)

type build struct {
	Version  string `json:"version"`
	Platform string `json:"platform"`
}

func versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  stormvane version --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return show(command, build{version.Version, runtime.GOOS + "/" + runtime.GOARCH}, func(p *page, b build) {
				p.line("stormvane %s %s", b.Version, b.Platform)
			})
		},
	}
	addJSONFlag(command)
	return command
}
