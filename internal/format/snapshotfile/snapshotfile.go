// Package snapshotfile reads and writes snapshots as versioned JSON.
package snapshotfile

import (
	"encoding/json"
	"fmt"

	"github.com/stormvane/stormvane/internal/format/jsondoc"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	formatName = "stormvane-snapshot"
	// Version is the format version that Encode writes. Decode reads every version up to it.
	Version = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type file struct {
	header
	scheduler.Snapshot
}

// Encode returns the snapshot as a file's content.
func Encode(s *scheduler.Snapshot) ([]byte, error) {
	content, err := json.MarshalIndent(file{header{formatName, Version}, *s}, "", " ")
	return append(content, '\n'), err
}

// Decode reads and validates a file's content. Errors start with name and, where it is known, the line.
func Decode(name string, content []byte) (*scheduler.Snapshot, error) {
	d, err := jsondoc.Parse(name, content, limits)
	if err != nil {
		return nil, err
	}
	var f file
	if err := jsondoc.Peek(d, &f.header); err != nil {
		return nil, err
	}
	if f.Format != formatName {
		return nil, fmt.Errorf("%s is not a snapshot: it lacks \"format\": %q. `stormvane snapshot` saves one", name, formatName)
	}
	if f.Version < 1 || f.Version > Version {
		return nil, fmt.Errorf("%s has format version %d, and this stormvane reads 1 to %d", name, f.Version, Version)
	}
	if err := jsondoc.Decode(d, &f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i := range f.Topologies {
		t := &f.Topologies[i]
		if m, meant := misspelling(t); meant != "" {
			problem := fmt.Sprintf("topology %.60q: %s names the unknown component %.60q. Is %.60q meant?", t.ID, m.by, m.id, meant)
			return nil, d.FaultAbout(problem, t.ID, m.key, m.id)
		}
		t.Recast()
	}
	return &f.Snapshot, nil
}

func (f *file) validate() error {
	for i := range f.Topologies {
		if err := checkSize(&f.Topologies[i]); err != nil {
			return err
		}
	}
	return f.Validate()
}
