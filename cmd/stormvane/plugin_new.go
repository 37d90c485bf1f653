package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	source "github.com/stormvane/stormvane"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/format/scaffold"
)

type newPlugin struct {
	Name  string   `json:"name"`
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
}

func pluginNewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "new NAME DIR",
		Short:   "Write a working strategy plugin to start from",
		Long:    "Write a Go module with a working strategy, a test, and its own copy of the SDK. It overwrites nothing.",
		Example: "  stormvane plugin new mine ./mine",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) (err error) {
			p := newPlugin{Name: args[0], Dir: args[1]}
			if err := catalog.Folder("", nil).CheckName(p.Name); err != nil {
				return badInput(err)
			}
			if p.Dir == "" {
				return badInputf("the folder's name is empty")
			}
			if p.Files, err = scaffold.Write(p.Dir, p.Name, source.SDKSource); errors.Is(err, scaffold.ErrOccupied) {
				return badInput(err)
			} else if err != nil {
				return err
			}
			slices.Sort(p.Files)
			return show(command, p, printNewPlugin)
		},
	}
	addJSONFlag(command)
	return command
}

func printNewPlugin(p *page, n newPlugin) {
	p.line("Wrote %s and %s/ into %s.", strings.Join(n.Files, ", "), scaffold.SDKDir, n.Dir)
	p.line("The strategy is in strategy.go. In that folder:")
	p.line("")
	p.line("  go test")
	p.line("  CGO_ENABLED=0 go build -o %s", n.Name)
	p.line("  stormvane plugin check ./%s", n.Name)
}
