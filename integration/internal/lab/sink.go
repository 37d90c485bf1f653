package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Processed is one pass of a record through a topology's last bolt.
type Processed struct {
	Number int64
	Time   time.Time
	// Topology is an id.
	Topology string
}

// ReadSink reads the folder that topologies' lab.sink names, in the order of time. They may still be writing.
func ReadSink(dir string) (all []Processed, err error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			if line, whole := strings.CutSuffix(line, "\n"); whole {
				record, err := parseProcessed(line)
				if err != nil {
					return nil, fmt.Errorf("%s has the line %q: %w", filepath.Join(dir, file.Name()), line, err)
				}
				all = append(all, record)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Processed) int { return a.Time.Compare(b.Time) })
	return all, nil
}

func parseProcessed(line string) (Processed, error) {
	first, rest, _ := strings.Cut(line, " ")
	second, topology, _ := strings.Cut(rest, " ")
	number, errNumber := strconv.ParseInt(first, 10, 64)
	millis, errMillis := strconv.ParseInt(second, 10, 64)
	return Processed{Number: number, Time: time.UnixMilli(millis), Topology: topology}, errors.Join(errNumber, errMillis)
}

// Continuity says how smooth the output was from a moment on: the longest time between two records that were
// processed for the first time, and how many were processed again. The records are those of ReadSink.
func Continuity(records []Processed, from time.Time) (longestGap time.Duration, repeats int) {
	seen := make(map[int64]bool, len(records))
	var last time.Time
	for _, r := range records {
		counts := !r.Time.Before(from)
		if seen[r.Number] {
			if counts {
				repeats++
			}
			continue
		}
		if counts && !last.IsZero() {
			longestGap = max(longestGap, r.Time.Sub(last))
		}
		seen[r.Number], last = true, r.Time
	}
	return longestGap, repeats
}

// Missing counts the numbers from 0 to one below produced that no record has.
func Missing(records []Processed, produced int64) int64 {
	seen := make(map[int64]bool, len(records))
	for _, r := range records {
		if r.Number >= 0 && r.Number < produced {
			seen[r.Number] = true
		}
	}
	return produced - int64(len(seen))
}
