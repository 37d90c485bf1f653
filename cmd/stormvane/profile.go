package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
)

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile",
		Short: "Measure what components' tuples cost, into the library that `stormvane predict` reads",
		Example: "  stormvane profile run count --topology word-count --tuples words.jsonl --apply\n" +
			"  stormvane profile harvest --storm-home /opt/storm",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(profileRunCommand(), profileHarvestCommand(), profileListCommand(), profileImportCommand(), profileExportCommand())
	return command
}

// shelf is a location with a profile library.
type shelf struct {
	location
	libraryDir string
}

func (s *shelf) addFlags(command *cobra.Command) {
	s.addLibraryFlags(command)
	addJSONFlag(command)
}

func (s *shelf) addLibraryFlags(command *cobra.Command) {
	s.addOptimizerFlags(command)
	command.Flags().StringVar(&s.libraryDir, "library", "", "the profiles' `folder` (default profiles/ in the data folder)")
}

func (s *shelf) named() bool { return s.libraryDir+s.dataDir+s.homeDir() != "" }

func (s *shelf) library() (profiles.Library, error) {
	if !s.named() {
		return "", badInputf("name the profiles' folder with --library, or Storm's with --storm-home or STORM_HOME")
	}
	if s.libraryDir != "" {
		return profiles.Library(s.libraryDir), nil
	}
	config, err := s.config()
	return profiles.Library(filepath.Join(config.DataDir, profiles.FolderName)), err
}

// existingLibrary is for reading, where a mistyped folder must not pass for an empty one.
func (s *shelf) existingLibrary() (profiles.Library, error) {
	if _, err := os.Stat(s.libraryDir); s.libraryDir != "" && err != nil {
		return "", badInputf("--library: %w", err)
	}
	return s.library()
}

// leader is the Nimbus that the optimizer serves, if that leads.
func leader(ctx context.Context, client *api.Client) (*nimbusclient.Controller, api.Status, error) {
	status, err := client.Status(ctx)
	if err == nil && status.Nimbus == "" {
		err = errors.New("the optimizer knows of no leading Nimbus: run this on the leader, once it has been restarted with this release")
	}
	if err != nil {
		return nil, status, err
	}
	nimbus, err := nimbusclient.NewController(status.Nimbus, 0)
	return nimbus, status, err
}

// micros words a cost per tuple.
func micros(figure float64) string {
	if figure >= 1000 {
		return fmt.Sprintf("%.3g ms", figure/1000)
	}
	return fmt.Sprintf("%.3g µs", figure)
}
