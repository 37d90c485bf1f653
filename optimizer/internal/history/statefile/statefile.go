// Package statefile keeps a value in a JSON file with a version, for what is worth having after a restart but not worth
// stopping for.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"
)

// File is for one goroutine. Without a path, nothing is kept.
type File[State any] struct {
	Path    string
	Version int
	// unread means that the file may hold what this process has not seen, and so must not be written over.
	unread bool
}

type content[State any] struct {
	Version int   `json:"version"`
	State   State `json:"state"`
}

// Load gives the zero value if there is no file, or with an error. A damaged file is set aside.
func (f *File[State]) Load() (state State, err error) {
	text, err := os.ReadFile(f.Path)
	if f.Path == "" || errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	var head content[json.RawMessage]
	var whole content[State]
	switch {
	case err != nil:
		f.unread = true
		return state, err
	case json.Unmarshal(text, &head) == nil && head.Version > f.Version:
		f.unread = true
		return state, fmt.Errorf("%s has version %d, and this release knows %d", f.Path, head.Version, f.Version)
	case json.Unmarshal(text, &whole) != nil || whole.Version < 1:
		return state, errors.Join(fmt.Errorf("%s was damaged, and is now %[1]s.damaged", f.Path),
			os.Rename(f.Path, f.Path+".damaged"))
	}
	return whole.State, nil
}

// Save leaves a file alone that Load could not read.
func (f *File[State]) Save(state State) error {
	if f.Path == "" || f.unread {
		return nil
	}
	text, err := json.Marshal(content[State]{Version: f.Version, State: state})
	if err != nil {
		return err
	}
	return renameio.WriteFile(f.Path, text, 0o600)
}
