// Package snapshotfile reads and writes snapshots as versioned JSON.
package snapshotfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	content, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), content)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, fmt.Errorf("%s: it is not UTF-8 text: save it as UTF-8", name)
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	var f file
	if err := json.Unmarshal(content, &f.header); err != nil {
		return nil, locate(name, content, err)
	}
	if f.Format != formatName {
		return nil, fmt.Errorf("%s is not a snapshot: it lacks \"format\": %q. `stormvane snapshot` saves one", name, formatName)
	}
	if f.Version < 1 || f.Version > Version {
		return nil, fmt.Errorf("%s has format version %d, and this stormvane reads 1 to %d", name, f.Version, Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		return nil, locate(name, content, err)
	}
	if err := f.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i := range f.Topologies {
		f.Topologies[i].Recast()
	}
	return &f.Snapshot, nil
}

func locate(name string, content []byte, err error) error {
	cause := strings.TrimPrefix(err.Error(), "json: ")
	offset := -1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, cause = int(syntax.Offset)-1, "not valid JSON: "+cause
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = int(mismatch.Offset) - 1
		cause = fmt.Sprintf("a JSON %s does not fit at %q", mismatch.Value, strings.TrimPrefix(mismatch.Field, "Snapshot."))
	} else if start, end := strings.Index(cause, `"`), len(cause); start >= 0 && !errors.Is(err, io.EOF) {
		// Unknown fields and bad executors come without a position, but quote the text at fault.
		end = start + 2 + strings.Index(cause[start+1:end], `"`)
		offset = bytes.Index(content, []byte(cause[start:end]))
	}
	if offset < 0 {
		return fmt.Errorf("%s: %s", name, cause)
	}
	return fmt.Errorf("%s:%d: %s", name, 1+bytes.Count(content[:min(offset, len(content))], []byte("\n")), cause)
}
