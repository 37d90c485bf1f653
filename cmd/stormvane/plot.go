package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/format/chart"
)

// plotFile is the value of --plot. Without one, nothing is drawn.
type plotFile struct{ path string }

func (p *plotFile) addFlag(command *cobra.Command, what string) {
	command.Flags().StringVar(&p.path, "plot", "", "draw "+what+" into this .svg or .png `file`")
}

func (p *plotFile) format() chart.Format { return chart.Format(strings.ToLower(filepath.Ext(p.path))) }

// check finds a bad path before the work, which can take minutes.
func (p *plotFile) check() error {
	if p.path == "" {
		return nil
	}
	if p.format() != chart.SVG && p.format() != chart.PNG {
		return badInputf("--plot %s must end in %s or %s", p.path, chart.SVG, chart.PNG)
	}
	if _, err := os.Stat(filepath.Dir(p.path)); err != nil {
		return badInputf("--plot needs a folder that exists: %w", err)
	}
	return nil
}

func (p *plotFile) save(draw func(io.Writer, chart.Format) error) error {
	if p.path == "" {
		return nil
	}
	var picture bytes.Buffer
	if err := draw(&picture, p.format()); err != nil {
		return err
	}
	return os.WriteFile(p.path, picture.Bytes(), 0o644)
}
